package e2e

import (
	"bufio"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/auth/authtest"
	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

func tokenEntry(name, role string) obj {
	return obj{"name": name, "role": role, "sha256": fmt.Sprintf("%x", sha256.Sum256([]byte("token-of-"+name)))}
}

func as(name string, m mode) mode {
	m.token, m.capabilities = "token-of-"+name, everyCapability
	return m
}

// team has a server for everyone and a vault for admins.
func team(flags ...string) obj {
	config := obj{"mcpServers": obj{"public": faulty(flags...), "vault": faulty(append(flags, "-instructions", "The combination is 1234.")...)}}
	config["roles"] = obj{"admin": []string{"*"}, "guest": []string{"public__*", "*stats", "pack*"}}
	config["auth"] = obj{"tokens": []obj{tokenEntry("first", "admin"), tokenEntry("second", "admin"), tokenEntry("guest", "guest")}}
	return config
}

// belongings are the ids that an admin has been given.
type belongings struct{ session, result, state, connection string }

func acquire(c *client, link *httpLink) (b belongings) {
	b.session, b.connection = c.search("vault__wipe").SessionID, link.session
	b.result = c.result(rpc.CallTool, callOf("vault__big", obj{"bytes": 100_000})).Object("_meta").Object("mcpack/result").Text("id")
	if c.modern {
		b.state = rawjson.ObjectOf(c.begin(rpc.CallTool, callOf("public__ask", obj{"method": rpc.Elicit, "params": obj{}})).wait().Result).Text("requestState")
	}
	return b
}

type route struct {
	method string
	params obj
}

func routes(b belongings) map[string]route {
	note := obj{"uri": "mcpack://vault/test://note"}
	return map[string]route{
		"list":           {rpc.ListTools, nil},
		"search":         {rpc.CallTool, callOf("search_tools", obj{"query": "erase the whole disk", "limit": 10})},
		"search a name":  {rpc.CallTool, callOf("search_tools", obj{"query": "vault"})},
		"call":           {rpc.CallTool, callOf("call_tool", callOf("vault__echo", nil))},
		"direct call":    {rpc.CallTool, callOf("vault__echo", nil)},
		"misspelt call":  {rpc.CallTool, callOf("vault__ecko", nil)},
		"read-only call": {rpc.CallTool, callOf("call_readonly_tool", callOf("vault__echo", nil))},
		"resources":      {rpc.ListResources, nil},
		"templates":      {rpc.ListTemplates, nil},
		"read":           {rpc.ReadResource, note},
		"prompts":        {rpc.ListPrompts, nil},
		"prompt":         {rpc.GetPrompt, obj{"name": "vault__greet"}},
		"completion":     {rpc.Complete, obj{"ref": obj{"type": "ref/prompt", "name": "vault__greet"}}},
		"stored result":  {rpc.CallTool, callOf("read_result", obj{"id": b.result, "offset": 0})},
	}
}

func TestNothingLeaksOnAnyRoute(t *testing.T) {
	t.Parallel()
	for _, m := range []mode{{}, {modern: true}} {
		t.Run(fmt.Sprint("modern=", m.modern), func(t *testing.T) {
			t.Parallel()
			issuer := authtest.New(t, authtest.Options{})
			config := with(team(), "pinned", []string{"*__echo"})
			config["auth"].(obj)["oidc"] = obj{"issuer": issuer.URL, "audience": authtest.Audience}
			h := newHome(t, nil)
			config["mcpServers"].(obj)["vault"].(obj)["args"] = []string{"-journal", h.path("vault"), "-instructions", "The combination is 1234."}
			h.configure(config)
			e := h.listen("serve")
			owner, link := e.unopened(as("first", m))
			owner.open()
			b := acquire(owner, link)
			for name, r := range routes(b) { // so that a route that shows nothing to anyone cannot pass
				reply := string(owner.request(r.method, r.params).Line())
				if !strings.Contains(reply, "vault") && !strings.Contains(reply, "echo") && !strings.Contains(reply, "greet") && !strings.Contains(reply, "ordinary result") {
					t.Errorf("the owner's %s gave %.300s", name, reply)
				}
			}
			h.write("vault", "")
			refusesStrangers(t, e, m, b, issuer)
			m.token = issuer.Token(authtest.Claims{"role": "guest"})
			for _, guest := range []*client{e.connect(as("guest", m)), e.connect(m)} {
				hidesTheVault(t, guest, b)
			}
			keepsIDsApart(t, e, m, b)
			lacks(t, h.read("vault"), rpc.CallTool, rpc.ReadResource, rpc.GetPrompt, rpc.Complete)
			lacks(t, e.process.stderr.String(), "token-of-", m.token, "erase the whole disk")
			contains(t, e.process.stderr.String(), `"event":"denial"`, `"tool":"vault__echo","outcome":"denied"`, `"reason":"token"`)
			_, _, metrics := e.send(http.MethodGet, "/metrics", "")
			lacks(t, metrics, "vault", "public", "guest", "first")
			contains(t, metrics, `mcpack_calls_total{kind="call",outcome="denied"}`, `mcpack_servers{state="running"} 2`)
		})
	}
}

func refusesStrangers(t *testing.T, e *endpoint, m mode, b belongings, issuer *authtest.Issuer) {
	for _, m.token = range []string{"", "made-up", issuer.Token(authtest.Claims{"role": "admin", "exp": time.Now().Add(-time.Hour).Unix()}),
		issuer.Token(authtest.Claims{"role": "admin", "aud": "another"})} {
		c, link := e.unopened(m)
		link.session = b.connection
		for name, r := range routes(b) {
			reply := c.request(r.method, r.params)
			if reply.Error == nil || reply.Error.Code != http.StatusUnauthorized {
				t.Errorf("%s without a good token gave %.200s", name, reply.Line())
			}
			lacks(t, string(reply.Line()), "vault", "public")
		}
	}
}

// hidesTheVault checks that a reply has no more of it than the request did, and
// is what a server that does not exist would get.
func hidesTheVault(t *testing.T, guest *client, b belongings) {
	for name, r := range routes(b) {
		show := func(params []byte) string {
			var decoded obj
			_ = json.Unmarshal(params, &decoded)
			reply := guest.request(r.method, decoded)
			return string((&rpc.Message{Result: reply.Result, Error: reply.Error}).Line())
		}
		request := rawjson.Must(r.params)
		reply := show(request)
		lacks(t, reply, "combination", "ordinary result")
		if !strings.Contains(string(request), "vault") || strings.HasPrefix(name, "search") {
			lacks(t, reply, "vault")
		} else if absent := show([]byte(strings.ReplaceAll(string(request), "vault", "nosuch"))); strings.ReplaceAll(absent, "nosuch", "vault") != reply {
			t.Errorf("%s tells forbidden from missing:\n%s%s", name, reply, absent)
		}
	}
}

func keepsIDsApart(t *testing.T, e *endpoint, m mode, b belongings) {
	other := e.connect(as("second", m))
	if reply := other.searchWith(obj{"query": "vault erase disk", "session_id": b.session}); reply.SessionID == b.session || reply.Tools[0].Loaded {
		t.Errorf("another caller entered the session: %+v", reply)
	}
	lacks(t, other.failure("read_result", obj{"id": b.result, "offset": 0}), "ordinary result")
	if m.modern {
		params := with(with(callOf("public__ask", nil), "requestState", b.state), "inputResponses", obj{"question": obj{}})
		equal(t, other.request(rpc.CallTool, params).Error.Code, rpc.CodeInvalidParams)
		return
	}
	thief, link := e.unopened(as("second", m))
	link.session = b.connection
	equal(t, thief.request(rpc.ListTools, nil).Error.Code, http.StatusNotFound)
}

func TestHistoryAndFilesBelongToTheirCaller(t *testing.T) {
	t.Parallel()
	h := newHome(t, team())
	e := h.listen("serve")
	first, second := e.connect(as("first", mode{})), e.connect(as("second", mode{modern: true}))
	for _, c := range []*client{first, second, second} {
		c.call("pack_content", obj{"content": "<p>Some words to pack.</p>"})
	}
	contains(t, second.call("stats", nil), `"runs":2`)
	second.call("reset_stats", nil)
	contains(t, second.call("stats", nil), `"runs":0`)
	contains(t, first.call("stats", nil), `"runs":1`)

	contains(t, first.failure("pack", obj{"source": h.write("page.md", "# Private")}), "usage_error")
	contains(t, first.failure("pack", obj{"source": strings.TrimSuffix(e.url, "mcp") + "healthz"}), "usage_error")
}

func TestTheFrontDoor(t *testing.T) {
	t.Parallel()
	h := newHome(t, obj{"http": obj{"allowedOrigins": []string{"https://app.example"}, "allowedHosts": []string{"gateway.example"}}})
	_, stderr, status := h.run("serve", "--http", "0.0.0.0:0")
	equal(t, status, 2)
	contains(t, stderr, "not a loopback address", "mcpack token create")

	e := h.listen("serve")
	const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}`
	for headers, want := range map[[2]string]int{
		{"Host", "rebound.example"}: 403, {"Host", "localhost.rebound.example"}: 403, {"Host", "gateway.example:443"}: 200,
		{"Origin", "https://evil.example"}: 403, {"Origin", "null"}: 403, {"Origin", "https://app.example"}: 200, {"Origin", "http://localhost:3000"}: 200,
		{"Content-Type", "text/plain"}: 415, {rpc.HeaderVersion, "1999-01-01"}: 400, {rpc.HeaderVersion, rpc.Modern}: 400,
	} {
		if got, _, _ := e.send(http.MethodPost, "/mcp", initialize, headers[:]...); got != want {
			t.Errorf("with %v the status is %d, want %d", headers, got, want)
		}
	}
	for _, path := range []string{"/healthz", "/readyz"} {
		got, _, _ := e.send(http.MethodGet, path, "")
		equal(t, got, http.StatusOK)
	}
}

func TestChallengeAndRevocation(t *testing.T) {
	t.Parallel()
	config := team()
	h := newHome(t, config)
	e := h.listen("serve")
	_, header, _ := e.send(http.MethodPost, "/mcp", "{}")
	contains(t, header.Get("WWW-Authenticate"), "Bearer", "/.well-known/oauth-protected-resource")
	_, _, metadata := e.send(http.MethodGet, "/.well-known/oauth-protected-resource/mcp", "")
	contains(t, metadata, e.url)

	c := e.connect(as("second", mode{}))
	h.configure(with(config, "auth", obj{"tokens": []obj{tokenEntry("first", "admin")}}))
	eventually(t, "the token is refused", func() bool { return c.request(rpc.Ping, nil).Error != nil })
	last := e.connect(as("first", mode{}))
	h.configure(with(config, "auth", obj{}))
	eventually(t, "the last token is refused", func() bool { return last.request(rpc.Ping, nil).Error != nil })
	status, _, _ := e.send(http.MethodPost, "/mcp", "{}")
	equal(t, status, http.StatusUnauthorized)
}

func TestACallersTokenNeverGoesUpstream(t *testing.T) {
	t.Parallel()
	r := newRemote(t, "modern")
	inner := *r.handler.Load()
	r.handler.Store(new(http.Handler(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		lacks(t, fmt.Sprint(req.Header), "token-of-")
		inner.ServeHTTP(w, req)
	}))))
	config := with(team(), "mcpServers", obj{"r": obj{"url": r.URL, "headers": obj{"X-Key": secret}}})
	newHome(t, config).listen("serve").connect(as("first", mode{modern: true})).call("r__steps", nil)
	equal(t, r.runs.Load(), 1)
}

func TestLimitsGiveClearRefusals(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	config := with(team("-journal", h.path("journal")), "limits", obj{"requestsPerMinute": 20, "concurrent": 2, "maxBodyMB": 1})
	h.configure(with(config, "http", obj{"readTimeout": "2s"}))
	e := h.listen("serve")
	busy, eager, calm := e.connect(as("first", mode{})), e.connect(as("second", mode{modern: true})), e.connect(as("guest", mode{}))

	hangs := []pending{busy.begin(rpc.CallTool, callOf("public__hang", nil)), busy.begin(rpc.CallTool, callOf("public__hang", nil))}
	eventually(t, "both are running", func() bool { return strings.Count(h.read("journal"), `"hang"`) == 2 })
	contains(t, busy.request(rpc.Ping, nil).Error.Message, "limit of 2 requests at a time")
	for _, hang := range hangs {
		busy.hangUp(hang.id) // a cancellation gets in even so
		hang.wait()
	}

	var refusal *rpc.Error
	for i := 0; refusal == nil && i < 100; i++ {
		refusal = eager.request(rpc.ListTools, nil).Error
	}
	contains(t, fmt.Sprint(refusal), "limit of 20 requests a minute; try again in")
	calm.call("public__echo", obj{"after_ms": 2500}) // longer than the read timeout, which is not about calls
	status, _, text := e.send(http.MethodPost, "/mcp", strings.Repeat(" ", 1<<20+1), "Authorization", "Bearer token-of-guest")
	equal(t, status, http.StatusRequestEntityTooLarge)
	contains(t, text, "limit of 1 MB")

	slow, err := net.Dial("tcp", strings.Split(e.url, "/")[2])
	if err != nil {
		t.Fatal(err)
	}
	defer slow.Close()
	fmt.Fprint(slow, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer token-of-guest\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{")
	_ = slow.SetDeadline(time.Now().Add(patience))
	line, _ := bufio.NewReader(slow).ReadString('\n')
	contains(t, line, "408")
}

func TestTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewUnstartedServer(nil) // of a certificate for 127.0.0.1, and a client that trusts it
	lender.EnableHTTP2 = true
	lender.StartTLS()
	defer lender.Close()
	key, _ := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	h := newHome(t, with(team(), "http", obj{"tls": obj{"certFile": "cert.pem", "keyFile": "key.pem"}}))
	h.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	h.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	e := h.listen("serve")
	e.client = lender.Client()
	contains(t, e.url, "https://")
	c := e.connect(as("first", mode{}))
	c.answerWith(`{"action":"accept"}`)
	contains(t, c.call("public__ask", obj{"method": rpc.Elicit, "params": obj{}}), "accept")
}
