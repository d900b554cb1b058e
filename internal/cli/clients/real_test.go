//go:build integration && linux

package clients

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/testkit/netns"
)

// probe is a server that notes how it was started, and then is a real one.
const probe = `#!/bin/sh
printf '%s\n' "$@" "key=$API_KEY" "token=$NOTES_TOKEN" > "$HOME/$1.started"
exec mcp-server-memory
`

// TestRealClients starts two servers from each real client, before init and
// after it, and wants them to get the same arguments and the same secrets.
func TestRealClients(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	program := filepath.Join(t.TempDir(), "mcpack")
	if output, err := exec.Command("go", "build", "-o", program, "../../../cmd/mcpack").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	// Codex starts servers only for a conversation, which this ends at once.
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "event: response.completed\ndata: {\"type\":\"response.completed\",\"response\":{\"id\":\"r\"}}\n\n")
	}))
	defer model.Close()

	for c, test := range map[Client]struct {
		config, accepted string
		start            func(servers []string) string
	}{
		ClaudeCode: {`{"mcpServers": {
			"a": {"command": "PROBE", "args": ["a", "${WORD}", "$WORD", "${env:WORD}", "${UNSET:-d}"], "env": {"API_KEY": "${NOTES_TOKEN}"}},
			"b": {"command": "PROBE", "args": ["b"]}}}`,
			"Connected", func([]string) string { return "claude mcp list" }},
		Gemini: {`{"security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}}, // a comment
			"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false},
			"mcpServers": {
				"a": {"command": "PROBE", "args": ["a", "${WORD}", "$WORD/x", "$UNSET", "${UNSET:-d}"], "env": {"API_KEY": "$NOTES_TOKEN"}, "timeout": 900000},
				"b": {"command": "PROBE", "args": ["b"], "timeout": 60000}}}`,
			"Connected", func([]string) string { return "gemini mcp list" }},
		Codex: {`model = "m"
			model_provider = "mock"
			check_for_update_on_startup = false
			analytics.enabled = false
			features = { plugins = false, apps = false }
			model_providers.mock = { name = "mock", base_url = "` + model.URL + `", wire_api = "responses" }
			[mcp_servers.a] # a comment
			command = "PROBE"
			args = ["a", "${WORD}"]
			env_vars = ["NOTES_TOKEN"]
			tool_timeout_sec = 600
			[mcp_servers.b]
			command = "PROBE"
			args = ["b"]
			env.API_KEY = "$WORD"`,
			"enabled", func(servers []string) string {
				command := "codex mcp list && codex exec --skip-git-repo-check go"
				for _, name := range servers {
					command += fmt.Sprintf(" -c mcp_servers.%s.required=true -c mcp_servers.%[1]s.startup_timeout_sec=60", name)
				}
				return command
			}},
	} {
		t.Run(string(c), func(t *testing.T) {
			m := newMachine(t)
			m.set("WORD", "word")
			script := func(path, text string) string {
				m.write(path, text)
				m.must(os.Chmod(path, 0o755))
				return path
			}
			// A client may hang up before the gateway has started a server, so a search starts them first.
			script(m.Executable, fmt.Sprintf("#!/bin/sh\n%s search graph \"$2\" \"$3\" > \"$HOME/found\" </dev/null\nexec %[1]s \"$@\"\n", program))
			m.write(m.File(c), strings.ReplaceAll(test.config, "PROBE", script(filepath.Join(m.Root, "probe"), probe)))

			run := func() (started string) {
				ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
				defer cancel()
				servers := sortedKeys(m.servers(c))
				cmd := exec.CommandContext(ctx, "sh", "-c", test.start(servers))
				cmd.Dir, cmd.WaitDelay = m.Home, time.Second
				cmd.Env = []string{"HOME=" + m.Home, "PATH=" + os.Getenv("PATH"), "WORD=word", "NOTES_TOKEN=notes-hunter2",
					"GEMINI_API_KEY=fake", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
				output, err := cmd.CombinedOutput()
				if err != nil || strings.Count(string(output), test.accepted) < len(servers) {
					t.Fatalf("%v:\n%s", err, output)
				}
				for _, name := range []string{"a.started", "b.started"} {
					started += m.read(filepath.Join(m.Home, name))
					m.must(os.Remove(filepath.Join(m.Home, name)))
				}
				return started
			}
			direct := run()
			wantText(t, direct, "notes-hunter2")
			m.setup(c)
			if left := sortedKeys(m.servers(c)); len(left) != 1 || left[0] != "mcpack" {
				t.Fatalf("the client has %v", left)
			}
			if behind := run(); behind != direct {
				t.Errorf("directly:\n%s\nbehind mcpack:\n%s", direct, behind)
			}
			wantText(t, m.read(filepath.Join(m.Home, "found")), "a__read_graph")

			// The client has saved its file meanwhile, in its own style.
			if m.undo(c); strings.Join(sortedKeys(m.servers(c)), " ") != "a b" {
				t.Errorf("after undo: %v", m.servers(c))
			}
		})
	}
}
