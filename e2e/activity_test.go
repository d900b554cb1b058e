package e2e

import (
	"strings"
	"testing"
)

func (h *home) awaitListed(line string) {
	h.t.Helper()
	eventually(h.t, line, func() bool {
		listed, _, _ := h.run("list")
		return strings.Contains(strings.Join(strings.Fields(listed), " "), line)
	})
}

// watchGateways has watcher follow the calls and health of two processes in worker, which may be the same home.
func watchGateways(t *testing.T, worker, watcher *home) {
	var followed lockedBuffer
	follower := watcher.command(watcher.binary, "log", "--follow", "--json")
	follower.Stdout = &followed
	follower.start(t)

	served := worker.connect(mode{})
	wrapped := worker.connect(mode{}, "wrap", "--config", worker.path("config.json"), "--client-name", "codex", "--server-name", "solo", "--", program("testserver"))
	served.call("a__echo", obj{"key": "hunter2"})
	wrapped.failure("die", nil)
	eventually(t, "both calls in the log", func() bool { return strings.Count(followed.String(), "\n") == 2 })
	contains(t, followed.String(), `"tool":"a__echo","outcome":"done"`, `"client":"codex","caller":"","server":"solo","tool":"solo__die","outcome":"failed"`)
	lacks(t, followed.String(), "hunter2")

	watcher.awaitListed("a config.json search running")
	watcher.awaitListed("solo codex wrap failing")
	found, _, status := watcher.run("doctor")
	contains(t, found, "codex: server solo", "it exited")
	equal(t, status, 1)

	_ = served.process.Process.Kill() // it gets no chance to withdraw its report
	watcher.awaitListed("a config.json search idle")
}

func TestWatchingOtherProcesses(t *testing.T) {
	t.Parallel()
	h := newHome(t, servers(nil, "a"))
	watchGateways(t, h, h)
}
