package discovery

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
)

// catalogOf takes tools as "server name description".
func catalogOf(lines ...string) *Catalog {
	c, tools := &Catalog{}, []*catalog.Tool{}
	for _, line := range lines {
		parts := strings.SplitN(line, " ", 3)
		t, _ := catalog.Parse(fmt.Appendf(nil, `{"name":%q,"description":%q,"inputSchema":{"type":"object"}}`, parts[1], parts[2]))
		if t.Server, t.Name = parts[0], parts[0]+"__"+t.Name; len(c.Servers) == 0 || c.Servers[len(c.Servers)-1].Name != t.Server {
			c.Servers = append(c.Servers, Server{Name: t.Server, Prefix: t.Server + "__", Known: true})
		}
		tools = append(tools, t)
	}
	c.Tools = catalog.New(tools)
	return c
}

func shop(description string) *Catalog {
	return catalogOf("shop create_refund "+description, "shop list_orders List orders, with any refund.", "shop refund_report Refund totals by refund reason.")
}

// shape is a reply in short: a schema is "name", a signature "name*", and a mention "(name)".
func shape(r *Reply) string {
	var parts []string
	for _, t := range r.Tools {
		parts = append(parts, t.Name+map[bool]string{true: "*"}[t.Loaded])
	}
	for _, m := range r.More {
		parts = append(parts, "("+m.Name+")")
	}
	return strings.ReplaceAll(strings.Join(parts, " "), "shop__", "")
}

func TestASchemaIsSentOnceASession(t *testing.T) {
	e, c := New(Config{}), shop("Give money back.")
	caller := Caller{Legacy: true, Connection: NewConnection()}
	const sent, loaded = "create_refund (refund_report)", "create_refund* (refund_report)"
	for i, step := range []struct {
		catalog *Catalog
		query   Query
		want    string
	}{
		{c, Query{Text: "create a refund"}, sent},
		{c, Query{Text: "create a refund"}, loaded},
		{c, Query{Text: "create a refund", Refresh: true}, sent},
		{c, Query{Text: "create_refund"}, sent},
		{c, Query{Text: "create a refund", SessionID: "sess_unknown"}, sent},
		{shop("Give money back."), Query{Text: "create a refund"}, loaded},
		{shop("Give all money back."), Query{Text: "create a refund"}, sent},
	} {
		step.query.Limit = 2
		if got := shape(e.View(step.catalog, caller).Search(t.Context(), step.query)); got != step.want {
			t.Errorf("step %d: got %s, want %s", i, got, step.want)
		}
	}
}

func TestFindingASession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, c := New(Config{SessionTTL: time.Hour}), shop("Give money back.")
		find := func(owner, meta, id string) string {
			return e.View(c, Caller{Owner: owner, Meta: rawjson.ObjectOf([]byte(meta))}).Search(t.Context(), Query{Text: "refund", SessionID: id}).SessionID
		}
		const thread = `{"threadId":"t","windowId":"0"}`
		first := find("a", thread, "")
		time.Sleep(50 * time.Minute)
		for name, same := range map[string]bool{
			"by thread":                    find("a", thread, "") == first,
			"by id, which wins":            find("a", `{"threadId":"other"}`, first) == first,
			"not after compaction":         find("a", `{"threadId":"t","windowId":"1"}`, "") != first,
			"not by another caller's id":   find("b", "", first) != first,
			"not by another caller's meta": find("b", thread, "") != first,
			"not without either":           find("a", "", "") != first,
		} {
			if !same {
				t.Errorf("want it found %s", name)
			}
		}
		if time.Sleep(50 * time.Minute); find("a", "", first) != first {
			t.Error("use did not keep it alive")
		}
		if time.Sleep(61 * time.Minute); find("a", "", first) == first || find("a", thread, "") == first {
			t.Error("it did not expire")
		}
	})
}

func TestFullDetailAndLimits(t *testing.T) {
	v := New(Config{FullDetail: true, MaxResults: 2}).View(shop("Give money back."), Caller{Legacy: true, Connection: NewConnection()})
	for _, want := range []string{"create_refund refund_report", "create_refund* refund_report*"} {
		if got := shape(v.Search(t.Context(), Query{Text: "create_refund", Limit: 50})); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCloseHitsShareABudget(t *testing.T) {
	long := "Send mail. " + strings.Repeat("word ", schemaBudget/9)
	reply := New(Config{}).View(catalogOf("a send "+long, "b send "+long), Caller{}).Search(t.Context(), Query{Text: "send mail"})
	if shape(reply) != "a__send (b__send)" || reply.More[0].Summary != "Send mail." || reply.Showing != 1 {
		t.Errorf("got %s", shape(reply))
	}
}

func TestALongSchemaIsNotSentOnChance(t *testing.T) {
	long := "Send mail. " + strings.Repeat("word ", longSchema/5)
	v := New(Config{}).View(catalogOf("a send "+long, "b send "+long), Caller{Legacy: true, Connection: NewConnection()})
	for _, step := range []struct {
		query Query
		want  string
	}{
		{Query{Text: "send mail"}, `"loaded":false,"signature":"a__send()","summary":"Send mail."}],"more":[{"name":"b__send"`},
		{Query{Text: "send mail", Server: "b"}, `"schema":{"name":"b__send"`},
		{Query{Text: "a__send"}, `"schema":{"name":"a__send"`},
		{Query{Text: "send mail"}, `"name":"a__send","loaded":true`},
	} {
		if got := v.Search(t.Context(), step.query).Text(); !strings.Contains(got, step.want) {
			t.Errorf("%+v gave %.300s", step.query, got)
		}
	}
}

func TestWeakMatchesAreOnlyMentioned(t *testing.T) {
	for _, full := range []bool{false, true} {
		r := New(Config{FullDetail: full}).View(office(), Caller{}).Search(t.Context(), Query{Text: "create a Jira issue"})
		if len(r.Tools) > 0 || !strings.HasSuffix(r.More[0].Name, "create_issue") || !strings.HasPrefix(r.Hint, "No tool fits") {
			t.Errorf("got %s", r.Text())
		}
	}
}

func TestAVagueQueryGetsMoreSchemasThanAPreciseOne(t *testing.T) {
	v := New(Config{}).View(shop("Give money back."), Caller{})
	for query, want := range map[string]int{"create refund": 1, "a refund is due": 2} {
		if reply := v.Search(t.Context(), Query{Text: query, Limit: 2}); reply.Showing != want {
			t.Errorf("%s gave %s", query, shape(reply))
		}
	}
}

func TestForbiddenToolsLeaveNoTrace(t *testing.T) {
	roles, _ := policy.NewRoles(map[string][]string{"shopper": {"shop__*"}, "reader": {"@readonly"}})
	shopOnly := []string{"shop list_orders List orders.", "shop list_refunds List refunds."}
	full := catalogOf(append(shopOnly, "vault order_gold Order gold, order silver.", "vault orderly_exit Refunds.")...)
	full.Servers[1].Trouble = "is down"
	full.Servers = append(full.Servers, Server{Name: "late", Prefix: "late__", Trouble: "is starting"})
	see := func(c *Catalog, role, query string) string {
		v := New(Config{Roles: roles}).View(c, Caller{Role: role})
		reply := v.Search(t.Context(), Query{Text: query})
		_, refusal := v.Resolve(Call{Name: query})
		reply.SessionID = ""
		return reply.Text() + refusal.Message + string(rawjson.Array(v.List()))
	}
	for _, query := range []string{"order refunds", "gold", "order_gold", "vault__order_gold", "vault__order_golt"} {
		if with, without := see(full, "shopper", query), see(catalogOf(shopOnly...), "shopper", query); with != without {
			t.Errorf("%s:\n%s\n%s", query, with, without)
		}
	}
	if got := see(full, "reader", "x"); !strings.Contains(got, "has not listed its tools") || strings.Contains(got, "late ") {
		t.Errorf("a server that may be permitted shows as: %s", got)
	}
}

func TestTheListStaysSmall(t *testing.T) {
	var lines []string
	for i := range 500 {
		lines = append(lines, fmt.Sprintf("a-long-server-name-%d tool Does things.", i))
	}
	if list := rawjson.Array(New(Config{}).View(catalogOf(lines...), Caller{}).List()); len(list) > 1800 || !strings.Contains(string(list), "and 480 more") {
		t.Errorf("the list has %d characters: %s", len(list), list)
	}
}

func TestParseQuery(t *testing.T) {
	for arguments, want := range map[string]Query{
		`{"query":" a ","limit":"3","refresh":"true"}`: {Text: "a", Limit: 3, Refresh: true},
		`{"query":["a","b"],"limit":2.9}`:              {Text: "a b", Limit: 2},
		`{"query":404,"limit":-1,"session_id":null}`:   {Text: "404"},
		`{"server":"s","offset":"20","query":""}`:      {Server: "s", Offset: 20},
		`{"query":"a","server":null,"offset":null}`:    {Text: "a"},
		`{"query":"a","limit":0.2}`:                    {Text: "a", Limit: 1},
		`{"query":"a","limit":"many"}`:                 {Text: "a"},
		`{"query":"a","limit":"NaN"}`:                  {Text: "a"},
		`{"query":"a","limit":1e999}`:                  {Text: "a", Limit: 1 << 20},
		`{"query":"` + strings.Repeat("é", 1e6) + `"}`: {Text: strings.Repeat("é", maxQueryChars-1) + "…"},
	} {
		if got, err := ParseQuery(json.RawMessage(arguments)); err != nil || got != want {
			t.Errorf("%.60s gave %.60v, %v", arguments, fmt.Sprint(got), err)
		}
	}
	for _, arguments := range []string{``, `{}`, `{"query":"  "}`, `{"query":{}}`, `{"query":null}`, `{"server":"s","offset":-1}`, `{"query":"a","server":["s"]}`} {
		if _, err := ParseQuery(json.RawMessage(arguments)); err == nil {
			t.Errorf("%s is taken as a query", arguments)
		}
	}
}
