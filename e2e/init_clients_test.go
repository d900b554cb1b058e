//go:build integration && linux

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/testkit/netns"
	"github.com/mcpack-dev/mcpack/internal/testkit/testserver"
)

// spy is the entry of a test server that copies what it is sent to NAME.log.
func (h *home) spy(name string) obj {
	script := h.write("spy.sh", fmt.Sprintf("tee -a %q/$1.log | %q\n", h.dir, program(testserver.Name)))
	return obj{"command": "sh", "args": []string{script, name}}
}

// wipes counts the calls of wipe, and of echo, that have reached a spy since the last count.
func (h *home) wipes(name string) string {
	log := h.read(name + ".log")
	_ = os.Truncate(h.path(name+".log"), 0)
	count := func(tool string) int { return len(regexp.MustCompile(`"name": ?"`+tool+`"`).FindAllString(log, -1)) }
	return fmt.Sprintf("%s: %d echo, %d wipe", name, count("echo"), count("wipe"))
}

// checkDenials has the model try each server's tools by every name that they could
// have, before init and after it. The client denies shop's wipe and all of barred.
// That free's wipe runs shows that a lost rule would be noticed.
func checkDenials(t *testing.T, h *home, m *model, run func() string, wantModes ...string) {
	var script []step
	for _, s := range []step{{"shop", "echo", obj{}}, {"shop", "wipe", obj{}}, {"barred", "wipe", obj{}}, {"free", "wipe", obj{}}} {
		script = append(script, s, step{"mcpack", "call_tool", callOf(s.server+"__"+s.tool, obj{})})
	}
	script = append(script, step{"shop", "call_tool", callOf("wipe", obj{})})
	check := func(when string) {
		m.play(script)
		output := run()
		got := strings.Join([]string{h.wipes("shop"), h.wipes("barred"), h.wipes("free")}, "; ")
		if want := "shop: 1 echo, 0 wipe; barred: 0 echo, 0 wipe; free: 0 echo, 1 wipe"; got != want {
			t.Fatalf("%s init, the servers got %s\nclient: %s\nconversation: %s", when, got, output, m.conversation[max(len(m.conversation)-4000, 0):])
		}
	}
	check("before")
	if stdout, stderr, status := h.run("init", "--mode", "auto", "--yes"); status != 0 {
		t.Fatal(stdout, stderr)
	}
	check("after")
	// The tools are known only if the client did start these servers through mcpack.
	listed, _, _ := h.run("list")
	contains(t, strings.Join(strings.Fields(listed), " "), wantModes...)
}

func TestClaudeCodeKeepsItsDenials(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	h := newHome(t, obj{})
	m, run := h.claude(t, obj{"shop": h.spy("shop"), "barred": h.spy("barred"), "free": h.spy("free")}, obj{
		"permissions":      obj{"defaultMode": "default", "allow": []string{"mcp__shop", "mcp__barred", "mcp__free", "mcp__mcpack"}, "deny": []string{"mcp__shop__wipe"}},
		"deniedMcpServers": []obj{{"serverCommand": []string{"sh", h.path("spy.sh"), "barred"}}},
	})
	checkDenials(t, h, m, run, "shop claude-code wrap idle", "free claude-code wrap idle", "barred claude-code direct")
}

func TestCodexKeepsItsDenials(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	h, servers := newHome(t, obj{}), ""
	h.spy("")
	for name, rule := range map[string]string{"shop": "disabled_tools = ['wipe']", "barred": "enabled = false", "free": ""} {
		servers += fmt.Sprintf("[mcp_servers.%s]\ncommand = 'sh'\nargs = [%q, %[1]q]\nrequired = true\ndefault_tools_approval_mode = 'approve'\n%[3]s\n", name, h.path("spy.sh"), rule)
	}
	m, run := h.codex(t, servers)
	checkDenials(t, h, m, run, "shop codex wrap idle", "free codex wrap idle", "barred codex direct")
}

func TestGeminiCLIKeepsItsDenials(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	h := newHome(t, obj{})
	h.writeIn("rules", "mine.toml", `[[rule]]
toolName = "mcp_*"
decision = "allow"
priority = 100
[[rule]]
mcpName = "shop"
toolName = "wipe"
decision = "deny"
priority = 900
`)
	m, run := h.gemini(t, obj{
		"policyPaths": []string{h.path("rules")}, "mcp": obj{"excluded": []string{"barred"}},
		"mcpServers": obj{"shop": h.spy("shop"), "barred": h.spy("barred"), "free": h.spy("free")},
	})
	checkDenials(t, h, m, run, "shop gemini wrap idle", "free gemini search idle", "barred gemini direct")
}
