package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/gateway/script"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/results"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

const (
	// callsAtOnce trades a script's speed against what servers, and their APIs' rate limits, can take.
	callsAtOnce = 16

	scriptLost = "The script that asked the question is no longer waiting here: it was answered already, has expired, or is on another replica. " +
		"This answer ran nothing. Its earlier calls did run, so check their effects before you run it again."
	tooManyScripts = "The script was cancelled, because too many of your calls are waiting for answers. Its earlier calls did run."
)

// scriptTool returns run_script as patterns see it, or nil if cfg does not offer it.
// It is not destructive: each call that it makes is judged for itself.
func (g *Gateway) scriptTool(cfg *config.Config, servers int) *catalog.Tool {
	// Where a client sees single tools, its rules for them would not see a script's calls.
	enabled := cfg.Expose == string(discovery.Lazy) && servers > 0 && !g.opts.ManyClients && !g.opts.Strangers
	if cfg.Scripts.Enabled != nil {
		enabled = *cfg.Scripts.Enabled
	}
	if !enabled {
		return nil
	}
	t, _ := catalog.Parse([]byte(`{"name":"` + script.ToolName + `","inputSchema":{"type":"object"},"annotations":{"destructiveHint":false}}`))
	return t
}

// scriptName returns the name that run_script is listed under, or "" if the
// caller has none. Every role has it that does not deny it.
func (s *setup) scriptName(view *discovery.View) string {
	if s.script == nil || s.roles.Set(view.Role()).Denies(s.script) {
		return ""
	}
	name := script.ToolName
	for view.Lookup(name) != nil {
		name = ownPrefix + name
	}
	return name
}

func (v *visit) listedScript() string {
	if v.setup.script == nil {
		return "" // without making a view, since every call comes here
	}
	return v.setup.scriptName(v.view())
}

// ScriptName returns a name by which the local user can call run_script, whichever
// tools the servers turn out to have. It is empty if they have no scripts.
func (g *Gateway) ScriptName() string {
	s := g.setup.Load()
	if s.scriptName(g.View()) == "" {
		return ""
	}
	return ownPrefix + ownPrefix + script.ToolName
}

// meansScript reports whether name is run_script's, with our prefix or without, and no server's tool answers to it.
func (v *visit) meansScript(ctx context.Context, name string) bool {
	prefix, ok := strings.CutSuffix(name, script.ToolName)
	if !ok || strings.ReplaceAll(prefix, ownPrefix, "") != "" || v.setup.script == nil {
		return false
	}
	view, err := v.viewWith(ctx, name)
	if err != nil {
		view = v.view() // a server that cannot start has no tools
	}
	return view.Lookup(name) == nil && v.setup.scriptName(view) != ""
}

// runScript answers run_script. For a modern client the script is a parked call,
// so that it waits for an answer where it stands and is never run again.
func (v *visit) runScript(ctx context.Context, call Call) (Result, error) {
	start, tool := time.Now(), v.setup.script
	v.trail.tool = tool
	code := rawjson.ObjectOf(call.Arguments).Text("code")
	if strings.TrimSpace(code) == "" {
		return v.refuse(tool, &discovery.Refusal{Message: call.Name + ` needs "code": JavaScript, as a string.`}, start), nil
	}
	// An answer resumes only the script that asked, by the same route and in the same role.
	subject := fmt.Sprintf("%s %x", tool.Name, sha256.Sum256([]byte(call.Via+"\n"+v.role()+"\n"+code)))
	if err := call.dialogue.begin(ctx, subject); err != nil {
		return Result{}, err
	}
	question, why := v.confirm(ctx, tool, call)
	if why != "" {
		return v.refuse(tool, v.view().Deny(tool, why), start), nil
	}
	if question != nil {
		return Result{JSON: question}, nil
	}
	to := route{send: func(ctx context.Context, req *upstream.Request) (json.RawMessage, error) {
		return v.execute(ctx, call, code, req.Client), nil
	}}
	raw, err := call.dialogue.relay(ctx, to, v.request(rpc.CallTool, nil))
	v.trail.elsewhere = true
	if failure, ok := errors.AsType[*upstream.Failure](err); ok {
		message := scriptLost
		if failure.Cause == tooManyParked {
			message = tooManyScripts
		}
		return v.refuse(tool, &discovery.Refusal{Message: message}, start), nil
	}
	if rpc.NeedsInput(raw) {
		v.observe(tool.Name, Asking, start)
	}
	return Result{JSON: raw}, err
}

// execute runs a script to its end, records it, and returns its reply.
func (v *visit) execute(ctx context.Context, call Call, code string, client upstream.Client) json.RawMessage {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-v.closing: // a parked script has no request to end with
			cancel()
		case <-ctx.Done():
		}
	}()
	start, cfg, view := time.Now(), v.setup.cfg, v.view()
	host := v.newScriptHost(call, client)
	job := script.Job{
		Owner: v.caller.Owner, Code: code, Host: host, Clock: host.clock,
		Limits: script.Limits{Timeout: cfg.Scripts.Timeout, MaxCalls: cfg.Scripts.MaxCalls, MemoryMB: cfg.Scripts.MemoryMB, AtOnce: callsAtOnce},
	}
	if v.opts.ManyClients && cfg.Limits.Concurrent > 0 {
		job.AtOnce = min(callsAtOnce, cfg.Limits.Concurrent)
	}
	for _, t := range view.Tools.Tools {
		job.Tools = append(job.Tools, t.Name)
	}
	report := v.scripts.Run(ctx, job)
	outcome := OK
	if ctx.Err() != nil {
		outcome = Cancelled
	} else if report.Err != nil {
		outcome = Failed
	}
	own := trail{start: start, call: call.Call, tool: v.setup.script, id: host.id} // the request's may have ended
	if errors.Is(report.Err, script.ErrLate) {
		own.end(activity.TimedOut, "")
	}
	reply := rpc.ToolResult(report.Text(), report.Err != nil)
	if !v.wantsWhole() {
		reply = v.previewOutput(ctx, view, reply, &own)
	}
	v.record(ctx, &own, reply, nil)
	v.countScript(view.Tally, host, code, reply)
	view.Tally.Call(script.ToolName, time.Since(start), outcome == Failed)
	v.observe(script.ToolName, outcome, start)
	return reply
}

func (v *visit) previewOutput(ctx context.Context, view *discovery.View, reply json.RawMessage, t *trail) json.RawMessage {
	out := v.shrinker.Shrink(ctx, results.Call{
		Owner: v.caller.Owner, Name: outputOf(v.role()), Tool: script.ToolName, Budget: v.setup.budget(v.setup.script), Script: v.listedScript(),
	}, reply)
	if out.ID != "" {
		t.tokens, t.sent = out.OriginalTokens, out.SentTokens
		view.Tally.Add(usage.Shrunk, "", 1)
	}
	return out.Result
}

// outputOf stands for the tool in a script's stored output. That may hold the
// data of any tool in its role, so no other role may read it.
func outputOf(role string) string { return script.ToolName + " in the role " + role }
