package downstream

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

var want = fake.Want

// A handler does what a request's method says.
type handler struct{ running, notified atomic.Int32 }

func (*handler) Hello(*Request) Hello { return Hello{json.RawMessage(`{"tools":{}}`), "Be brief."} }

func (h *handler) Notified(*Client, string, json.RawMessage) { h.notified.Add(1) }

func (h *handler) Handle(ctx context.Context, r *Request) (json.RawMessage, error) {
	h.running.Add(1)
	defer h.running.Add(-1)
	switch r.Method {
	case "hang":
		<-ctx.Done()
		return nil, ctx.Err()
	case "slow":
		time.Sleep(time.Second)
	case "panic":
		panic("a secret")
	case "ask":
		return r.Ask(ctx, rpc.Elicit, r.Params.JSON())
	case "log":
		r.Notify(rpc.Log, json.RawMessage(`{"level":"debug"}`))
		r.Notify(rpc.Log, json.RawMessage(`{"level":"error"}`))
	case "announce":
		r.Client.Notify(rpc.ToolsChanged, nil)
	}
	return r.Params.With("owner", rawjson.Quote(r.Owner)).JSON(), nil
}

func newServer() (*Server, *handler) {
	h := &handler{}
	return &Server{Handler: h, Info: json.RawMessage(`{"name":"us"}`), Log: slog.New(slog.DiscardHandler)}, h
}

func onStdio(t *testing.T, answer string, test func(*testing.T, *fake.Peer, *handler)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s, h := newServer()
		test(t, fake.Client(t, s.ServeStdio, answer), h)
	})
}

func TestBothGenerationsOnStdio(t *testing.T) {
	onStdio(t, "", func(t *testing.T, c *fake.Peer, _ *handler) {
		want(t, c.Ask("echo", ""), "send initialize first")
		want(t, c.Ask(rpc.Discover, fake.Modern("", "{}")), "supportedVersions", "Be brief.", `"cacheScope":"private"`)
		want(t, c.Ask("echo", fake.Modern(`{"n":9007199254740993}`, "{}")), "9007199254740993", `"resultType":"complete"`, "!protocolVersion")
		want(t, c.Ask("echo", `{"_meta":{"`+rpc.MetaVersion+`":"2099-01-01"}}`), "unsupported protocol version")
		want(t, c.Ask(rpc.Ping, fake.Modern("", "{}")), "not part of protocol")

		want(t, c.Initialize("{}"), `"protocolVersion":"2025-11-25"`, `"name":"us"`)
		want(t, c.Initialize("{}"), "initialized already")
		want(t, c.Ask("panic", ""), "its log has the details", "!secret")
		want(t, c.Ask("echo", ""), "owner", "!resultType")
	})
}

func TestLogLevels(t *testing.T) {
	onStdio(t, "", func(t *testing.T, c *fake.Peer, _ *handler) {
		c.Ask("log", fake.Modern("", "{}"))
		fake.Equal(t, "lines for a modern request with no level", len(c.Heard(rpc.Log)), 0)
		c.Initialize("{}")
		want(t, c.Ask(rpc.SetLevel, `{"level":"loud"}`), "syslog")
		c.Ask(rpc.SetLevel, `{"level":"warning"}`)
		c.Ask("log", "")
		want(t, c.Heard(rpc.Log), "error", "!debug")
	})
}

func TestAClientIsAskedOnlyWhatItCanAnswer(t *testing.T) {
	for capabilities, modes := range map[string]string{
		`{}`: "", `{"elicitation":{}}`: "form", `{"elicitation":{"url":{}}}`: "url", `{"elicitation":{"form":{},"url":{}}}`: "form url",
	} {
		onStdio(t, `{"action":"accept"}`, func(t *testing.T, c *fake.Peer, _ *handler) {
			c.Initialize(capabilities)
			for _, mode := range []string{"form", "url"} {
				fake.Equal(t, mode+" for "+capabilities, strings.Contains(c.Ask("ask", `{"mode":"`+mode+`"}`), "accept"), strings.Contains(modes, mode))
			}
		})
	}
}

func TestAnUnansweredQuestionIsWithdrawn(t *testing.T) {
	onStdio(t, "", func(t *testing.T, c *fake.Peer, _ *handler) {
		c.Initialize(`{"elicitation":{}}`)
		want(t, c.Ask("ask", ""), "did not answer in time")
		fake.Equal(t, "cancellations", len(c.Heard(rpc.Cancelled)), 1)
	})
}

func request(id int, method string) string {
	return string((&rpc.Message{ID: rawjson.Must(id), Method: method, Params: json.RawMessage(fake.Modern("", "{}"))}).Line())
}

func TestAClientThatDoesNotReadIsNotReadFrom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, h := newServer()
		in, requests := io.Pipe()
		responses, out := io.Pipe()
		go func() { _ = s.ServeStdio(t.Context(), in, out) }()
		var sent atomic.Int32
		const total = 3 * maxRunning
		go func() {
			defer requests.Close()
			for id := range total {
				_, _ = io.WriteString(requests, request(id, "slow"))
				sent.Add(1)
			}
		}()
		synctest.Wait()
		fake.Equal(t, "requests running, and read", [2]int32{h.running.Load(), sent.Load()}, [2]int32{maxRunning, maxRunning + 1})
		// One that does read gets every answer.
		lines := bufio.NewScanner(responses)
		for range total {
			lines.Scan()
			want(t, lines.Text(), "owner")
		}
	})
}

func TestAFullClientCanStillCancel(t *testing.T) {
	onStdio(t, "", func(t *testing.T, c *fake.Peer, h *handler) {
		for id := range maxRunning {
			c.Write(request(100+id, "hang"))
		}
		want(t, c.Ask("echo", fake.Modern("", "{}")), "too many requests are running")
		c.Notify(rpc.Cancelled, `{"requestId":100}`)
		synctest.Wait()
		want(t, c.Ask("echo", fake.Modern("", "{}")), "owner")
		fake.Equal(t, "running", h.running.Load(), maxRunning-1)
	})
}

func TestARequestFromWithin(t *testing.T) {
	s, _ := newServer()
	answer, err := s.Do(t.Context(), "ask", nil, func(json.RawMessage) json.RawMessage { return json.RawMessage(`{"action":"decline"}`) })
	want(t, fmt.Sprint(string(answer), err), "decline")
	_, err = s.Do(t.Context(), "ask", nil, nil)
	want(t, err, "does not support elicitation")
}
