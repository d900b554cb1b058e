//go:build integration && linux

package e2e

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/gateway/trust"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/testkit/netns"
)

// releases is a node_modules with releases of servers, as upgrade-NAME-1, upgrade-NAME-2 and so on.
var releases = cmp.Or(os.Getenv("MCPACK_TEST_RELEASES"), "../.ci/node/node_modules")

// mainOf returns the script that a package installs as its program.
func mainOf(t *testing.T, dir string) string {
	manifest, err := os.ReadFile(filepath.Join(dir, "package.json"))
	programs := rawjson.ObjectOf(manifest).Object("bin")
	i := slices.IndexFunc(programs, func(m rawjson.Member) bool { return strings.Contains(m.Key, "mcp") })
	if i < 0 {
		t.Fatalf("%s has no program: %v", dir, err)
	}
	path, _ := filepath.Abs(filepath.Join(dir, rawjson.String(programs[i].Value)))
	return path
}

func TestAnOrdinaryUpgradeTakesNoToolAway(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	firsts, _ := filepath.Glob(filepath.Join(releases, "upgrade-*-1"))
	if len(firsts) < 3 {
		t.Fatalf("%s has releases of %d servers; .ci/run installs three", releases, len(firsts))
	}
	for _, first := range firsts {
		versions, _ := filepath.Glob(strings.TrimSuffix(first, "1") + "?")
		h, unguarded := newHome(t, obj{}), newHome(t, obj{})
		for _, version := range versions {
			args := []string{mainOf(t, version)}
			if strings.Contains(version, "filesystem") {
				args = append(args, h.dir)
			}
			list := func(h *home, changes string) string {
				h.configure(obj{"expose": "all", "changes": changes, "mcpServers": obj{"s": obj{"command": installed(t, "node"), "args": args}}})
				c := h.connect(mode{})
				defer c.hangUp(nil)
				c.request(rpc.CallTool, callOf("s__absent", nil)) // which waits for a slow start
				eventually(t, version+" lists its tools", func() bool { return strings.Contains(c.toolNames(), "s__") })
				return c.toolNames()
			}
			equal(t, list(h, "risky"), list(unguarded, "none"))
		}
		stdout, _, _ := h.run("changes", "--json")
		var changes []trust.Change
		if err := json.Unmarshal([]byte(stdout), &changes); err != nil || len(changes) == 0 {
			t.Fatalf("%s: no change is on record: %v", first, err)
		}
		held := 0
		for _, c := range changes {
			if c.Reasons != nil {
				held++
				equal(t, strings.Join(c.Reasons, "; "), "it claims to be read-only")
			}
		}
		t.Logf("%s: %d upgrades, %d changes, %d hints held", filepath.Base(first), len(versions)-1, len(changes), held)
	}
}
