//go:build unix

package e2e

import (
	"os"
	"testing"
)

func TestACommandsSecretIsFetchedOnlyToStartItsServer(t *testing.T) {
	t.Parallel()
	h := newHome(t, obj{"mcpServers": obj{"s": obj{
		"command": "sh", "args": []string{"-c", `printf %s "$V" >seen; echo "bad key $V" >&2`}, "env": obj{"V": "${cmd:touch ran; echo open sesame | tr a-z A-Z}"},
	}}})
	project := newHome(t, nil).write(".mcp.json", h.read("config.json"))
	h.run("stats")
	h.run("token", "create", "--write")
	report, _, _ := h.run("doctor", "--config", project)
	contains(t, report, "never from a project's file")
	if _, err := os.Stat(h.path("ran")); err == nil {
		t.Error("the command ran")
	}
	report, _, _ = h.run("doctor")
	equal(t, h.read("seen"), "OPEN SESAME")
	contains(t, report, "bad key ***")
}
