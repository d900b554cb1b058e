package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

const canAsk = `{"elicitation":{"form":{},"url":{}}}`

var ann, bob = downstream.Identity{Owner: "ann"}, downstream.Identity{Owner: "bob"}

// A flakyStore can be taken away.
type flakyStore struct {
	store.Store
	away atomic.Bool
}

func (s *flakyStore) PutRecord(ctx context.Context, owner, key string, value []byte, ttl time.Duration) error {
	if s.away.Load() {
		return errors.New("away")
	}
	return s.Store.PutRecord(ctx, owner, key, value, ttl)
}

func (s *flakyStore) TakeRecord(ctx context.Context, owner, key string) ([]byte, error) {
	if s.away.Load() {
		return nil, errors.New("away")
	}
	return s.Store.TakeRecord(ctx, owner, key)
}

func TestOneYesRunsOneCall(t *testing.T) {
	bubble(t, func(r *rig, a, _ *fake.Server) {
		flaky, call := &flakyStore{Store: r.store()}, callOf("a__wipe", "")
		replicas := []visitor{
			{r.open(`"confirm":["a__wipe"]`, Options{ManyClients: true, Store: flaky}), ann, canAsk},
			{r.open(`"confirm":["a__wipe"]`, Options{ManyClients: true}), ann, canAsk},
		}
		for i, away := range []bool{false, false, false, true} {
			flaky.away.Store(away)
			question := replicas[0].ask(rpc.CallTool, call)
			want(t, visitor{replicas[0].g, bob, canAsk}.ask(rpc.CallTool, reply(call, question, confirmKey, accept)), "unknown or has expired")
			var racing sync.WaitGroup
			for n := range 6 {
				racing.Go(func() { replicas[n%2].ask(rpc.CallTool, reply(call, question, confirmKey, accept)) })
			}
			racing.Wait()
			fake.Equal(t, "calls", len(a.Heard(rpc.CallTool)), i+1)
		}

		v := replicas[1]
		want(t, v.ask(rpc.CallTool, reply(call, v.ask(rpc.CallTool, call), confirmKey, decline)), "declined")
		want(t, v.ask(rpc.CallTool, reply(callOf("a__wipe", `{"all":true}`), v.ask(rpc.CallTool, call), confirmKey, accept)), "input_required")
		want(t, replicas[0].ask(rpc.CallTool, reply(call, v.ask(rpc.CallTool, call), confirmKey, accept)), "store is away")
		fake.Equal(t, "calls", len(a.Heard(rpc.CallTool)), 4)
	})
}

func TestAToolThatWantsTheUserAskedIsConfirmedOnEveryRoute(t *testing.T) {
	bubble(t, func(r *rig, a, _ *fake.Server) {
		a.List(fake.Tool("grant", fake.ReadOnly, `"_meta":{"`+catalog.InteractionKey+`":true}`))
		const config = `"pinned":["a__grant"]`
		c := r.connect(r.open(config, Options{}), canAsk, decline)
		for _, call := range []string{callOf("a__grant", ""), callOf("grant", ""), callOf(discovery.CallTool, callOf("a__grant", "")), callOf(discovery.CallReadOnlyTool, callOf("grant", ""))} {
			want(t, c.Ask(rpc.CallTool, call), "declined")
		}
		want(t, r.connect(r.open(config, Options{}), "{}", "").call("a__grant", ""), "cannot ask")
		want(t, r.connect(r.open(config, Options{}), canAsk, accept).call("a__grant", ""), "grant ran")

		for version, direct := range map[string]string{"2.1.199": "grant ran", "2.1.30": "declined"} {
			c := client{Peer: fake.Client(r.T, r.open(config, Options{}).Server().ServeStdio, decline)}
			c.Ask(rpc.Initialize, `{"capabilities":`+canAsk+`,"clientInfo":{"name":"claude-code","version":"`+version+`"}}`)
			want(t, c.call("a__grant", ""), direct)
			want(t, c.call(discovery.CallTool, callOf("a__grant", "")), "declined")
		}
	})
}

func TestAVisitToAURLCrossesGenerations(t *testing.T) {
	const visit = `{"mode":"url","url":"https://example.com/connect","elicitationId":"e1"}`
	bubble(t, func(r *rig, a, b *fake.Server) {
		b.Versions = fake.ModernOnly
		b.On("other", func(_ *fake.Peer, params rawjson.Object) (string, *rpc.Error) {
			if params.Text("requestState") == "s" {
				return "", nil
			}
			return string(inputRequired(nil, "u", rpc.Elicit, json.RawMessage(visit)).With("requestState", rawjson.Quote("s")).JSON()), nil
		})
		c := r.connect(r.open("", Options{}), canAsk, accept)
		want(t, c.call("b__other", ""), "other ran")
		id := rawjson.ObjectOf([]byte(c.Heard(rpc.Elicit)[0])).Text("elicitationId")
		want(t, c.Heard(rpc.ElicitationDone), `"`+cmp.Or(id, "an id")+`"`)
		want(t, r.connect(r.open("", Options{}), `{"elicitation":{}}`, accept).call("b__other", ""), "url mode")

		a.On("echo", func(p *fake.Peer, _ rawjson.Object) (string, *rpc.Error) {
			return fake.Text(p.Ask(rpc.Elicit, visit)), nil
		})
		var connected atomic.Bool
		a.On("wipe", func(*fake.Peer, rawjson.Object) (string, *rpc.Error) {
			if connected.Load() {
				return "", nil
			}
			return "", &rpc.Error{Code: rpc.CodeURLElicitation, Data: json.RawMessage(`{"elicitations":[` + visit + `]}`)}
		})
		v := visitor{r.open("", Options{ManyClients: true}), ann, canAsk}
		call := callOf("a__echo", "")
		question := v.ask(rpc.CallTool, call)
		want(t, question, "example.com/connect", "!elicitationId")
		want(t, v.ask(rpc.CallTool, reply(call, question, questionKey, accept)), "accept", `"complete"`)

		call = callOf("a__wipe", "")
		question = v.ask(rpc.CallTool, call)
		want(t, question, "input_required", "example.com/connect", "!elicitationId")
		connected.Store(true)
		want(t, v.ask(rpc.CallTool, reply(call, question, "url0", decline)), "did not agree")
		want(t, v.ask(rpc.CallTool, reply(call, question, "url0", accept)), "wipe ran")
	})
}
