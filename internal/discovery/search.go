package discovery

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
	"github.com/mcpack-dev/mcpack/internal/store/session"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

const (
	maxInstructionsChars = 1000
	maxRecordedQuery     = 200
)

// A Reply is the answer of search_tools.
type Reply struct {
	Tools          []Found           `json:"tools"`
	More           []Mention         `json:"more,omitempty"`
	NextOffset     int               `json:"next_offset,omitempty"`
	TotalAvailable int               `json:"total_available"`
	Showing        int               `json:"showing"`
	SessionID      string            `json:"session_id"`
	Instructions   map[string]string `json:"instructions,omitempty"`
	Notices        []string          `json:"notices,omitempty"`
	Hint           string            `json:"hint,omitempty"`
}

// Found is a strong hit: with its schema, or a signature if the session has that.
type Found struct {
	Name      string          `json:"name"`
	Loaded    bool            `json:"loaded"`
	Schema    json.RawMessage `json:"schema,omitempty"`
	Signature string          `json:"signature,omitempty"`
	// Summary comes with the signature of a doubtful hit whose schema is too long to send on chance.
	Summary string `json:"summary,omitempty"`
	// Returns is the type of its results, for a tool that was asked for by name.
	Returns string `json:"returns,omitempty"`
}

// A Mention is a weaker hit.
type Mention struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
}

// Text is the reply as the model reads it.
func (r *Reply) Text() string { return string(rawjson.Must(r)) }

// Search answers a query, and counts it.
func (v *View) Search(ctx context.Context, q Query) *Reply {
	cfg := v.engine.cfg
	reply := &Reply{Tools: []Found{}, TotalAvailable: len(v.Tools.Tools), Notices: v.notices()}
	var r ranking
	var open *search
	switch tools := v.scope(q.Server, reply); {
	case tools == nil:
	case q.Server != "" && (q.Text == "" || q.Text == "*"):
		browse(tools, q, reply)
	default:
		r = v.rank(ctx, tools, q.Text, reply)
		open = v.prefer(ctx, tools, q.Text, &r)
		reply.Hint = v.hint(tools, q, r)
	}

	ref := v.sessionRef(q.SessionID)
	if name := ref.ID + ref.Alias; name != "" {
		turn := &v.engine.turns[crc32.ChecksumIEEE([]byte(name))%uint32(len(v.engine.turns))]
		turn.Lock()
		defer turn.Unlock()
	}
	s, err := session.Open(ctx, cfg.Sessions, ref, cfg.SessionTTL)
	v.answer(s, q, r, reply)
	if err = cmp.Or(err, s.Save(ctx)); err != nil {
		cfg.Log.Debug("the session store is away, so schemas are sent in full", "error", err)
	}
	reply.Showing, reply.SessionID = len(reply.Tools), s.ID
	v.await(open, reply)
	v.count(q, reply)
	return reply
}

// answer puts a ranking's hits in the reply.
func (v *View) answer(s *session.Session, q Query, r ranking, reply *Reply) {
	cfg := v.engine.cfg
	if len(r.hits) == 0 {
		return
	}
	if q.Offset >= len(r.hits) {
		reply.Hint = pastTheEnd(len(r.hits), "hits")
		return
	}
	r.hits = r.hits[q.Offset:]
	chosen := choose(r, q.Limit, cfg.MaxResults, cfg.FullDetail)
	for _, h := range chosen.schemas {
		if chosen.withheld && (q.Refresh || !s.Has("tool "+h.tool.Name, catalog.Digest(h.tool.Schema()))) {
			reply.Tools = append(reply.Tools, Found{Name: h.tool.Name, Signature: h.tool.Signature(), Summary: h.tool.Summary()})
			reply.Hint = strings.TrimSpace(reply.Hint + " Several may fit. Search the name of the one you want for its schema.")
			continue
		}
		found := v.found(s, h.tool, q.Refresh || h.named && !cfg.FullDetail)
		if h.named {
			found.Returns = v.returns(h.tool)
		}
		reply.Tools = append(reply.Tools, found)
		v.instruct(s, h.tool, reply)
	}
	reply.More = chosen.mentions
	if chosen.owed > 0 {
		reply.NextOffset = q.Offset + len(chosen.schemas)
		reply.Hint = fmt.Sprintf("The schemas of %d more named tools do not fit in one reply. Ask for those that you need, or repeat with offset %d.", chosen.owed, reply.NextOffset)
	}
}

// sessionRef binds a session to the role too: in the library, a role may be all
// that tells callers apart.
func (v *View) sessionRef(id string) session.Ref {
	return session.Ref{Owner: v.caller.Owner + "/" + v.caller.Role, ID: id, Alias: v.caller.alias()}
}

// SessionID returns the id of the session that a call belongs to.
func (v *View) SessionID(ctx context.Context, call Call) string {
	ref := v.sessionRef(call.sessionID)
	s, err := session.Open(ctx, v.engine.cfg.Sessions, ref, v.engine.cfg.SessionTTL)
	if err == nil && ref.Alias != "" { // without an alias, nothing could find a new session again
		_ = s.Save(ctx) // on failure the next request starts another
	}
	return s.ID
}

func (v *View) found(s *session.Session, t *catalog.Tool, again bool) Found {
	schema := t.Schema()
	item, version := "tool "+t.Name, catalog.Digest(schema)
	if s.Has(item, version) && !again {
		return Found{Name: t.Name, Loaded: true, Signature: t.Signature()}
	}
	s.Mark(item, version)
	v.Tally.Add(usage.SchemasSent, t.Name, 1)
	return Found{Name: t.Name, Schema: schema}
}

// instruct adds the instructions of t's server, if the session lacks them.
func (v *View) instruct(s *session.Session, t *catalog.Tool, reply *Reply) {
	i := slices.IndexFunc(v.catalog.Servers, func(s Server) bool { return s.Name == t.Server })
	if i < 0 {
		return
	}
	text := str.ClipChars(strings.TrimSpace(v.catalog.Servers[i].Instructions), maxInstructionsChars)
	if item, version := "server "+t.Server, catalog.Digest([]byte(text)); text != "" && !s.Has(item, version) {
		if s.Mark(item, version); reply.Instructions == nil {
			reply.Instructions = map[string]string{}
		}
		reply.Instructions[t.Server] = text
	}
}

// notices names the servers in trouble. One that the role may turn out not to
// permit is mentioned without its name.
func (v *View) notices() (notices []string) {
	const unnamed = "a server has not listed its tools yet"
	for _, s := range v.catalog.Servers {
		switch {
		case s.Trouble == "":
		case v.MayUse(s):
			notices = append(notices, s.Name+" "+s.Trouble)
		case !s.Known && v.engine.cfg.Roles.Set(v.caller.Role).Reaches(s.Prefix) == policy.Perhaps && !slices.Contains(notices, unnamed):
			notices = append(notices, unnamed)
		}
	}
	return notices
}

// hint says what to do when nothing fits, or when the query could not be read.
func (v *View) hint(tools *catalog.Snapshot, q Query, r ranking) string {
	const english = "Repeat the query in English."
	fits := len(r.hits) > 0 && !r.weak
	switch {
	case len(tools.Tools) == 0:
		return "No tools are available to you."
	case fits && r.foreign:
		return "These may be wrong, as the search reads English. " + english
	case fits:
		return ""
	case r.foreign:
		return "No tool fits these words. " + english
	}
	hint := "No tool fits."
	if len(r.hits) > 0 {
		hint = `No tool fits well; the nearest are in "more". For one's schema, search its name.`
	}
	switch servers := v.serverNames(); {
	case q.Server != "":
		return hint + ` Try other words, or "server" alone to list its tools.`
	case len(servers) > 1 && len(r.hits) > 0: // the tool's description has their names
		return hint + ` Or try other words, or list a "server".`
	case len(servers) > 1:
		return hint + ` Try other words, or list the tools of a "server": ` + joinWithin(servers) + "."
	}
	names := make([]string, len(tools.Tools))
	for i, t := range tools.Tools {
		names[i] = t.Name
	}
	return hint + " Try other words, or a tool's name: " + joinWithin(names) + "."
}

func (v *View) count(q Query, reply *Reply) {
	if v.engine.cfg.Usage == nil {
		return
	}
	if c := v.caller.Connection; c != nil {
		_, baseline := v.Tools.Baseline() // servers may have started since the list
		c.count(v.Tally, baseline, 0)
	}
	v.Tally.Add(usage.Searches, "", 1)
	v.Tally.Add(usage.SearchChars, "", utf8.RuneCountInString(reply.Text()))
	if len(reply.Tools) > 0 || q.Text == "" || q.Offset > 0 {
		return
	}
	if v.Tally.Add(usage.Misses, "", 1); v.engine.cfg.RecordQueries {
		v.Tally.Add(usage.MissedQuery, str.ClipChars(q.Text, maxRecordedQuery), 1)
	}
}
