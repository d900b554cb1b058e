package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack/internal/relay/compress"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// A remote is the official SDK's server behind one of its HTTP handlers.
type remote struct {
	*httptest.Server
	mcp             *mcp.Server
	handler         atomic.Pointer[http.Handler]
	runs, cancelled atomic.Int32
}

func newRemote(t *testing.T, kind string) *remote {
	r := &remote{mcp: mcp.NewServer(&mcp.Implementation{Name: "remote", Version: "1"}, nil)}
	r.add("steps", func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		r.runs.Add(1)
		return said(req.Params.Arguments), req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken(), Progress: 1})
	})
	r.add("hang", func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		r.runs.Add(1)
		select {
		case <-ctx.Done():
			r.cancelled.Add(1)
		case <-t.Context().Done():
		}
		return nil, errors.New("cancelled")
	})
	r.add("ask", func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if answer, ok := req.Params.InputResponses["q"].(*mcp.ElicitResult); ok {
			return said([]byte(answer.Action)), nil
		}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"q": &mcp.ElicitParams{Message: "Sure?", RequestedSchema: obj{"type": "object", "properties": obj{}}}}}, nil
	})
	r.restart(kind)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("X-Key") != secret {
			http.Error(w, "wrong key "+req.Header.Get("X-Key"), http.StatusForbidden)
			return
		}
		(*r.handler.Load()).ServeHTTP(w, req)
	}))
	t.Cleanup(r.Close)
	return r
}

func said(text []byte) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}}
}

func (r *remote) add(name string, handler mcp.ToolHandler) {
	schema := obj{"type": "object", "properties": obj{"region": obj{"type": "string", "x-mcp-header": "Region"}}}
	r.mcp.AddTool(&mcp.Tool{Name: name, InputSchema: schema}, handler)
}

// restart gives the server a handler that knows no session.
func (r *remote) restart(kind string) {
	server := func(*http.Request) *mcp.Server { return r.mcp }
	var handler http.Handler = mcp.NewSSEHandler(server, nil)
	if kind != "sse" {
		handler = mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{Stateless: kind == "modern", PropagateRequestCancellation: true})
	}
	r.handler.Store(&handler)
}

func (r *remote) home(t *testing.T, key string) *home {
	entry := obj{"url": r.URL + "/mcp", "headers": obj{"X-Key": key}}
	return newHome(t, obj{"mcpServers": obj{"r": entry}})
}

func TestRemoteServers(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"modern", "legacy", "sse"} {
		t.Run(kind, func(t *testing.T) {
			eachMode(t, func(t *testing.T, m mode) {
				r := newRemote(t, kind)
				c := r.home(t, secret).connect(m)
				arguments := obj{"n": uint64(9007199254740993), "region": "nörth\r\nX-Evil: 1"}
				result := c.result(rpc.CallTool, with(callOf("call_tool", callOf("r__steps", arguments)), "_meta", obj{"progressToken": "p"}))
				contains(t, rpc.ResultText(result), "9007199254740993")
				contains(t, strings.Join(c.heard(rpc.Progress), ""), `"progressToken":"p"`)

				c.answerWith(`{"action":"decline"}`)
				equal(t, c.call("r__ask", nil), "decline")

				hang := c.begin(rpc.CallTool, callOf("r__hang", nil))
				eventually(t, "the call arrives", func() bool { return r.runs.Load() == 2 })
				c.hangUp(hang.id)
				eventually(t, "it is cancelled", func() bool { return r.cancelled.Load() == 1 })

				eventually(t, "a new tool is found", func() bool {
					r.add("novel", nil)
					return len(c.search("novel").Tools) > 0
				})
			})
		})
	}
}

func TestALostSessionIsOpenedAgain(t *testing.T) {
	t.Parallel()
	r := newRemote(t, "legacy")
	c := r.home(t, secret).connect(mode{})
	c.call("r__steps", nil)
	r.restart("legacy")
	c.call("r__steps", nil)
	equal(t, r.runs.Load(), 2)

	inner, sent := *r.handler.Load(), new(atomic.Int32)
	r.handler.Store(new(http.Handler(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		m, _ := rpc.Parse(body)
		if m.Method == rpc.CallTool {
			sent.Add(1)
		}
		http.Error(w, string((&rpc.Message{ID: m.ID, Error: rpc.Errorf(-32001, "no such invoice")}).Line()), http.StatusNotFound)
	}))))
	equal(t, c.request(rpc.CallTool, callOf("r__steps", nil)).Error.Message, "no such invoice")
	equal(t, sent.Load(), 1)
	r.handler.Store(&inner)

	// A call that is cut off may have run, so it is not sent again.
	hang := c.begin(rpc.CallTool, callOf("r__hang", nil))
	eventually(t, "the call arrives", func() bool { return r.runs.Load() == 3 })
	r.CloseClientConnections()
	contains(t, string(hang.wait().Result), "server r", "isError")
	equal(t, r.runs.Load(), 3)
}

func TestRemoteFailuresNameNoSecret(t *testing.T) {
	t.Parallel()
	c := newRemote(t, "legacy").home(t, "not-the-key").connect(mode{})
	contains(t, c.failure("r__steps", nil), "server r", "HTTP 403", "wrong key ***")

	var reached atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	redirecting := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	gone := httptest.NewServer(nil)
	c = newHome(t, obj{"mcpServers": obj{"moved": obj{"url": redirecting.URL}, "locked": obj{"url": locked.URL}, "gone": obj{"url": gone.URL + "/?key=hunter2-hunter2"}}}).connect(mode{})
	c.search("anything")
	for _, s := range []*httptest.Server{elsewhere, redirecting, locked, gone} {
		defer s.Close()
	}
	gone.Close()
	contains(t, c.failure("moved__x", nil), "HTTP 307")
	equal(t, reached.Load(), false)
	contains(t, strings.Join(c.search("anything").Notices, "\n"), "locked needs a login; the user must run: mcpack login locked")
	eventually(t, "it is found to be gone", func() bool { return strings.Contains(c.failure("gone__x", nil), "cannot be reached") })
	lacks(t, c.failure("gone__x", nil)+c.process.stderr.String(), "hunter2")
}

func TestTwoGatewaysUseTheBinaryEncoding(t *testing.T) {
	t.Parallel()
	far := newHome(t, servers(nil, "a")).listen("serve", "--expose", "all")
	contains(t, string(far.connect(mode{}).hello.Get("capabilities")), compress.Extension)
	for encoding, want := range map[string]bool{"auto": true, "json": false} {
		var encoded atomic.Bool
		spy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			req.RequestURI = ""
			req.URL, _ = req.URL.Parse(far.url)
			resp, err := far.client.Do(req)
			if err != nil {
				return
			}
			defer resp.Body.Close()
			for name, values := range resp.Header {
				w.Header()[name] = values
			}
			if strings.HasPrefix(resp.Header.Get("Content-Encoding"), "mcpack") {
				encoded.Store(true)
			}
			w.WriteHeader(resp.StatusCode)
			_, _ = io.Copy(flushing{w}, resp.Body)
		}))
		t.Cleanup(spy.Close)
		c := newHome(t, obj{"mcpServers": obj{"far": obj{"url": spy.URL, "encoding": encoding}}}).connect(mode{})
		contains(t, c.call("far__a__echo", json.RawMessage(awkward)), awkward)
		equal(t, encoded.Load(), want)
	}
}

func TestAResultStoredFurtherUpIsReadFromThere(t *testing.T) {
	t.Parallel()
	far := newHome(t, servers(nil, "a")).listen("serve", "--expose", "all")
	c := newHome(t, obj{"mcpServers": obj{"far": obj{"url": far.url}}}).connect(mode{})
	id := c.result(rpc.CallTool, callOf("far__a__big", obj{"bytes": 200_000})).Object("_meta").Object("mcpack/result").Text("id")
	contains(t, c.call("read_result", obj{"id": id, "offset": 0}), "ordinary result")
}

type flushing struct{ http.ResponseWriter }

func (f flushing) Write(p []byte) (int, error) {
	defer f.ResponseWriter.(http.Flusher).Flush()
	return f.ResponseWriter.Write(p)
}
