package report

import (
	"testing"

	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

func TestAdviceComparesBothWaysForTheOwnClient(t *testing.T) {
	// Our pinned tools cost 2,000 either way, which is more than the whole catalogue.
	lazy := func(usage.Client) (int, int) { return 1500, 2000 + 600 }
	all := func(c usage.Client) (int, int) {
		if c.Defers() {
			return 1500, 2000 + 100
		}
		return 1500, 2000 + 1500
	}
	for client, cheaper := range map[string]bool{"": false, "gemini": false, "claude-code": true} {
		r := &Report{Queries: make([]Row, 2), Aggregate: Comparison{After: Size{Chars: 800}}}
		r.AddLazy(lazy)
		if r.AddAll(all, client); r.ExposeAllCheaper != cheaper {
			t.Errorf("for %q, expose: all is cheaper: %t; %+v", client, r.ExposeAllCheaper, r.Clients)
		}
	}
}
