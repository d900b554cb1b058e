//go:build integration && linux

package e2e

import (
	"testing"

	"github.com/mcpack-dev/mcpack/internal/store/redis/redistest"
)

func TestWatchingOtherMachines(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	config := with(servers(nil, "a"), "store", redis.URL+"?read_timeout=20s")
	worker, watcher := newHome(t, config), newHome(t, config)
	watchGateways(t, worker, watcher)
	redis.Restart()
	watcher.awaitListed("solo codex wrap failing")
}
