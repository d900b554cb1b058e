package gateway

import (
	"cmp"
	"encoding/json"
	"strings"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/results"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// A ledger counts what one connection puts before its model, and what it would have
// without us. A list and a definition count once, however often they are asked for.
type ledger struct {
	mu     sync.Mutex
	client usage.Client
	// listed is the catalogue that without and with, in characters, were counted for.
	listed        *catalog.Snapshot
	without, with int
	// loaded are the definitions that a client which defers them has looked up.
	loaded map[loadedTool]bool
}

type loadedTool struct {
	side usage.Metric
	name string
}

// ways returns how the caller's client treats tools and results.
func (v *visit) ways() usage.Client {
	client := usage.ClientNamed(v.clientName(v.caller.Info))
	if client.Name == "codex" && !v.wantsWhole() {
		// Of the models that Codex knows, only one calls tools other than from a script.
		if model := rawjson.String(rawjson.Field(v.meta.Get("x-codex-turn-metadata"), "model")); model != "" && model != "gpt-5.5" {
			return client.WithUnknownModel()
		}
	}
	return client
}

func (v *visit) counts() bool { return v.usage != nil && v.setup.cfg.Usage.Enabled }

// countList brings the cost of the list up to date. Without a connection, each list is a new one.
func (v *visit) countList(view *discovery.View, client usage.Client) {
	if !v.counts() {
		return
	}
	l := cmp.Or(v.caller.ledger, &ledger{})
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.listed == view.Tools && l.client == client {
		return
	}
	without, with := v.listCost(v.setup, view, downstream.Identity{Owner: v.caller.Owner, Role: v.role()}, client)
	if l.listed == nil {
		view.Tally.Add(usage.ClientConnections, client.Name, 1)
	} else if l.client == client { // a tool that is gone was paid for all the same
		without, with = max(without, l.without), max(with, l.with)
	}
	view.Tally.Add(usage.SchemasWithout, client.Name, without-l.without)
	view.Tally.Add(usage.SchemasWith, client.Name, with-l.with)
	l.client, l.listed, l.without, l.with = client, view.Tools, without, with
}

// ConversationCost returns the characters that the local user's tools cost a client in a
// conversation that uses one of them, without mcpack and with it. A search comes on top.
func (g *Gateway) ConversationCost(client usage.Client) (without, with int) {
	v := &visit{Gateway: g, setup: g.setup.Load()}
	view, used := v.view(), 0
	without, with = g.listCost(v.setup, view, downstream.Identity{}, client)
	tools, _ := view.Tools.Baseline()
	for _, t := range view.Tools.Tools {
		if !t.Builtin {
			used += client.FirstUse(ownSize(t))
		}
	}
	if used /= max(tools, 1); v.setup.cfg.Expose == string(discovery.All) {
		return without + used, with + used
	}
	return without + used, with + v.firstUse(view, client, discovery.SearchTool) + v.firstUse(view, client, discovery.CallTool)
}

func (g *Gateway) listCost(s *setup, view *discovery.View, who downstream.Identity, client usage.Client) (without, with int) {
	for _, b := range s.usable(view) {
		without += client.Server(b.Name, b.verdict().Instructions)
	}
	for _, t := range view.Tools.Tools {
		if !t.Builtin {
			without += client.Listed(ownSize(t))
		}
	}
	with = client.Server(g.entryName(s), s.instructions(who))
	for _, def := range view.Definitions() {
		with += client.Listed(sizeOf(g.entryName(s), rawjson.ObjectOf(def)))
	}
	return without, with
}

// entryName is what the client calls us.
func (g *Gateway) entryName(s *setup) string {
	if g.opts.Wrap && len(s.backends) == 1 {
		return s.backends[0].Name
	}
	return "mcpack"
}

// ownSize measures a tool as a client would have it from its own server.
func ownSize(t *catalog.Tool) usage.Definition {
	return usage.Definition{Name: len("mcp____") + len(t.Server) + len(t.Original), Body: t.SentChars() - len(t.Original)}
}

func sizeOf(server string, def rawjson.Object) usage.Definition {
	return usage.Definition{
		Name: len("mcp____") + len(server) + len(def.Text("name")), Body: len(def.Get("description")) + len(def.Get("inputSchema")),
		Eager: rawjson.ObjectOf(def.Get("_meta")).Bool("anthropic/alwaysLoad"),
	}
}

// load counts a definition that the client has had to look up.
func (l *ledger) load(tally usage.Tally, client usage.Client, tool loadedTool, size func() int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.loaded[tool] {
		return
	}
	if l.loaded == nil {
		l.loaded = map[loadedTool]bool{}
	}
	l.loaded[tool] = true
	tally.Add(tool.side, client.Name, size())
}

// countCall counts what a client's call of listed has cost apart from a server's result, which
// is the same without us unless it is previewed.
func (v *visit) countCall(listed string, call discovery.Call, result Result) {
	if !v.counts() {
		return
	}
	view, client := v.view(), v.ways()
	if l := v.caller.ledger; l != nil {
		if v.countList(view, client); client.Defers() {
			l.load(view.Tally, client, loadedTool{usage.SchemasWith, v.knownName(view, listed)}, func() int { return v.firstUse(view, client, listed) })
		}
	}
	switch t := result.Tool; {
	case t == nil && call.Name == discovery.SearchTool:
		view.Tally.Add(usage.SchemasWith, client.Name, usage.CallChars+len(call.Arguments)+len(rpc.ResultText(rawjson.ObjectOf(result.JSON))))
	case t == nil:
	case !t.Builtin:
		v.countUse(view.Tally, client, t)
	case strings.TrimPrefix(t.Name, ownPrefix) == "pack" && !isError(result.JSON):
		reply := rawjson.Field(result.JSON, "structuredContent")
		view.Tally.Add(usage.PagesWith, client.Name, tokens.Count(string(reply)))
		var raw int
		if offset := string(rawjson.Field(call.Arguments, "offset")); offset == "" || offset == "0" || offset == "null" {
			_ = json.Unmarshal(rawjson.Field(rawjson.Field(reply, "stats"), "raw_html_tokens"), &raw) // without it, nothing is claimed
		}
		view.Tally.Add(usage.PagesWithout, client.Name, client.Page(raw))
	}
}

// countUse counts the definition that a call of t would have needed without us.
func (v *visit) countUse(tally usage.Tally, client usage.Client, t *catalog.Tool) {
	if l := v.caller.ledger; l != nil && client.Defers() {
		l.load(tally, client, loadedTool{usage.SchemasWithout, t.Name}, func() int { return client.FirstUse(ownSize(t)) })
	}
}

// knownName keeps the names that a model makes up out of the ledger.
func (v *visit) knownName(view *discovery.View, name string) string {
	if discovery.WrappedName(name) != name || name == v.listedScript() || view.Lookup(name) != nil {
		return name
	}
	return ""
}

// firstUse is zero for a tool that is not listed.
func (v *visit) firstUse(view *discovery.View, client usage.Client, name string) int {
	for _, def := range view.Definitions() {
		if rawjson.String(rawjson.Field(def, "name")) == name {
			return client.FirstUse(sizeOf(v.entryName(v.setup), rawjson.ObjectOf(def)))
		}
	}
	return 0
}

func (v *visit) countPreview(out results.Outcome) {
	if !v.counts() {
		return
	}
	tally, client := v.view().Tally, v.ways()
	tally.Add(usage.Shrunk, "", 1)
	tally.Add(usage.OriginalTokens, "", out.OriginalTokens)
	tally.Add(usage.PreviewTokens, "", out.SentTokens)
	shown := out.Text
	if client.Structured {
		shown = cmp.Or(out.Structured, out.Text)
	}
	size, _ := tokens.Sample(shown[:client.Result(len(shown))])
	tally.Add(usage.ResultsWithout, client.Name, size)
	tally.Add(usage.ResultsWith, client.Name, out.SentTokens)
}

func (v *visit) countRead(call discovery.Call, out results.Outcome) {
	tally := v.view().Tally
	tally.Add(usage.Reads, "", 1)
	tally.Add(usage.ReadTokens, "", out.SentTokens)
	tally.Add(usage.ResultsWith, v.ways().Name, out.SentTokens+(usage.CallChars+len(call.Arguments))/usage.CharsPerToken)
}

// countScript goes by characters, since counting tokens would cost more than the calls do.
func (v *visit) countScript(tally usage.Tally, host *scriptHost, code string, reply json.RawMessage) {
	sent := len(code) + len(rpc.ResultText(rawjson.ObjectOf(reply)))
	tally.Add(usage.OriginalTokens, "", int(host.received.Load())/usage.CharsPerToken)
	tally.Add(usage.PreviewTokens, "", sent/usage.CharsPerToken)
	if !v.wantsWhole() { // a client's own script would have kept those results from the model too
		tally.Add(usage.ResultsWithout, host.ways.Name, int(host.direct.Load())/usage.CharsPerToken)
		tally.Add(usage.ResultsWith, host.ways.Name, (usage.CallChars+sent)/usage.CharsPerToken)
	}
}
