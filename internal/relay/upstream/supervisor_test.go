package upstream

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

func TestADeadServerIsStartedAgainAndNoCallIsRepeated(t *testing.T) {
	bubble(t, func(t *testing.T) {
		program := new(fake.Server).On("die", func(p *fake.Peer, _ rawjson.Object) (string, *rpc.Error) { p.Stop(); return "", nil })
		s := open(t, program, config.Server{}, Options{})
		fake.Equal(t, "the state at first", s.Status().State, Stopped)
		want(t, run(t, s, "die"), "exit status 1", "may have taken effect")
		want(t, run(t, s, "echo"), "echo ran")
		fake.Equal(t, "calls", len(program.Heard(rpc.CallTool)), 2)
		fake.Equal(t, "the state", s.Status().State, Running)
	})
}

func TestFailedStartsBackOffAndAreRememberedAcrossProcesses(t *testing.T) {
	opts := Options{CacheDir: t.TempDir(), Key: "s"}
	bubble(t, func(t *testing.T) {
		program := &fake.Server{}
		program.Break(errors.New("no such program"))
		s, other := open(t, program, config.Server{}, opts), open(t, program, config.Server{}, opts)
		for range 5 {
			want(t, run(t, s, "echo"), "no such program", "!next try")
		}
		want(t, run(t, s, "echo"), "the next try is in 2s")
		fake.Equal(t, "the state", s.Status().State, Down)
		want(t, other.LastFailure(), "no such program")

		program.Break(nil)
		pass(maxBackoff)
		want(t, run(t, s, "echo"), "echo ran")
		fake.Equal(t, "the failure after a good start", other.LastFailure(), nil)
	})
}

func TestAStartThatHangsEnds(t *testing.T) {
	bubble(t, func(t *testing.T) {
		program := new(fake.Server).On(rpc.Initialize, sleeps(time.Hour)).On(rpc.Discover, sleeps(time.Hour))
		want(t, run(t, open(t, program, config.Server{}, Options{}), "echo"), "did not start within 1m0s")
		fake.Equal(t, "processes", len(program.Running()), 0)
	})
}

func TestTimeouts(t *testing.T) {
	bubble(t, func(t *testing.T) {
		program := new(fake.Server).On("hang", sleeps(time.Hour)).On("steps", func(p *fake.Peer, params rawjson.Object) (string, *rpc.Error) {
			for range 3 {
				p.Sleep(50 * time.Second)
				p.Notify(rpc.Progress, `{"progressToken":`+string(params.Object("_meta").Get("progressToken"))+`}`)
			}
			return "", nil
		})
		s := open(t, program, config.Server{Timeout: time.Minute}, Options{})
		req := callOf("steps")
		req.Params = req.Params.With("_meta", json.RawMessage(`{"progressToken":"mine"}`))
		want(t, do(t, s, req), "steps ran")
		fake.Equal(t, "progress", strings.Count(fmt.Sprint(req.Client), `"mine"`), 3)

		for range maxSilences {
			want(t, run(t, s, "hang"), "timed out after 1m0s")
		}
		want(t, program.Heard(rpc.Cancelled), "requestId")
		want(t, run(t, s, "echo"), "echo ran")
		fake.Equal(t, "starts, after the hung one was replaced", program.Starts(), 2)
	})
}

func TestJunkDoesNotEndAConnection(t *testing.T) {
	bubble(t, func(t *testing.T) {
		program := new(fake.Server).Answer("nan", `{"n":NaN}`).On("noisy", func(p *fake.Peer, _ rawjson.Object) (string, *rpc.Error) {
			p.Write("starting up\n[1,2]\nno line break")
			return "", nil
		})
		s := open(t, program, config.Server{}, Options{})
		want(t, run(t, s, "noisy"), "noisy ran")
		want(t, run(t, s, "nan"), "could not be read")
		fake.Equal(t, "starts", program.Starts(), 1)
	})
}

func TestIdleStops(t *testing.T) {
	for name, c := range map[string]struct {
		idleTimeout, stopIdle time.Duration
		readOnly, stops       bool
	}{
		"by default":            {0, 0, true, false},
		"only read from":        {0, time.Minute, true, true},
		"written to":            {0, time.Minute, false, false},
		"with an idleTimeout":   {time.Minute, 0, false, true},
		"with a longer one too": {24 * time.Hour, time.Minute, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, func(t *testing.T) {
				program := new(fake.Server).Answer("query", string(rpc.ToolResult("not connected", true)))
				def := config.Server{IdleTimeout: c.idleTimeout}
				s, settings := open(t, program, def, Options{}), settingsOf(t, def)
				req := callOf("connect")
				req.ReadOnly, settings.StopIdle = c.readOnly, c.stopIdle
				do(t, s, req)
				s.Reconfigure(settings)
				pass(time.Hour)
				fake.Equal(t, "stopped", len(program.Running()) == 0, c.stops)
				fake.Equal(t, "told of the restart", strings.Contains(run(t, s, "query"), "restarted"), c.stops)
				want(t, run(t, s, "query"), "not connected", "!restarted")
			})
		})
	}
}

func TestALeaseHoldsAServerAgainstIdlenessAndRetirement(t *testing.T) {
	bubble(t, func(t *testing.T) {
		program := &fake.Server{}
		s := open(t, program, config.Server{IdleTimeout: time.Second}, Options{})
		lease, _ := s.Hold(t.Context(), Caller{})
		run(t, s, "echo")
		s.Retire()
		pass(time.Hour)
		fake.Equal(t, "processes while it is held", len(program.Running()), 1)
		lease.Release()
		<-s.Closed()
		pass(0)
		fake.Equal(t, "processes", len(program.Running()), 0)
	})
}

func TestASubscriptionIsSharedKeepsItsServerAndOutlivesARestart(t *testing.T) {
	bubble(t, func(t *testing.T) {
		program := new(fake.Server).Answer(rpc.Subscribe, "{}").Answer(rpc.Unsubscribe, "{}")
		s, heard := open(t, program, config.Server{IdleTimeout: time.Second}, Options{}), &client{}
		var ends []func()
		for range 2 {
			end, err := s.Subscribe(t.Context(), Caller{}, "file:///a", func(params json.RawMessage) { heard.Notify("", params) })
			fake.Equal(t, "the error", err, nil)
			ends = append(ends, end)
		}
		pass(time.Hour)
		program.Running()[0].Stop()
		pass(time.Second)
		run(t, s, "echo")
		pass(0)
		fake.Equal(t, "requests to subscribe", len(program.Heard(rpc.Subscribe)), 2)
		for _, uri := range []string{"file:///a/b", "file:///ab"} {
			program.Running()[0].Notify(rpc.ResourceUpdated, `{"uri":"`+uri+`"}`)
		}
		pass(0)
		want(t, heard, "a/b", "!ab")
		for i, end := range ends {
			end()
			fake.Equal(t, "requests to unsubscribe", len(program.Heard(rpc.Unsubscribe)), i)
		}
	})
}

func TestEachClientGetsItsOwnGeneration(t *testing.T) {
	modern, legacy := Caller{Modern: true}, Caller{Capabilities: rawjson.ObjectOf([]byte(`{"sampling":{}}`))}
	opts := Options{CacheDir: t.TempDir()}
	bubble(t, func(t *testing.T) {
		newProgram := func() *fake.Server {
			return (&fake.Server{Versions: fake.Both}).On("which", func(p *fake.Peer, _ rawjson.Object) (string, *rpc.Error) {
				return fake.Text(fmt.Sprint("legacy: ", p.Hello != nil)), nil
			})
		}
		program := newProgram()
		s := open(t, program, config.Server{}, opts)
		for _, who := range []Caller{modern, legacy, modern, legacy} {
			result, _ := callAs(t, s, who, "which")
			want(t, result, fmt.Sprint("legacy: ", !who.Modern))
		}
		fake.Equal(t, "starts for both", program.Starts(), 2)

		program = newProgram()
		s = open(t, program, config.Server{}, opts)
		fake.Equal(t, "the error", s.Start(t.Context(), legacy), nil)
		result, _ := callAs(t, s, legacy, "which")
		want(t, result, "legacy: true")
		fake.Equal(t, "starts of a cached server", program.Starts(), 1)
	})
}
