package gateway

import (
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

// gained returns a client of a gateway that has both servers' lists cached, from before a gained a tool.
func gained(r *rig, a *fake.Server, keys string) client {
	r.open("", Options{}).Load(r.Context(), true)
	pass(time.Hour) // for the servers to stop
	a.List(fake.Tool("echo", fake.ReadOnly), fake.Tool("export_all"))
	return r.connect(r.open(keys, Options{}), "{}", "")
}

func TestAToolGainedSinceTheCacheIsFoundByName(t *testing.T) {
	for query, startsOfB := range map[string]int{"a__export_all": 1, "mcp__a__export_all, a__echo": 1, "export_all": 2} {
		bubble(t, func(r *rig, a, b *fake.Server) {
			want(t, gained(r, a, "").search(query), `\"schema\":{\"name\":\"a__export_all\"`)
			if b.Starts() > startsOfB {
				t.Errorf("%s started the other server", query)
			}
		})
	}
	bubble(t, func(r *rig, a, _ *fake.Server) {
		gained(r, a, "").call("a__export_all", "")
		fake.Equal(t, "calls", len(a.Heard("tools/call")), 1)
	})
}

func TestWordsAndMadeUpNamesKeepNoServerBusy(t *testing.T) {
	bubble(t, func(r *rig, a, b *fake.Server) {
		c := gained(r, a, `"roles":{"r":["a__*"]},"defaultRole":"r"`)
		c.search("export everything")
		fake.Equal(t, "starts for words", a.Starts(), 1)
		for range 3 {
			want(t, c.search("a__made_up, b__made_up, made_up"), "no tool is named")
			c.call("b__made_up", "")
			pass(2 * time.Minute)
		}
		fake.Equal(t, "starts for names", a.Starts(), 2)
		fake.Equal(t, "starts of a forbidden server", b.Starts(), 1)
	})
}
