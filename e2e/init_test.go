package e2e

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/testkit/testserver"
)

// startEntry starts a server of Claude Code's file as a client does that hands on none of its own variables.
func (h *home) startEntry(name string) *client {
	entry := rawjson.ObjectOf([]byte(h.read(".claude.json"))).Object("mcpServers").Object(name)
	var args []string
	if err := json.Unmarshal(entry.Get("args"), &args); err != nil {
		h.t.Fatal(err)
	}
	p := h.command(entry.Text("command"), args...)
	p.Env = append(p.Env, "MCPACK_HOME=")
	return h.attach(mode{}, p)
}

func TestRolesAndConfirmOutliveAChangeOfMode(t *testing.T) {
	t.Parallel()
	h := newHome(t, obj{})
	h.env = []string{"PATH=" + binDir + string(os.PathListSeparator) + os.Getenv("PATH")}
	servers := obj{"a": obj{"command": testserver.Name}, "b": obj{"command": testserver.Name}}
	h.write(".claude.json", string(rawjson.Must(obj{"mcpServers": servers})))
	h.run("init", "--yes")
	h.write("clients/claude-code.json", string(rawjson.Must(obj{
		"mcpServers": servers,
		"roles":      obj{"base": []string{"*__echo"}, "dev": []string{"base", "a__*", "!a__strict"}}, "defaultRole": "dev",
		"confirm": []string{"a__wipe"},
	})))
	if stdout, stderr, status := h.run("init", "--mode", "wrap", "--yes"); status != 0 {
		t.Fatal(stdout, stderr)
	}

	equal(t, h.startEntry("b").toolNames(), "read_result echo")
	a := h.startEntry("a")
	contains(t, a.toolNames(), "echo", "wipe")
	lacks(t, a.toolNames(), "strict", "a__")
	contains(t, string(rawjson.Must(a.request("tools/call", callOf("wipe", obj{})).Result)), `"isError":true`, "confirm")
}
