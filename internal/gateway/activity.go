package gateway

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

const (
	// maxRecordedName bounds a name that a server or a client chose. MCP allows a tool's 128 characters.
	maxRecordedName = 200
	unknownTool     = "unknown tool"
)

// A trail is what the steps of one call leave for its record.
type trail struct {
	start time.Time
	call  discovery.Call
	tool  *catalog.Tool
	// outcome is empty if the reply tells it.
	outcome activity.Outcome
	reason  string
	// tokens and sent are the sizes of a result and its preview, if it got one.
	tokens, sent int
	// id names a script, and parent the script that makes this call.
	id, parent string
	// elsewhere says that the call is a script, which gets its record when it ends, whatever becomes of the request.
	elsewhere bool
}

// end settles the outcome. The first step to do so knows best.
func (t *trail) end(outcome activity.Outcome, reason string) {
	if t.outcome == "" {
		t.outcome, t.reason = outcome, reason
	}
}

// fail notes why a server gave no result, if err says that it gave none.
func (t *trail) fail(err error) {
	failure, silent := errors.AsType[*upstream.Failure](err)
	coded, refused := errors.AsType[*rpc.Error](err)
	switch {
	case silent && failure.TimedOut:
		t.end(activity.TimedOut, "")
	case silent && failure.Unauthorized:
		t.end(activity.Failed, "its server needs a login")
	case silent:
		t.end(activity.Failed, "its server gave no answer")
	case refused && coded.Code == rpc.CodeInvalidParams:
		t.end(activity.ToolError, "bad arguments")
	case refused:
		t.end(activity.Failed, "protocol error")
	}
}

// unstarted notes that the server of a call could not be started.
func (t *trail) unstarted(err error) {
	if failure, ok := errors.AsType[*upstream.Failure](err); ok && !failure.Unauthorized {
		t.end(activity.Failed, "its server did not start")
	}
	t.fail(err)
}

// noteRefusal settles the outcome of a call that was not made.
func (v *visit) noteRefusal(tool *catalog.Tool, r *discovery.Refusal) {
	t := &v.trail
	switch t.tool = cmp.Or(r.Denied, tool); {
	case t.outcome != "":
	case (r.Denied != nil || tool == nil) && v.isHeld(t.call.Name, t.tool):
		t.end(activity.Held, "see mcpack changes")
	case r.Denied != nil && tool == nil:
		t.end(activity.Denied, "not in the caller's role")
	case r.Denied != nil:
		t.end(activity.Denied, "not marked read-only")
	case tool != nil:
		t.end(activity.Failed, "bad arguments")
	default:
		t.end(activity.Failed, unknownTool)
	}
}

// isHeld reports whether a server lists the named tool, but a hold hides it or
// keeps back its read-only mark. offered is the tool as it is on offer, or nil.
func (v *visit) isHeld(name string, offered *catalog.Tool) bool {
	return slices.ContainsFunc(v.setup.backends, func(b *backend) bool {
		listing := b.Status().Listing
		if listing == nil || b.verdict().Held == 0 || offered != nil && offered.Server != b.Name {
			return false
		}
		return slices.ContainsFunc(listing.Lists[rpc.ListTools], func(def json.RawMessage) bool {
			t, err := catalog.Parse(def)
			if err != nil || !b.offers(t.Original) {
				return false
			}
			if t = b.adopt(t); offered == nil {
				return name == t.Name || name == t.Original
			}
			return t.Name == offered.Name && t.ReadOnly && !offered.ReadOnly && v.mayRun(t)
		})
	})
}

func (v *visit) mayRun(t *catalog.Tool) bool {
	return !v.setup.roles.Configured() || v.setup.roles.Set(v.role()).Has(t)
}

// record adds a call that has ended with reply, or with err, to the activity.
func (v *visit) record(ctx context.Context, t *trail, reply json.RawMessage, err error) {
	if t.elsewhere || !v.setup.cfg.Usage.Enabled {
		return
	}
	var members [6]rawjson.Member
	result, _ := rawjson.AppendMembers(members[:0], reply) // with an error there is no reply
	if result.Text("resultType") == "input_required" {
		return // it gets its record in its last round
	}
	if t.fail(err); result.Bool("isError") || err != nil {
		t.end(activity.ToolError, "")
	}
	t.end(activity.Done, "")
	if ctx.Err() != nil && t.outcome != activity.Done {
		t.outcome, t.reason = activity.Cancelled, ""
	}
	c := activity.Call{
		Owner: v.caller.Owner, Start: t.start.UnixMicro(), Micros: time.Since(t.start).Microseconds(), Client: v.clientName(v.caller.Info), Terminal: v.opts.Unrecorded,
		Outcome: t.outcome, Reason: t.reason, ArgumentTokens: tokensIn(len(t.call.Arguments)), Tokens: t.tokens, SentTokens: t.sent, ID: t.id, Parent: t.parent,
	}
	c.Server, c.Tool = v.fullName(t)
	if c.Tokens == 0 {
		c.Tokens = resultTokens(result)
		c.SentTokens = c.Tokens
	}
	if c.Parent != "" {
		c.SentTokens = 0 // only the script reads it
	}
	v.activity.Add(c)
	if t.tool == nil && t.reason != unknownTool && c.Server != "" {
		c.Tool = c.Server + "__*" // a name that no list vouches for could be another each time
	} else if t.tool == nil {
		return
	}
	v.byClient.Count(v.usage.For(c.Owner, ""), c)
}

// fullName returns a call's server, and its tool's name with that server's prefix, which wrap leaves out.
func (v *visit) fullName(t *trail) (server, name string) {
	_, own := v.setup.builtins[t.call.Name]
	switch {
	case t.tool != nil:
		server, name = t.tool.Server, t.tool.Name
	case own:
		return "", t.call.Name
	case !looksLikeName(t.call.Name):
		return "", "" // it is the model's own text, and may be anything
	default:
		name = t.call.Name
		if i := slices.IndexFunc(v.setup.backends, func(b *backend) bool { return strings.HasPrefix(name, b.prefix) }); i >= 0 {
			server = v.setup.backends[i].Name
		}
	}
	if v.opts.Wrap && server != "" {
		name = server + "__" + name
	}
	return server, str.Clip(name, maxRecordedName)
}

func looksLikeName(text string) bool {
	return len(text) <= maxRecordedName && !strings.ContainsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-' && r != '.'
	})
}

// clientName is the client that the gateway was set up for, or else the one that a caller's info says it is.
func (g *Gateway) clientName(info json.RawMessage) string {
	if g.opts.Client != "" {
		return g.opts.Client
	}
	if last := g.greeted.Load(); last != nil && last.info == string(info) {
		return last.client
	}
	greeting := rawjson.String(rawjson.Field(info, "name"))
	if g.opts.Recognize != nil {
		greeting = cmp.Or(g.opts.Recognize(greeting), greeting)
	}
	client := str.Clip(greeting, maxRecordedName)
	g.greeted.Store(&greeted{string(info), client})
	return client
}

// greeted is the client that was last recognized, which is nearly always the next one too.
type greeted struct{ info, client string }

func tokensIn(chars int) int { return (chars + usage.CharsPerToken - 1) / usage.CharsPerToken }

// resultTokens estimates a result's text or its structured content, whichever is
// larger, since a client shows one of them. Counting would cost more than the call.
func resultTokens(result rawjson.Object) int {
	const envelope = len(`[{"type":"text","text":""}]`)
	content := result.Get("content")
	chars := len(content) - envelope
	if bytes.Contains(content, []byte(`"mimeType"`)) { // a picture's encoding says nothing of its cost
		chars = 0
		for _, block := range rawjson.ArrayOf(content) {
			chars += len(rawjson.Field(block, "text")) + len(rawjson.Field(rawjson.Field(block, "resource"), "text"))
		}
	}
	return tokensIn(max(chars, len(result.Get("structuredContent"))))
}

// SpoolOf returns where calls wait that a process could not write to cfg's store before it ended.
func SpoolOf(cfg *config.Config, dirs config.Dirs) activity.Spool {
	return activity.Spool{Dir: filepath.Join(dirs.Data, "unwritten", catalog.Digest([]byte(cfg.Store)))}
}

// noteUnrecorded is told why calls cannot be recorded, or "" when they can again.
func (g *Gateway) noteUnrecorded(trouble string) {
	if trouble != "" {
		g.log.Warn(trouble)
	}
	g.unrecorded.Store(&trouble)
	g.healthChanged()
}

// closeActivity leaves what the store will not take for a later process, or else brings in what earlier ones have left.
func (g *Gateway) closeActivity() {
	unwritten := g.activity.Close()
	if err := g.spool.Put(unwritten); err != nil {
		g.log.Warn("the last calls could not be recorded", "error", err)
	}
	if unwritten == nil && !g.opts.Unrecorded {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = g.spool.Drain(ctx, g.opts.Store) // mcpack log tries too, and says why it cannot
	}
}
