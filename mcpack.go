// Package mcpack gives an MCP server lazy tool discovery: clients see a few
// small tools in place of every schema, find what they need with search_tools,
// and run it with call_tool. Roles decide what each caller can find and call.
//
// [Wrap] adds this to an existing server of the official Go SDK, and
// [NewServer] builds a server from a list of tools.
//
// The package pack turns pages and files into compact Markdown, and the package
// semantic has embedders that let search_tools rank by meaning.
package mcpack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/dense"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
	"github.com/mcpack-dev/mcpack/internal/store/session"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// Expose says what tools/list shows. In every mode a permitted tool can also be
// called directly by its name.
type Expose string

const (
	// ExposeLazy lists search_tools, call_tool, call_readonly_tool and the pinned
	// tools. It is the default, since real clients refuse to call an unlisted tool.
	ExposeLazy Expose = "lazy"
	// ExposeSearch lists search_tools alone, for agents that call tools by name.
	ExposeSearch Expose = "search"
	// ExposeAll lists every permitted tool.
	ExposeAll Expose = "all"
)

// An Embedder turns text into vectors whose cosine tells how close two meanings
// are. It must be safe for concurrent use.
type Embedder interface {
	EmbedQuery(ctx context.Context, text string) ([]float32, error)
	EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error)
}

// Options configure [Wrap] and [NewServer]. Nil and the zero value both work.
type Options struct {
	Expose Expose
	// Pinned tools are listed under their own names. Entries are patterns, as in Roles.
	Pinned []string

	// Roles maps a role to its entries: a tool's name, a glob such as "get_*",
	// another role to inherit from, "@readonly", or "!pattern", which denies
	// and wins. With no roles, everything is permitted. With roles, a caller
	// that has none is permitted nothing.
	Roles map[string][]string
	// DefaultRole is the role of a caller to whom ResolveRole gives none.
	DefaultRole string
	// ResolveRole names the role of a request, or returns "" for DefaultRole.
	// Decide by something verified, such as req.GetExtra().TokenInfo, and never
	// by what a client says of itself.
	ResolveRole func(ctx context.Context, req mcp.Request) string

	// MaxResults caps the limit of a search. The default is 10.
	MaxResults int
	// FullDetail sends the schema of every hit, not just of the closest ones.
	FullDetail bool
	// SessionTTL is how long an idle session lives. The default is two hours.
	SessionTTL time.Duration
	// Embedder adds ranking by meaning. Until its index is built, and whenever it
	// fails, ranking is by keyword.
	Embedder Embedder

	// NoLearning stops the ranking from favouring the hits that a caller has gone on to use.
	// Over HTTP it learns only from callers whose TokenInfo has a UserID.
	NoLearning bool
	// LearnDir is a folder in which what was learned outlasts the process. See [Handle.Forget].
	LearnDir string

	// OmitQueries keeps the text of missed searches out of [Analytics], and stops learning.
	OmitQueries bool
	// Logger gets warnings and handlers' panics. The default is [slog.Default].
	Logger *slog.Logger
}

// Wrap puts lazy discovery in front of server, and follows the tools that are
// added or removed later. Call it once, before the server is connected. A tool
// named like one of mcpack's own becomes upstream__NAME.
func Wrap(server *mcp.Server, opts *Options) (*Handle, error) {
	if server == nil {
		return nil, errors.New("mcpack: the server is nil; make one with mcp.NewServer")
	}
	o := *cmp.Or(opts, &Options{})
	cfg, err := o.engineConfig()
	if err != nil {
		return nil, fmt.Errorf("mcpack: %w", err)
	}
	h := &Handle{sessions: &session.Memory{}, usage: usage.NewRecorder(nil, cfg.Log), learned: &learnedRecords{dir: o.LearnDir}}
	if !o.NoLearning && !o.OmitQueries {
		cfg.Learner = &discovery.Learner{Records: h.learned, Retention: learnedRetention, Log: cfg.Log}
	}
	if o.Embedder != nil {
		h.semantic = dense.New(o.Embedder, cfg.Log)
	}
	cfg.Sessions, cfg.Usage, cfg.Semantic = h.sessions, h.usage, h.semantic
	h.engine = discovery.New(cfg)
	h.binding = bind(server, h.engine, o.roleOf, cfg.Log)
	return h, nil
}

func (o Options) engineConfig() (cfg discovery.Config, err error) {
	cfg = discovery.Config{
		Expose: discovery.Expose(o.Expose), MaxResults: o.MaxResults, FullDetail: o.FullDetail, SessionTTL: o.SessionTTL,
		ClientConfirms: true, SemanticRequired: true, RecordQueries: !o.OmitQueries, Log: cmp.Or(o.Logger, slog.Default()),
	}
	switch {
	case o.Expose != "" && o.Expose != ExposeLazy && o.Expose != ExposeSearch && o.Expose != ExposeAll:
		return cfg, fmt.Errorf("option Expose is %q; use ExposeLazy, ExposeSearch or ExposeAll", o.Expose)
	case o.MaxResults < 0 || o.SessionTTL < 0:
		return cfg, errors.New("options MaxResults and SessionTTL cannot be negative; leave them zero for the defaults")
	}
	if cfg.Pinned, err = policy.NewSet(o.Pinned); err != nil {
		return cfg, fmt.Errorf("option Pinned: %w", err)
	}
	if cfg.Roles, err = policy.NewRoles(o.Roles); err != nil {
		return cfg, err
	}
	if err := cfg.Roles.Check(o.DefaultRole); err != nil {
		return cfg, fmt.Errorf("option DefaultRole: %w", err)
	}
	return cfg, nil
}

func (o Options) roleOf(ctx context.Context, req mcp.Request) string {
	if o.ResolveRole == nil {
		return o.DefaultRole
	}
	return cmp.Or(o.ResolveRole(ctx, req), o.DefaultRole)
}
