package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

func storedID(text string) string { return regexp.MustCompile(`res_\d+`).FindString(text) }

func buildLog(lines int) string {
	var log strings.Builder
	for i := range lines {
		fmt.Fprintf(&log, "10:00:00 INFO compiled unit %d\n", i)
		if i == lines*2/3 {
			log.WriteString("10:00:00 ERROR the linker ran out of patience\n")
		}
	}
	return log.String()
}

// filter runs mcpack on input, and returns its output and exit status.
func (h *home) filter(input string, args ...string) (stdout string, status int) {
	h.t.Helper()
	var out strings.Builder
	p := h.command(h.binary, args...)
	p.Stdin, p.Stdout = strings.NewReader(input), &out
	if p.start(h.t); !p.exitsWithin(patience) {
		h.t.Fatalf("mcpack %v did not end", args)
	}
	return out.String(), p.ProcessState.ExitCode()
}

func TestShrinkAndResult(t *testing.T) {
	t.Parallel()
	h, log := newHome(t, obj{}), buildLog(3000)+"caf\xe9"
	for _, input := range []string{"", "small, with no newline", log + "\x00"} {
		out, status := h.filter(input, "shrink")
		equal(t, fmt.Sprint(status, out), fmt.Sprint(0, input))
	}
	preview, _ := h.filter(log, "shrink")
	id := storedID(preview)
	contains(t, preview, " result "+id+"`", "out of patience")
	whole, _, _ := h.run("result", id, "--raw")
	equal(t, whole, log)
	page, _, _ := h.run("result", id, "--offset", "29")
	contains(t, page, "--offset ", "compiled unit 1\n")
	found, _, _ := h.run("result", id, "--query", "linker")
	contains(t, found, "out of patience")

	preview, _ = h.filter("["+strings.Repeat(`{"n":2},`, 99)+"{}]", "shrink", "--max-tokens", "100")
	sum, _, _ := h.run("result", storedID(preview), "--jq", "map(.n) | add")
	contains(t, sum, "\n198\n")

	for _, args := range [][]string{{"res_1"}, {"res_" + strings.Repeat("0", 39), "--raw"}, {id + ".md", "--raw"}} {
		out, problem, status := h.run(append([]string{"result"}, args...)...)
		equal(t, fmt.Sprint(status, out), "1")
		contains(t, problem, "unknown or expired")
	}
	h.write("config.json", "{broken")
	out, status := h.filter(log, "shrink")
	equal(t, fmt.Sprint(status, out), fmt.Sprint(2, log))
}

func TestRawResultsKeepToTheRole(t *testing.T) {
	t.Parallel()
	config := obj{
		"mcpServers": obj{"s": with(faulty(), "results", obj{"maxTokens": 100})},
		"results":    obj{"tools": obj{"s__*": 100}},
		"roles":      obj{"all": []string{"*"}, "none": []string{"s__pid"}}, "defaultRole": "all",
	}
	h := newHome(t, config)
	call := []string{"call", "s__big", `{"bytes": 50000}`}
	preview, _, _ := h.run(call...)
	whole, _, _ := h.run(append(call, "--raw")...)
	stored, _, _ := h.run("result", storedID(preview), "--raw")
	if len(stored) < 48000 || strings.TrimSpace(whole) != strings.TrimSpace(stored) {
		t.Errorf("call --raw gave %d bytes, and result --raw %d", len(whole), len(stored))
	}
	h.configure(with(config, "defaultRole", "none"))
	stored, _, status := h.run("result", storedID(preview), "--raw")
	equal(t, fmt.Sprint(status, stored), "1")
}

func hookEvent(command string, output obj) obj {
	return obj{"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": obj{"command": command}, "tool_response": output}
}

func TestHook(t *testing.T) {
	t.Parallel()
	h, log := newHome(t, obj{}), buildLog(3000)
	hook := func(event string) string {
		out, status := h.filter(event, "hook", "claude-code")
		equal(t, status, 0)
		return out
	}
	text := func(event obj) string { return string(rawjson.Must(event)) }
	for _, output := range []obj{
		{"stdout": log, "stderr": "a warning", "interrupted": false},
		{"stdout": log[:100], "stderr": "a warning", "interrupted": false, "persistedOutputPath": h.write("saved.txt", log), "persistedOutputSize": len(log)},
	} {
		got := rawjson.ObjectOf([]byte(hook(text(hookEvent("make", output))))).Object("hookSpecificOutput").Object("updatedToolOutput")
		equal(t, string(got.Without("stdout").JSON()), `{"interrupted":false,"stderr":"a warning"}`)
		contains(t, got.Text("stdout"), "out of patience")
		whole, _, _ := h.run("result", storedID(got.Text("stdout")), "--raw")
		equal(t, whole, log)
	}
	big := obj{"stdout": log}
	for _, event := range []string{
		"", "not JSON", "[]", `{"tool_response":"text"}`,
		text(hookEvent("ls", obj{"stdout": log[:3000]})),
		text(hookEvent("cat build.log", big)),
		text(hookEvent("mcpack result res_1 --raw", big)),
		text(hookEvent("make", obj{"stdout": log, "isImage": true})),
		text(hookEvent("make", obj{"stdout": log, "persistedOutputPath": h.path("gone")})),
		text(with(hookEvent("make", big), "tool_name", "Read")),
		text(with(hookEvent("make", big), "hook_event_name", "PreToolUse")),
	} {
		equal(t, hook(event), "")
	}
	h.write("config.json", "{broken")
	equal(t, hook(text(hookEvent("make", big))), "")
}
