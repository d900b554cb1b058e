package compress_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/relay/compress"
)

const message = `{"z":9007199254740993,"a":[1.10,"é"]}`

// A tap is a transport that notes the coding of each request and its response.
type tap struct {
	mu   sync.Mutex
	seen []string
}

func (t *tap) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.seen = append(t.seen, r.Header.Get("Content-Encoding")+">"+response.Header.Get("Content-Encoding"))
	}
	return response, err
}

func (t *tap) want(tb testing.TB, want ...string) {
	tb.Helper()
	if !slices.Equal(t.seen, want) {
		tb.Errorf("codings = %q, want %q", t.seen, want)
	}
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if errors.As(err, new(*http.MaxBytesError)) {
		http.Error(w, "too large", http.StatusRequestEntityTooLarge)
	} else if err != nil || !rawjson.Valid(body) {
		http.Error(w, "not JSON", http.StatusBadRequest)
	} else {
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.Header().Set("Content-Length", fmt.Sprint(len(body)))
		_, _ = w.Write(body)
	}
}

func serve(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

func post(t *testing.T, transport http.RoundTripper, url, body string) (status int, reply string) {
	t.Helper()
	response, err := (&http.Client{Transport: transport}).Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(text)
}

func wantEcho(t *testing.T, transport http.RoundTripper, url string) {
	t.Helper()
	if status, reply := post(t, transport, url, message); reply != message {
		t.Errorf("got %d %q", status, reply)
	}
}

func TestOnlyWhenBothEndsOffer(t *testing.T) {
	plain, speaking := serve(t, http.HandlerFunc(echo)), serve(t, compress.Handler(http.HandlerFunc(echo), 0))
	seen := &tap{}
	client := compress.Transport(seen, 0)
	wantEcho(t, client, speaking)
	wantEcho(t, client, speaking)
	wantEcho(t, client, plain)
	wantEcho(t, client, plain)
	wantEcho(t, seen, speaking)
	seen.want(t, ">mcpack1j", "mcpack1j>mcpack1j", ">", ">", ">")
}

func TestAReplacedPeerCostsNoCall(t *testing.T) {
	refuse := func(status int, header, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Content-Encoding") == "" {
				echo(w, r)
				return
			}
			w.Header().Set("Mcpack-Accept", header)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}
	}
	for name, replacement := range map[string]http.HandlerFunc{
		"plain":           echo,
		"a later version": refuse(http.StatusUnsupportedMediaType, "mcpack2", ""),
		"parse error":     refuse(http.StatusOK, "", `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"no"}}`),
	} {
		t.Run(name, func(t *testing.T) {
			var replaced atomic.Bool
			url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if replaced.Load() {
					replacement(w, r)
				} else {
					compress.Handler(http.HandlerFunc(echo), 0).ServeHTTP(w, r)
				}
			}))
			seen := &tap{}
			client := compress.Transport(seen, 0)
			for _, state := range []bool{false, true, true, false, false} {
				replaced.Store(state)
				wantEcho(t, client, url)
			}
			seen.want(t, ">mcpack1j", "mcpack1j>", ">", ">", ">mcpack1j", "mcpack1j>mcpack1j")
		})
	}
}

func TestACallThatMayHaveRunIsNotSentAgain(t *testing.T) {
	var status atomic.Int32
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if code := int(status.Load()); code != 0 {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(code)
			fmt.Fprint(w, `{"from":"proxy"}`)
			return
		}
		compress.Handler(http.HandlerFunc(echo), 0).ServeHTTP(w, r)
	}))
	seen := &tap{}
	client := compress.Transport(seen, 0)
	wantEcho(t, client, url)
	if code, _ := post(t, client, url, `{"bad`); code != http.StatusBadRequest {
		t.Errorf("got %d", code)
	}
	status.Store(http.StatusGatewayTimeout)
	if code, reply := post(t, client, url, message); code != http.StatusGatewayTimeout || reply != `{"from":"proxy"}` {
		t.Errorf("got %d %q", code, reply)
	}
	seen.want(t, ">mcpack1j", "mcpack1j>", "mcpack1j>")
}

func TestRefusals(t *testing.T) {
	url, client := serve(t, compress.Handler(http.HandlerFunc(echo), 100)), compress.Transport(nil, 0)
	wantEcho(t, client, url)
	if status, _ := post(t, client, url, `["`+strings.Repeat("a", 100)+`"]`); status != http.StatusRequestEntityTooLarge {
		t.Errorf("a request that unpacks past the limit got %d", status)
	}
	for coding, want := range map[string]int{"mcpack0": http.StatusUnsupportedMediaType, string(compress.MessagePack): http.StatusBadRequest} {
		request, response := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(message)), httptest.NewRecorder()
		request.Header.Set("Content-Encoding", coding)
		if compress.Handler(http.HandlerFunc(echo), 0).ServeHTTP(response, request); response.Code != want {
			t.Errorf("%s: got %d, want %d", coding, response.Code, want)
		}
	}
}

func TestEventsArriveOneByOne(t *testing.T) {
	received := make(chan struct{}, 1)
	url := serve(t, compress.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for n := 0; ; n++ {
			w.(http.Flusher).Flush()
			select {
			case <-received:
				fmt.Fprintf(w, "data: {\"n\":%d}\n", n)
			case <-r.Context().Done():
				return
			}
		}
	}), 0))
	seen := &tap{}
	response, err := (&http.Client{Transport: compress.Transport(seen, 0)}).Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	lines := bufio.NewReader(response.Body)
	for n := range 3 {
		received <- struct{}{}
		if line, err := lines.ReadString('\n'); line != fmt.Sprintf("data: {\"n\":%d}\n", n) {
			t.Fatalf("got %q, %v", line, err)
		}
	}
	seen.want(t, ">mcpack1j")
}

func TestWithTheSDK(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "server"}, nil)
	server.AddTool(&mcp.Tool{Name: "echo", InputSchema: map[string]any{"type": "object"}},
		func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(r.Params.Arguments)}}}, nil
		})
	for i, opts := range slices.Repeat([]mcp.StreamableHTTPOptions{{}, {Stateless: true}, {Stateless: true, JSONResponse: true}}, 2) {
		coding := string([]compress.Coding{compress.JSON, compress.MessagePack}[i/3])
		url := serve(t, compress.Handler(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &opts), 1<<20))
		seen := &tap{}
		transport := &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: offer{coding, compress.Transport(seen, 1<<20)}}}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).Connect(t.Context(), transport, nil)
		if err != nil {
			t.Fatal(err)
		}
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "echo", Arguments: rawjson.ObjectOf([]byte(message)).JSON()})
		if err := errors.Join(err, session.Close()); err != nil {
			t.Fatal(err)
		}
		if got := result.Content[0].(*mcp.TextContent).Text; got != message || !slices.Contains(seen.seen, coding+">"+coding) {
			t.Errorf("%+v: got %s over %q", opts, got, seen.seen)
		}
	}
}

// An offer is a transport that sets a configured header.
type offer struct {
	codings string
	next    http.RoundTripper
}

func (o offer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Mcpack-Accept", o.codings)
	return o.next.RoundTrip(r)
}

func TestAUserPicksTheCoding(t *testing.T) {
	url := serve(t, compress.Handler(http.HandlerFunc(echo), 0))
	for codings, want := range map[string]string{"mcpack9, mcpack1m, mcpack1j": "mcpack1m", "none": ""} {
		seen := &tap{}
		client := offer{codings, compress.Transport(seen, 0)}
		wantEcho(t, client, url)
		wantEcho(t, client, url)
		seen.want(t, ">"+want, want+">"+want)
	}
}
