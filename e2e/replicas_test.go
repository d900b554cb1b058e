//go:build integration && linux

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store/redis/redistest"
)

// nginxConfig is the one in docs/team.md, with its files in a scratch folder.
const nginxConfig = `daemon off; master_process off; pid nginx.pid; error_log stderr error;
events { worker_connections 4096; }
http {
  access_log off; client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  upstream mcpack { server %s; server %s; keepalive 64; }
  server {
    listen %s backlog=1024;
    location / {
      proxy_pass http://mcpack;
      proxy_http_version 1.1;
      proxy_set_header Connection "";
      proxy_set_header Host $host;
      proxy_buffering off;
      client_max_body_size 64m;
    }
  }
}`

func (e *endpoint) address() string { return strings.Split(e.url, "/")[2] }

func replica(t *testing.T, config obj, args ...string) *endpoint {
	return newHome(t, config).listen(append([]string{"serve"}, args...)...)
}

// A member is a caller with a session and a stored result.
type member struct {
	*client
	session, result string
}

func (m *member) settle() {
	m.session = m.search("erase the disk").SessionID
	m.result = m.client.result(rpc.CallTool, callOf("a__big", obj{"bytes": 8000})).Object("_meta").Object("mcpack/result").Text("id")
}

// visit returns what is wrong with a search, a read and a call, or "".
func (m *member) visit() string {
	for want, params := range map[string]obj{
		`\"loaded\":true`: callOf("search_tools", obj{"query": "erase the disk", "session_id": m.session}),
		"ordinary result": callOf("read_result", obj{"id": m.result, "offset": 0}),
		m.token:           callOf("a__echo", obj{"from": m.token}),
	} {
		if reply := string(m.request(rpc.CallTool, params).Line()); !strings.Contains(reply, want) {
			return fmt.Sprintf("%s: %.300s", params["name"], reply)
		}
	}
	return ""
}

func everyMember(members []*member, do func(*member)) {
	var all sync.WaitGroup
	for _, m := range members {
		all.Go(func() { do(m) })
	}
	all.Wait()
}

func TestTwoReplicasBehindNginx(t *testing.T) {
	const callers, maxVisits = 200, 500
	var tokens []obj
	for i := range callers {
		tokens = append(tokens, tokenEntry(fmt.Sprint(i), ""))
	}
	config := with(with(with(servers(nil, "a"), "store", redistest.Start(t).URL), "auth", obj{"tokens": tokens}), "results", obj{"maxTokens": 500})
	first, second := replica(t, config), replica(t, config)
	h, address := newHome(t, nil), freeAddress(t)
	h.command(installed(t, "nginx"), "-p", h.dir, "-e", "stderr", "-c", h.write("nginx.conf", fmt.Sprintf(nginxConfig, first.address(), second.address(), address))).start(t)
	awaitListening(t, address)
	front := newEndpoint(t, "http://"+address+"/mcp")
	var members []*member
	for i := range callers {
		m := &member{client: front.connect(as(fmt.Sprint(i), mode{modern: true}))}
		m.settle()
		members = append(members, m)
	}

	var visits atomic.Int64
	var stop atomic.Bool
	var load sync.WaitGroup
	load.Go(func() {
		everyMember(members, func(m *member) {
			for i, end := 0, time.Now().Add(patience); i < maxVisits && time.Now().Before(end) && !stop.Load(); i++ {
				if fault := m.visit(); fault != "" {
					t.Errorf("a request failed: %s", fault)
					return
				}
				visits.Add(1)
			}
		})
	})
	awaitVisits := func() {
		goal := visits.Load() + 3*callers
		eventually(t, "callers are served", func() bool { return visits.Load() > goal || t.Failed() })
	}
	awaitVisits()
	_ = first.process.Process.Signal(syscall.SIGTERM)
	equal(t, first.process.exitsWithin(patience), true)
	awaitVisits()
	stop.Store(true)
	load.Wait()
	t.Logf("%d requests of %d callers, across a drain", 3*visits.Load(), callers)
	contains(t, first.process.stderr.String(), `"tool":"a__echo"`)

	// All that is made now is made by the replica that is then killed.
	everyMember(members, (*member).settle)
	replica(t, config, "--http", first.address())
	_ = second.process.Process.Kill()
	<-second.process.exited
	eventually(t, "nginx uses the first again", func() bool { return members[0].visit() == "" })
	everyMember(members, func(m *member) { equal(t, m.visit(), "") })
}

func TestReplicasShareLimitsAndRounds(t *testing.T) {
	config := with(with(team("-modern"), "store", redistest.Start(t).URL), "confirm", []string{"*__wipe"})
	config["limits"] = obj{"requestsPerMinute": 10}
	m := as("first", mode{modern: true})
	one, two := replica(t, config).connect(m), replica(t, config).connect(m)
	state := rawjson.ObjectOf(one.begin(rpc.CallTool, callOf("public__wipe", nil)).wait().Result).Text("requestState")
	answered := with(with(callOf("public__wipe", nil), "requestState", state), "inputResponses", obj{"confirm": obj{"action": "accept"}})
	contains(t, string(two.begin(rpc.CallTool, answered).wait().Result), `\"name\":\"wipe\"`)
	equal(t, one.begin(rpc.CallTool, answered).wait().Error.Code, rpc.CodeInvalidParams)

	for i := 0; i < 100 && one.request(rpc.ListTools, nil).Error == nil; i++ {
	}
	// By itself the second would have eight left. One may have come back meanwhile.
	two.request(rpc.ListTools, nil)
	contains(t, fmt.Sprint(two.request(rpc.ListTools, nil).Error), "over the limit")
}

func TestRacingYesesRunOneCallEach(t *testing.T) {
	const pairs = 1000
	journal := filepath.Join(t.TempDir(), "journal")
	config := with(with(team("-modern", "-journal", journal), "store", redistest.Start(t).URL+"?read_timeout=10s"), "confirm", []string{"*__wipe"})
	m := as("first", mode{modern: true})
	one, two := replica(t, config).connect(m), replica(t, config).connect(m)
	for range pairs {
		state := rawjson.ObjectOf(one.begin(rpc.CallTool, callOf("public__wipe", nil)).wait().Result).Text("requestState")
		answered := func() obj {
			return with(with(callOf("public__wipe", nil), "requestState", state), "inputResponses", obj{"confirm": obj{"action": "accept"}})
		}
		first, second := one.begin(rpc.CallTool, answered()), two.begin(rpc.CallTool, answered())
		equal(t, first.wait().Error == nil, second.wait().Error != nil)
	}
	seen, _ := os.ReadFile(journal)
	equal(t, strings.Count(string(seen), `"name":"wipe"`), pairs)
}

func TestReplicasShareWhatIsTrusted(t *testing.T) {
	tools := filepath.Join(t.TempDir(), "tools.json")
	config := with(servers([]string{"-tools", tools}, "a"), "store", redistest.Start(t).URL)
	list := func(more string) *client {
		_ = os.WriteFile(tools, []byte(`[{"name":"novel","inputSchema":{"type":"object"}`+more+`}]`), 0o600)
		c := replica(t, config).connect(mode{})
		c.search("novel")
		return c
	}
	list("")
	c := list(`,"annotations":{"readOnlyHint":true}`)
	contains(t, c.failure("call_readonly_tool", callOf("a__novel", nil)), "not marked read-only")
	stdout, _, _ := newHome(t, config).run("approve", "a__novel")
	contains(t, stdout, "approved")
	contains(t, string(c.search("a__novel").Tools[0].Schema), "readOnlyHint")
}

func TestRedisGoesAwayAndComesBack(t *testing.T) {
	redis := redistest.Start(t)
	e := replica(t, with(servers(nil, "a"), "store", redis.URL))
	c := e.connect(mode{})
	loaded := func() bool { return c.search("erase the disk").Tools[0].Loaded }
	for _, outage := range []struct{ begin, end func() }{{redis.Stop, redis.Restart}, {redis.Freeze, redis.Thaw}} {
		eventually(t, "sessions work", loaded)
		outage.begin()
		loaded()
		equal(t, loaded(), false)
		if size := len(c.call("a__big", obj{"bytes": 100_000})); size < 90_000 {
			t.Errorf("a result that could not be stored came as %d bytes", size)
		}
		status, _, _ := e.send(http.MethodGet, "/readyz", "")
		equal(t, status, http.StatusOK)
		outage.end()
	}
	eventually(t, "sessions work", loaded)
}
