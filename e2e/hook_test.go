//go:build integration && linux

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/testkit/netns"
)

// A shellModel has Claude Code run commands, and keeps what it is told of each.
type shellModel struct {
	// commands make the next command from the results so far.
	commands []func(results []string) string
	mu       sync.Mutex
	results  []string
}

func (m *shellModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if r.URL.Path != "/v1/messages" {
		http.NotFound(w, r)
		return
	}
	request := rawjson.ObjectOf(body)
	var results []string
	for _, message := range request.Array("messages") {
		for _, raw := range rawjson.ObjectOf(message).Array("content") {
			if block := rawjson.ObjectOf(raw); block.Text("type") == "tool_result" {
				results = append(results, block.Text("content"))
			}
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(results) > len(m.results) {
		m.results = results
	}
	block, delta, stop := obj{"type": "text", "text": ""}, obj{"type": "text_delta", "text": "Done."}, "end_turn"
	if turn := len(results); turn < len(m.commands) && len(request.Array("tools")) > 0 {
		block, stop = obj{"type": "tool_use", "id": fmt.Sprint("toolu_", turn), "name": "Bash", "input": obj{}}, "tool_use"
		delta = obj{"type": "input_json_delta", "partial_json": string(rawjson.Must(obj{"command": m.commands[turn](results)}))}
	}
	usage := obj{"input_tokens": 1, "output_tokens": 1}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []obj{
		{"type": "message_start", "message": obj{"id": fmt.Sprint("msg_", len(results)), "type": "message", "role": "assistant", "model": "scripted", "content": []obj{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": obj{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], rawjson.Must(event))
	}
}

func TestHookInClaudeCode(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	h := newHome(t, obj{})
	h.write("short.log", buildLog(900)) // over our budget, and under the 30,000 characters that Claude Code shows
	h.write("long.log", buildLog(20000))
	say := func(command string) func([]string) string { return func([]string) string { return command } }
	m := &shellModel{commands: []func([]string) string{
		say("echo small"),
		say("grep 10 short.log"),
		say("grep 10 long.log"),
		say("cat short.log"),
		func(results []string) string { // as the note says
			_, command, _ := strings.Cut(results[2], "`")
			command, _, _ = strings.Cut(command, "`")
			return command + " --query 'unit 17171'"
		},
	}}
	server := httptest.NewServer(m)
	defer server.Close()
	h.writeIn(".claude", "settings.json", string(rawjson.Must(obj{
		"permissions": obj{"allow": []string{"Bash"}, "defaultMode": "default"},
		"hooks":       obj{"PostToolUse": []obj{{"matcher": "Bash", "hooks": []obj{{"type": "command", "command": h.binary + " hook claude-code"}}}}},
	})))
	h.env = []string{"ANTHROPIC_API_KEY=none", "ANTHROPIC_BASE_URL=" + server.URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
	output, _ := h.output(installed(t, "claude"), "-p", "go")

	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.results) != len(m.commands) {
		t.Fatalf("got the results %.500q\nclient: %s", m.results, output)
	}
	contains(t, m.results[0], "small")
	for _, preview := range m.results[1:3] {
		contains(t, preview, "[partial preview]", "out of patience")
		lacks(t, preview, "unit 500\n", "<persisted-output>")
	}
	contains(t, m.results[2], "unit 19999")
	contains(t, m.results[3], strings.TrimSpace(buildLog(900)))
	contains(t, m.results[4], "compiled unit 17171")
}

// BenchmarkHook compares the CPU time of the hook, on an output that it leaves alone, with that of --version.
func BenchmarkHook(b *testing.B) {
	servers := obj{}
	for i := range 10 {
		servers[fmt.Sprint("server", i)] = faulty()
	}
	for _, lines := range []int{1, 60} {
		event := string(rawjson.Must(hookEvent("make", obj{"stdout": buildLog(lines), "stderr": ""})))
		b.Run(fmt.Sprintf("%dlines", lines), func(b *testing.B) {
			h := benchHome(b, obj{"mcpServers": servers})
			cost := func(args ...string) func() float64 {
				return func() float64 {
					p := h.command(h.binary, args...)
					p.Stdin = strings.NewReader(event)
					if err := p.Run(); err != nil {
						b.Fatal(err)
					}
					return cpuMillis(p.ProcessState)
				}
			}
			compare(b, "cpu-ms", cost("--version"), cost("hook", "claude-code"))
		})
	}
}
