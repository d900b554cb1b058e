package discovery

import (
	"cmp"
	"context"
	"encoding/json"
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/dense"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
	"github.com/mcpack-dev/mcpack/internal/store/session"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

const (
	// fusionDepth is how many keyword hits semantic ranking gets to weigh.
	fusionDepth          = 100
	maxInstructionsChars = 1000
	maxMentionChars      = 72
	maxRecordedQuery     = 200
)

// A Reply is the answer of search_tools.
type Reply struct {
	Tools          []Found           `json:"tools"`
	More           []Mention         `json:"more,omitempty"`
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
	r := v.rank(ctx, q, reply)

	ref := v.sessionRef(q.SessionID)
	if name := ref.ID + ref.Alias; name != "" {
		turn := &v.engine.turns[crc32.ChecksumIEEE([]byte(name))%uint32(len(v.engine.turns))]
		turn.Lock()
		defer turn.Unlock()
	}
	s, err := session.Open(ctx, cfg.Sessions, ref, cfg.SessionTTL)
	chosen := selection{ranking: r, full: cfg.FullDetail, sure: len(r.hits) > 0 && spellsOut(q.Text, v.Tools.Tools[r.hits[0].Doc])}
	for i, hit := range r.hits {
		t := v.Tools.Tools[hit.Doc]
		switch schema := t.Schema(); chosen.place(i, len(schema)) {
		case inTools:
			found := v.found(s, t, schema, q.Refresh || i < r.named && !cfg.FullDetail)
			if i < r.named {
				found.Returns = v.returns(t)
			}
			reply.Tools = append(reply.Tools, found)
			v.instruct(s, t, reply)
		case inMore:
			reply.More = append(reply.More, Mention{t.Name, str.ClipChars(t.Summary(), maxMentionChars)})
		}
	}
	if err = cmp.Or(err, s.Save(ctx)); err != nil {
		cfg.Log.Debug("the session store is away, so schemas are sent in full", "error", err)
	}
	if reply.Showing, reply.SessionID = len(reply.Tools), s.ID; len(r.hits) == 0 {
		reply.Hint = v.hint()
	}
	v.count(q, reply)
	return reply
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

func (v *View) rank(ctx context.Context, q Query, reply *Reply) ranking {
	cfg := v.engine.cfg
	var hits []rank.Hit
	state := dense.Failed
	limit := min(cmp.Or(q.Limit, defaultLimit), cfg.MaxResults)
	if cfg.Semantic == nil {
		hits = v.Tools.Search(q.Text, limit)
	} else {
		v.engine.firstSearch.Do(func() {
			ctx, cancel := context.WithTimeout(ctx, cfg.SemanticWait)
			defer cancel()
			_ = cfg.Semantic.Wait(ctx, v.Tools) // the state below tells how it went
		})
		hits, state = cfg.Semantic.Fuse(ctx, v.Tools, q.Text, v.Tools.Search(q.Text, max(limit, fusionDepth)), limit)
		if state == dense.Building {
			reply.Notices = append(reply.Notices, "the semantic index is still building; ranking is by keyword only")
		} else if state == dense.Failed && cfg.SemanticRequired {
			reply.Notices = append(reply.Notices, "the semantic model is not available; ranking is by keyword only")
		}
	}
	docs := v.Tools.Named(q.Text)
	hits = slices.DeleteFunc(hits, func(h rank.Hit) bool { return slices.Contains(docs, h.Doc) })
	for i, doc := range docs {
		hits = slices.Insert(hits, i, rank.Hit{Doc: doc})
	}
	return ranking{hits[:min(len(hits), limit)], len(docs), state == dense.Ready}
}

func (v *View) found(s *session.Session, t *catalog.Tool, schema json.RawMessage, again bool) Found {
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

func (v *View) hint() string {
	if len(v.Tools.Tools) == 0 {
		return "No tools are available to you."
	}
	if servers := v.serverNames(); len(servers) > 1 {
		return "No tool fits. Try other words, or a server's name: " + joinWithin(servers) + "."
	}
	names := make([]string, len(v.Tools.Tools))
	for i, t := range v.Tools.Tools {
		names[i] = t.Name
	}
	return "No tool fits. Try other words, or a tool's name: " + joinWithin(names) + "."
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
	if len(reply.Tools) > 0 {
		return
	}
	if v.Tally.Add(usage.Misses, "", 1); v.engine.cfg.RecordQueries {
		v.Tally.Add(usage.MissedQuery, str.ClipChars(q.Text, maxRecordedQuery), 1)
	}
}
