package upstream

import (
	"fmt"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

var ann, bob = Caller{Owner: "ann", Peer: "1"}, Caller{Owner: "bob", Peer: "2"}

func asks(p *fake.Peer, _ rawjson.Object) (string, *rpc.Error) {
	p.Notify(rpc.Log, `{"data":"payroll"}`)
	return fake.Text(p.Ask(rpc.Elicit, `{"message":"payroll"}`)), nil
}

func TestALateQuestionNeverReachesAnotherCaller(t *testing.T) {
	for _, delay := range []time.Duration{time.Second, time.Minute, 48 * time.Hour} {
		bubble(t, func(t *testing.T) {
			s := open(t, new(fake.Server).On("ask", asks), config.Server{}, Options{})
			result, heard := callAs(t, s, ann, "ask")
			want(t, result, "accept")
			want(t, heard, rpc.Elicit, rpc.Log)
			pass(delay)
			// Nothing tells this from a question about ann's call.
			result, heard = callAs(t, s, bob, "ask")
			want(t, result, "cannot tell which client", "isolate")
			want(t, heard, "!payroll")
		})
	}
}

func TestIsolatedCallersHaveAProcessEach(t *testing.T) {
	bubble(t, func(t *testing.T) {
		program := new(fake.Server).List(fake.Tool("count")).On("ask", asks).On("count", func(p *fake.Peer, _ rawjson.Object) (string, *rpc.Error) {
			_, seen := p.State.LoadOrStore("called", true)
			return fake.Text(fmt.Sprint("seen: ", seen)), nil
		})
		s := open(t, program, config.Server{Isolate: true}, Options{})
		for i, who := range []Caller{ann, bob, {Peer: "3"}, {Peer: "4"}, {Owner: "ann", Peer: "5"}, {Peer: "3"}} {
			result, _ := callAs(t, s, who, "count")
			want(t, result, fmt.Sprint("seen: ", i >= 4))
		}
		result, _ := callAs(t, s, bob, "ask")
		want(t, result, "accept")

		program.List(fake.Tool("made_for_ann"))
		s.Forget("4")
		pass(time.Second)
		want(t, tools(t, s), "count", "!made_for_ann")
		fake.Equal(t, "processes", len(program.Running()), 3)
		pass(isolatedIdle)
		fake.Equal(t, "processes left idle", len(program.Running()), 0)
	})
}

func TestIsolatedProcessesAreBounded(t *testing.T) {
	bubble(t, func(t *testing.T) {
		s := open(t, &fake.Server{}, config.Server{Isolate: true, IdleTimeout: time.Minute}, Options{})
		for i := range maxIsolated {
			callAs(t, s, Caller{Owner: fmt.Sprint(i)}, "echo")
		}
		result, _ := callAs(t, s, ann, "echo")
		want(t, result, "200 callers")
		pass(2 * time.Minute)
		result, _ = callAs(t, s, ann, "echo")
		want(t, result, "echo ran")
	})
}
