// Package discovery is the engine behind search_tools and call_tool, shared by
// the library and the gateway. Listing, searching and calling all go through a
// [View], which holds only what the caller's role permits.
package discovery

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/dense"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store/session"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// An Expose mode says what tools/list shows.
type Expose string

// The expose modes.
const (
	Lazy       Expose = "lazy"
	SearchOnly Expose = "search"
	All        Expose = "all"
)

const defaultMaxResults = 10

// Config is an engine's settings. Its zero value works.
type Config struct {
	Expose     Expose
	Roles      policy.Roles
	Pinned     policy.Set
	MaxResults int
	// FullDetail sends the schema of every hit.
	FullDetail bool
	// VerbatimNames lists tools under their own names, even those that some clients refuse.
	VerbatimNames bool
	// ClientConfirms lists the tools that need the user's yes, and keeps them from
	// call_tool, so that the client asks. Without it the engine's user must ask.
	ClientConfirms bool

	Sessions   session.Store
	SessionTTL time.Duration

	// Own, if set, returns the definitions of the tools that the engine's user
	// answers itself and keeps out of the catalogue, such as read_result.
	Own func(*View) []json.RawMessage
	// Shrinks reports whether a tool's results may be replaced by previews.
	Shrinks func(*catalog.Tool) bool

	// Semantic, if set, ranks by meaning too. With SemanticRequired, a search
	// that had to do without it says so.
	Semantic         *dense.Index
	SemanticRequired bool
	// SemanticWait, if set, leaves the index alone until the first search, which
	// waits this long for it. Otherwise a list starts it, and nothing waits.
	SemanticWait time.Duration

	// Learner, if set, ranks by each caller's earlier choices too.
	Learner *Learner

	Usage         *usage.Recorder
	RecordQueries bool
	Log           *slog.Logger
}

// A Catalog is everything on offer at one moment. It does not change.
type Catalog struct {
	Tools   *catalog.Snapshot
	Servers []Server
}

// A Server is what the engine tells a model of an upstream.
type Server struct {
	Name string
	// Prefix is what the names of its tools start with.
	Prefix       string
	Instructions string
	// Known is false until its tools have been listed.
	Known bool
	// Trouble completes the sentence "NAME …" for a server that cannot be used now.
	Trouble string
}

// A Caller is who is asking.
type Caller struct {
	// Owner is the authenticated name, or empty for the local user.
	Owner string
	Role  string
	// Anonymous callers cannot be told from each other, so nothing is learned from them.
	Anonymous bool
	// Connection is nil when the request stands alone.
	Connection *Connection
	// Legacy callers have a session for each connection.
	Legacy bool
	// Capabilities are the client's.
	Capabilities rawjson.Object
	// Meta is the request's _meta.
	Meta rawjson.Object
}

// ShowsApps reports whether a client with these capabilities renders MCP Apps,
// and so knows which tools to keep from its model.
func ShowsApps(capabilities rawjson.Object) bool {
	return rawjson.Field(capabilities.Get("extensions"), rpc.AppsExtension) != nil
}

// alias names the caller's session when the model passes no id.
func (c Caller) alias() string {
	// Codex changes windowId when it compacts, which is when schemas are lost.
	if thread := c.Meta.Get("threadId"); !rawjson.IsNull(thread) {
		return "thread " + string(thread) + string(c.Meta.Get("windowId"))
	}
	if id := cmp.Or(c.Meta.Text("vscode.conversationId"), c.Meta.Text("conversationId")); id != "" {
		return "conversation " + id
	}
	if c.Legacy && c.Connection != nil {
		return "connection " + c.Connection.id
	}
	return ""
}

// A Connection is one client's stay. It makes sure that a list's cost, and the
// cost that it avoided, are each counted once however often the client asks.
type Connection struct {
	id string

	mu             sync.Mutex
	baseline, list int // characters counted so far
}

// NewConnection returns a Connection with a name of its own.
func NewConnection() *Connection { return &Connection{id: rand.Text()} }

func (c *Connection) count(tally usage.Tally, baseline, list int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.baseline == 0 {
		tally.Add(usage.Connections, "", 1)
	}
	tally.Add(usage.BaselineChars, "", max(baseline-c.baseline, 0))
	tally.Add(usage.ListChars, "", max(list-c.list, 0))
	c.baseline, c.list = max(baseline, c.baseline), max(list, c.list)
}

// An Engine is safe for concurrent use.
type Engine struct {
	cfg Config
	// Searches that name the same session take turns, so that it is made once.
	turns       [64]sync.Mutex
	firstSearch sync.Once
	shapes      shapes

	mu     sync.Mutex
	tools  *catalog.Snapshot
	byRole map[string]*catalog.Snapshot // the roles' shares of tools
}

// New returns an engine.
func New(cfg Config) *Engine {
	cfg.Expose = cmp.Or(cfg.Expose, Lazy)
	cfg.MaxResults = cmp.Or(cfg.MaxResults, defaultMaxResults)
	cfg.SessionTTL = cmp.Or(cfg.SessionTTL, session.DefaultTTL)
	cfg.Log = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler))
	if cfg.Sessions == nil {
		cfg.Sessions = &session.Memory{}
	}
	return &Engine{cfg: cfg}
}

// A View is the catalogue as one caller may see it, for one request.
type View struct {
	// Tools are the permitted ones that the model may know of.
	Tools *catalog.Snapshot
	// Tally counts for the caller.
	Tally usage.Tally

	permitted *catalog.Snapshot // with those for apps
	engine    *Engine
	catalog   *Catalog
	caller    Caller
}

// View returns caller's view of c.
func (e *Engine) View(c *Catalog, caller Caller) *View {
	if e.cfg.Roles.Configured() && !e.cfg.Roles.Defined(caller.Role) {
		caller.Role = "" // all undefined roles are alike, and their names must not pile up
	}
	permitted := e.permitted(c.Tools, caller.Role)
	return &View{Tools: permitted.ForModel(), permitted: permitted, Tally: e.cfg.Usage.For(caller.Owner, caller.Role), engine: e, catalog: c, caller: caller}
}

// Role returns the role that the view is for.
func (v *View) Role() string { return v.caller.Role }

func (e *Engine) permitted(tools *catalog.Snapshot, role string) *catalog.Snapshot {
	if !e.cfg.Roles.Configured() {
		return tools
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.tools != tools {
		e.tools, e.byRole = tools, map[string]*catalog.Snapshot{}
		for _, name := range e.cfg.Roles.Shadowed(tools.Tools) {
			e.cfg.Log.Warn("a role and a tool have the same name; in roles it means the role", "name", name)
		}
	}
	if e.byRole[role] == nil {
		e.byRole[role] = tools.Filter(e.cfg.Roles.Set(role).Has)
	}
	return e.byRole[role]
}

// Lookup returns the permitted tool that a call by this name would reach, or nil.
func (v *View) Lookup(name string) *catalog.Tool {
	if ShowsApps(v.caller.Capabilities) {
		return v.permitted.Lookup(name)
	}
	if t := v.permitted.Lookup(name); t != nil && !t.AppOnly {
		return t
	}
	return v.Tools.Lookup(name)
}

// MayUse reports whether the caller may know of a server, and use its resources
// and prompts: whether the role permits any of its tools. Where there are none
// to judge by, the role must name the server or permit everything.
func (v *View) MayUse(s Server) bool {
	roles := v.engine.cfg.Roles
	switch {
	case !roles.Configured() || v.permitted.HasServer(s.Name):
		return true
	case v.catalog.Tools.HasServer(s.Name):
		return false
	}
	return roles.Set(v.caller.Role).Reaches(s.Prefix) == policy.ByName
}

// servers returns the servers that the caller may use.
func (v *View) servers() (servers []Server) {
	for _, s := range v.catalog.Servers {
		if v.MayUse(s) {
			servers = append(servers, s)
		}
	}
	return servers
}

// Analytics sums up counters for a catalogue of tools.
func (e *Engine) Analytics(counters usage.Counters, tools *catalog.Snapshot) usage.Analytics {
	var names, listed []string
	for _, t := range tools.Tools {
		if names = append(names, t.Name); e.Lists(t) {
			listed = append(listed, t.Name)
		}
	}
	return counters.Analytics(names, listed)
}

// AnalyticsByRole sums up each role's counters for its own share of tools.
func (e *Engine) AnalyticsByRole(counters usage.Counters, tools *catalog.Snapshot) map[string]usage.Analytics {
	roles := map[string]usage.Analytics{}
	for role, own := range counters.ByRole() {
		roles[role] = e.Analytics(own, tools.Filter(e.cfg.Roles.Set(role).Has))
	}
	return roles
}
