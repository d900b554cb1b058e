package gateway

import (
	"testing"

	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

func TestASearchByNameSaysWhatThisCallerGotLastTime(t *testing.T) {
	bubble(t, func(r *rig, a, _ *fake.Server) {
		a.Answer("echo", fake.Text(`[{'id': 1, 'sku': 'item-1'}]`))
		g := r.open("", Options{ManyClients: true})
		search := func(who downstream.Identity, query string) string {
			return visitor{g: g, who: who}.ask(rpc.CallTool, callOf(discovery.SearchTool, `{"query":"`+query+`"}`))
		}
		visitor{g: g, who: ann}.ask(rpc.CallTool, callOf("a__echo", ""))
		want(t, search(ann, "a__echo"), "{id: number, sku: string}[]", "!item-1")
		want(t, search(ann, "echo something"), "a__echo", "!returns")
		want(t, search(bob, "a__echo"), "a__echo", "!returns")
	})
}
