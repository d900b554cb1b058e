package mcpack_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack"
)

var impl = &mcp.Implementation{Name: "test", Version: "1"}

type client struct {
	t *testing.T
	*mcp.ClientSession
}

func dial(t *testing.T, transport mcp.Transport, version string) client {
	t.Helper()
	accept := func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "accept"}, nil
	}
	session, err := mcp.NewClient(impl, &mcp.ClientOptions{ElicitationHandler: accept}).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return client{t, session}
}

func connect(t *testing.T, server *mcp.Server, version string) client {
	t.Helper()
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), serverEnd, nil); err != nil {
		t.Fatal(err)
	}
	return dial(t, clientEnd, version)
}

func eachVersion(t *testing.T, test func(t *testing.T, version string)) {
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) { test(t, version) })
	}
}

// call returns a result's text, after "error: " if it is a tool error.
func (c client) call(name, arguments string) string {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	if err != nil {
		c.t.Fatal(err)
	}
	text := map[bool]string{true: "error: "}[result.IsError]
	for _, block := range result.Content {
		text += block.(*mcp.TextContent).Text
	}
	return text
}

func (c client) want(name, arguments string, parts ...string) {
	c.t.Helper()
	got := c.call(name, arguments)
	for _, part := range parts {
		if !strings.Contains(got, part) {
			c.t.Errorf("%s %s gave %s\nwant it to hold %s", name, arguments, got, part)
		}
	}
}

func (c client) wantList(want string) {
	c.t.Helper()
	list, err := c.ListTools(c.t.Context(), nil)
	if err != nil {
		c.t.Fatal(err)
	}
	var names []string
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	if got := strings.Join(names, " "); got != want || list.CacheScope != "private" {
		c.t.Errorf("listed %q (%s), want %q", got, list.CacheScope, want)
	}
}

func addEcho(server *mcp.Server, name, description string) {
	server.AddTool(&mcp.Tool{Name: name, Description: description, InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: req.Params.Name + string(req.Params.Arguments)}}}, nil
		})
}

func TestWrapFollowsTheServersTools(t *testing.T) {
	eachVersion(t, func(t *testing.T, version string) {
		server := mcp.NewServer(impl, &mcp.ServerOptions{PageSize: 1, Instructions: "Be kind."})
		if _, err := mcpack.Wrap(server, &mcpack.Options{Pinned: []string{"files.*"}}); err != nil {
			t.Fatal(err)
		}
		c := connect(t, server, version)
		if hello := c.InitializeResult(); hello.Capabilities.Tools == nil || !strings.Contains(hello.Instructions, "search_tools") || !strings.HasSuffix(hello.Instructions, "Be kind.") {
			t.Errorf("the handshake gave %+v", hello)
		}
		addEcho(server, "files.read", "Read a file.")
		addEcho(server, "send_mail", "Send a letter.")
		addEcho(server, "call_tool", "A namesake.")
		c.wantList("search_tools call_tool call_readonly_tool files_read")
		c.want("search_tools", `{"query":"send a letter"}`, `{"tools":[{"name":"send_mail","loaded":false,"schema":{`, `"total_available":3,"showing":1`)
		c.want("call_tool", `{"name":"send_mail","arguments":{"n":9007199254740993}}`, `send_mail{"n":9007199254740993}`)
		c.want("files_read", `{}`, "files.read{}")
		c.want("upstream__call_tool", `{}`, "call_tool{}")

		server.RemoveTools("send_mail")
		c.want("search_tools", `{"query":"send a letter"}`, `"tools":[]`, `"hint":`)
		c.want("send_mail", `{}`, "error: Unknown tool: send_mail")
		c.want("search_tools", `{}`, `error: search_tools needs a "query"`)
	})
}

func TestCallsOfSeveralRoundsPassThrough(t *testing.T) {
	eachVersion(t, func(t *testing.T, version string) {
		ask := mcpack.NewTool(&mcp.Tool{Name: "ask"}, func(_ context.Context, call *mcpack.Call) (any, error) {
			if answer, ok := call.Request.Params.InputResponses["q"].(*mcp.ElicitResult); ok {
				return answer.Action, nil
			}
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"q": &mcp.ElicitParams{Message: "Sure?"}}}, nil
		})
		server, handle, _ := mcpack.NewServer(impl, []mcpack.Tool{ask}, nil)
		connect(t, server, version).want("call_tool", `{"name":"ask"}`, "accept")
		if calls := handle.Analytics().Calls; calls != 1 {
			t.Errorf("%d calls were counted", calls)
		}
	})
}

type order struct {
	ID   int64  `json:"id" jsonschema:"The order's number."`
	Note string `json:"note,omitempty"`
}

func returning(name string, value any, err error) mcpack.Tool {
	return mcpack.NewTool(&mcp.Tool{Name: name}, func(context.Context, *mcpack.Call) (any, error) { return value, err })
}

func TestBuiltTools(t *testing.T) {
	eachVersion(t, func(t *testing.T, version string) {
		var log strings.Builder
		server, _, err := mcpack.NewServer(impl, []mcpack.Tool{
			mcpack.NewTypedTool(&mcp.Tool{Name: "typed"}, func(_ context.Context, _ *mcpack.Call, in *order) (*order, error) { return in, nil }),
			mcpack.NewTool(&mcp.Tool{Name: "who"}, func(_ context.Context, call *mcpack.Call) (any, error) {
				return call.Tool + " " + call.Role + " " + call.SessionID, nil
			}),
			mcpack.NewTool(&mcp.Tool{Name: "panics"}, func(context.Context, *mcpack.Call) (any, error) { panic("the password is swordfish") }),
			returning("list", []string{"<a>"}, nil), returning("nothing", nil, nil), returning("fails", nil, errors.New("out of stock")), returning("channel", make(chan int), nil),
		}, &mcpack.Options{Roles: map[string][]string{"all": {"*"}}, DefaultRole: "all", Logger: slog.New(slog.NewTextHandler(&log, nil))})
		if err != nil {
			t.Fatal(err)
		}
		c := connect(t, server, version)
		c.want("typed", `{"id":9007199254740993}`, `{"id":9007199254740993}`)
		c.want("typed", `{"id":"x"}`, "error: Invalid arguments", "The order's number.")
		c.want("call_tool", `{"name":"typed"}`, "error: typed lacks required arguments: id", `"inputSchema"`)
		c.want("list", `{}`, `["<a>"]`)
		c.want("channel", `{}`, "error: the tool's result cannot be sent as JSON")
		for name, want := range map[string]string{"nothing": "", "fails": "error: out of stock", "panics": "error: The tool panics failed with a panic. The server's log has the details."} {
			if got := c.call(name, `{}`); got != want {
				t.Errorf("%s gave %q, want %q", name, got, want)
			}
		}
		if !strings.Contains(log.String(), "swordfish") {
			t.Error("the panic was not logged")
		}
		var reply struct {
			SessionID string `json:"session_id"`
		}
		_ = json.Unmarshal([]byte(c.call("search_tools", `{"query":"who"}`)), &reply)
		c.want("call_tool", `{"name":"who","session_id":"`+reply.SessionID+`"}`, "who all "+reply.SessionID)
		if version < "2026" {
			c.want("who", `{}`, reply.SessionID)
		}
	})
}

func TestMistakesAreErrors(t *testing.T) {
	fine := returning("a", nil, nil)
	build := func(opts *mcpack.Options, tools ...mcpack.Tool) error {
		_, _, err := mcpack.NewServer(impl, tools, opts)
		return err
	}
	_, noServer := mcpack.Wrap(nil, nil)
	for want, err := range map[string]error{
		"the server is nil":   noServer,
		"two tools are named": build(nil, fine, fine),
		"tool 0 is empty":     build(nil, mcpack.Tool{}),
		"and a handler":       build(nil, mcpack.NewTool(&mcp.Tool{Name: "a"}, nil)),
		`type "object"`:       build(nil, mcpack.NewTypedTool(&mcp.Tool{Name: "a"}, func(context.Context, *mcpack.Call, int) (int, error) { return 0, nil })),
		"in a cycle":          build(&mcpack.Options{Roles: map[string][]string{"a": {"a"}}}),
		"is not defined":      build(&mcpack.Options{DefaultRole: "a"}),
		"use ExposeLazy":      build(&mcpack.Options{Expose: "some"}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func TestRolesFromTokensAndTheirAnalytics(t *testing.T) {
	server := mcp.NewServer(impl, nil)
	for _, name := range []string{"get_order", "delete_order", "get_unused"} {
		addEcho(server, name, "")
	}
	handle, _ := mcpack.Wrap(server, &mcpack.Options{
		Expose: mcpack.ExposeAll, Roles: map[string][]string{"reader": {"get_*"}, "admin": {"reader", "delete_*"}},
		ResolveRole: func(_ context.Context, req mcp.Request) string { return req.GetExtra().TokenInfo.UserID },
	})
	verify := func(_ context.Context, token string, _ *http.Request) (*auth.TokenInfo, error) {
		return &auth.TokenInfo{UserID: token}, nil
	}
	site := httptest.NewServer(auth.RequireBearerToken(verify, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true})(
		mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})))
	t.Cleanup(site.Close)
	as := func(role string) client {
		return dial(t, &mcp.StreamableClientTransport{Endpoint: site.URL, HTTPClient: &http.Client{Transport: bearer(role)}}, "")
	}
	reader, admin := as("reader"), as("admin")
	reader.wantList("get_order get_unused")
	as("stranger").wantList("")
	reader.want("delete_order", `{}`, "error: Unknown tool: delete_order")
	reader.want("get_order", `{}`, "get_order{}")
	reader.want("search_tools", `{"query":"delete"}`, `"tools":[]`)
	admin.want("delete_order", `{}`, "delete_order{}")

	a := handle.Analytics()
	r := a.ByRole["reader"]
	got := []any{a.Calls, a.NeverUsed, len(a.ByRole), r.Calls, r.Denials, r.Misses, r.MissedQueries, a.ByRole["admin"].NeverUsed, handle.Stats().Tools, handle.Stats().Sessions}
	want := []any{int64(2), []string{"get_unused"}, 2, int64(1), int64(1), int64(1), map[string]int64{"delete": 1}, []string{"get_order", "get_unused"}, 3, 1}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

// topics embeds a text by which of two topics it names.
type topics struct{}

func (topics) EmbedQuery(_ context.Context, text string) ([]float32, error) {
	vector := make([]float32, 64)
	if strings.Contains(text, "blame") || strings.Contains(text, "culprit") {
		vector[0] = 1
	} else {
		vector[1+len(text)%63] = 1
	}
	return vector, nil
}

func (e topics) EmbedDocuments(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	for _, text := range texts {
		vector, _ := e.EmbedQuery(ctx, text)
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

func TestAnEmbedderFindsByMeaning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, handle, _ := mcpack.NewServer(impl, []mcpack.Tool{returning("blame", nil, nil), returning("stash", nil, nil)}, &mcpack.Options{Embedder: topics{}, Expose: mcpack.ExposeSearch})
		defer handle.Close()
		c := connect(t, server, "")
		c.wantList("search_tools")
		synctest.Wait()
		c.want("search_tools", `{"query":"the culprit"}`, `{"tools":[{"name":"blame"`)
	})
}

func TestTheLibraryLinksNoHeavyCode(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, heavy := range []string{"sqlite", "redis", "x/net/html", "pdfium", "base/tokens", "internal/search/encoder", "cobra", "prometheus"} {
		if strings.Contains(string(out), heavy) {
			t.Errorf("the root package depends on %s", heavy)
		}
	}
}
