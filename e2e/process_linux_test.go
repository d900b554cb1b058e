package e2e

import (
	"encoding/json"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/testkit/testserver"
)

func alive(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

// family has the server start grandchildren, and returns the ids of them all.
func family(t *testing.T, c *client) (pids []int) {
	if err := json.Unmarshal([]byte(c.call("a__spawn", nil)), &pids); err != nil || len(pids) < 2 || !alive(pids[len(pids)-1]) {
		t.Fatalf("the family is %v, %v", pids, err)
	}
	return pids
}

func TestNothingOutlivesTheGateway(t *testing.T) {
	if signal.Ignored(syscall.SIGHUP) { // as under nohup, which mcpack would inherit
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	t.Parallel()
	for name, sig := range map[string]syscall.Signal{"end of input": 0, "SIGTERM": syscall.SIGTERM, "SIGINT": syscall.SIGINT, "SIGHUP": syscall.SIGHUP, "SIGKILL": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newHome(t, servers([]string{"-stubborn"}, "a")).connect(mode{})
			pids := family(t, c)
			c.begin(rpc.CallTool, callOf("a__hang", nil))
			if sig == 0 {
				c.hangUp(nil)
			} else {
				_ = c.process.Process.Signal(sig)
			}
			if !c.process.exitsWithin(patience) || sig != syscall.SIGKILL && !c.process.ProcessState.Success() {
				t.Fatalf("mcpack ended as %v", c.process.ProcessState)
			}
			eventually(t, "all are gone", func() bool { return !slices.ContainsFunc(pids, alive) })
		})
	}
}

func TestADeadServersChildrenGoWithIt(t *testing.T) {
	t.Parallel()
	c := newHome(t, servers(nil, "a")).connect(mode{})
	pids := family(t, c)
	contains(t, c.failure("a__die", nil), "exit status 3") // though they hold its output open
	eventually(t, "all are gone", func() bool { return !slices.ContainsFunc(pids, alive) })
}

func TestIdleTimeoutStopsAServer(t *testing.T) {
	t.Parallel()
	c := journaled(t, obj{"idleTimeout": "200ms"}).connect(mode{})
	pid, _ := strconv.Atoi(c.call("a__pid", obj{"after_ms": 600})) // a running call is not idleness
	eventually(t, "it stops", func() bool { return !alive(pid) })
	equal(t, len(c.search("echo").Notices), 0)
	c.call("a__echo", nil)
}

func TestCommandsAreFoundUnderAMinimalPath(t *testing.T) {
	t.Parallel()
	h := newHome(t, obj{"mcpServers": obj{"a": obj{"command": "launcher"}}})
	for _, version := range []string{"v9.11.2", "v22.1.0"} {
		bin := h.path(".nvm/versions/node/" + version + "/bin")
		_ = os.MkdirAll(bin, 0o700)
		_ = os.Symlink(program(testserver.Name), filepath.Join(bin, testserver.Name))
		_ = os.Symlink("/bin/sh", filepath.Join(bin, "interpreter"))
		_ = os.WriteFile(filepath.Join(bin, "launcher"), []byte("#!/usr/bin/env interpreter\nWHICH="+version+" exec testserver\n"), 0o700)
	}
	h.env = []string{"PATH=/usr/bin:/bin"}
	equal(t, h.connect(mode{}).call("a__getenv", obj{"name": "WHICH"}), "v22.1.0")
}

func TestAGatewayBehindAShellDoesNotStartItself(t *testing.T) {
	t.Parallel()
	c := newHome(t, obj{"mcpServers": obj{"loop": obj{"command": "sh", "args": []string{"-c", `exec "$0" serve`, program("mcpack")}}}}).connect(mode{})
	contains(t, c.failure("loop__x", nil), "on that same config")
}

func TestDrainingFinishesRunningCalls(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.configure(with(servers([]string{"-journal", h.path("journal")}, "a"), "http", obj{"drainDelay": "1s"}))
	e := h.listen("serve")
	c := e.connect(mode{})
	c.follow() // an open stream must not hold the drain up
	running := c.begin(rpc.CallTool, callOf("a__echo", obj{"after_ms": 2500}))
	eventually(t, "the call arrives", func() bool { return strings.Contains(h.read("journal"), "after_ms") })
	_ = e.process.Process.Signal(syscall.SIGTERM)
	eventually(t, "it is not ready", func() bool {
		status, _, _ := e.send("GET", "/readyz", "")
		return status == 503
	})
	contains(t, string(running.wait().Result), "after_ms")
	equal(t, e.process.exitsWithin(patience) && e.process.ProcessState.Success(), true)
	lacks(t, e.process.stderr.String(), "cut off")
}
