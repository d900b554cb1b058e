package results_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/results"
)

var passageOffset = regexp.MustCompile(`\[offset (\d+)\]`)

func TestQuery(t *testing.T) {
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			f := newFixture(t, 2000)
			f.shrink(textResult(s.make(1000)))
			v := f.read(`"query":%q`, s.query)
			contains(t, v.data(), s.answer)
			offset, _ := strconv.Atoi(passageOffset.FindStringSubmatch(v.data())[1])
			contains(t, f.read(`"offset":%d`, offset).data()[:1500], strings.ReplaceAll(s.answer, "&", "&amp;"))
		})
	}
}

func TestQueryOfAHugeResult(t *testing.T) {
	// There are more rows than the ranker is given, and no word is spelled as in the query.
	f := newFixture(t, 2000)
	f.shrink(textResult(sampleJSON(12300)))
	contains(t, f.read(`"query":"evicting"`).data(), `"job-8200"`)
}

func TestQueryOfAPage(t *testing.T) {
	f := newFixture(t, 2000)
	contains(t, f.shrink(textResult(sampleHTML(1000))).note(), `.md"`)
	contains(t, f.read(`"query":"77431"`).data(), `var build=`)
	f.id += ".md"
	contains(t, f.read(`"query":"flywheel"`).data(), "## Part 666")
}

func TestQueryPagesThroughEveryMatch(t *testing.T) {
	f := newFixture(t, 400)
	f.shrink(textResult(sampleJSON(60)))
	all := strings.Join(f.pages(`"query":"passed",`), "")
	if got := strings.Count(all, `"status":"passed"`); got != 59 {
		t.Errorf("got %d of 59 matches", got)
	}
	contains(t, f.read(`"query":"zeppelin"`).note(), "No passage matches")
	contains(t, f.read(`"query":"passed","offset":4000`).note(), "leave query out")
}

func TestJQ(t *testing.T) {
	f := newFixture(t, 2000)
	f.shrink(textResult(sampleJSON(1000)))
	for filter, want := range map[string]string{
		`.run, .run+2, .jobs[1].cost`:                 "9007199254740993\n9007199254740995\n1.10",
		`.jobs[] | select(.status!="passed") | .name`: `"job-666"`,
		`empty`: "",
	} {
		if v := f.read(`"jq":%q`, filter); v.IsError || v.data() != want {
			t.Errorf("%s: got %s", filter, v.raw)
		}
	}
	want := repeat(1000, "\n", func(i int) string { return fmt.Sprintf(`"job-%d"`, i) })
	if pages := f.pages(`"jq":".jobs[].name",`); len(pages) < 2 || strings.Join(pages, "") != want {
		t.Errorf("got %d pages that do not add up", len(pages))
	}
	contains(t, f.read(`"jq":".jobs[600:700]","query":"evicted"`).data(), "[66]", "job-666")

	f.shrink(textResult(sampleTable(1000)))
	contains(t, f.read(`"jq":".[]|select(.region==\"antarctica\").order"`).data(), `"666"`)
}

func TestArgumentForms(t *testing.T) {
	f := newFixture(t, 300)
	f.shrink(textResult(sampleJSON(1000)))
	want := f.read(`"offset":100`).data()
	for _, args := range []string{
		`{"id":"ID","offset":"100"}`,
		`{"id":" ID ","offset":1e2,"query":"","jq":null}`,
		`"{\"id\":\"ID\",\"offset\":100.0}"`,
	} {
		if v := f.readRaw(strings.ReplaceAll(args, "ID", f.id)); v.IsError || v.data() != want {
			t.Errorf("%s: got %s", args, v.raw)
		}
	}
	contains(t, f.read(`"query":666`).data(), "job-666")
	contains(t, f.readRaw(`{"id":"`+f.id+`"}`).data(), `{"run":`)
}

func TestBadArguments(t *testing.T) {
	f := newFixture(t, 300)
	f.shrink(textResult(sampleLog(1000)))
	for args, want := range map[string]string{
		``:                                  `needs "id"`,
		`[1]`:                               `needs "id"`,
		`"{"`:                               `needs "id"`,
		`{"id":"ID","offset":-1}`:           "whole number",
		`{"id":"ID","offset":1.5}`:          "whole number",
		`{"id":"ID","offset":"NaN"}`:        "whole number",
		`{"id":"ID","offset":1e30}`:         "past the end",
		`{"id":"ID","query":["a"]}`:         `"query" must be a string`,
		`{"id":"ID","jq":"."}`:              "not JSON: use query or offset",
		`{"id":"ID","filter":".a","jq":""}`: `no argument "filter": use "query" to search, "jq" to filter JSON, or "offset"`,
		`{"id":"ID.md"}`:                    "run the tool again",
		`{"id":"res_../../etc/passwd*"}`:    "run the tool again",
	} {
		if v := f.readRaw(strings.ReplaceAll(args, "ID", f.id)); !v.IsError || !strings.Contains(v.note(), want) {
			t.Errorf("%s: got %s, want %q", args, v.raw, want)
		}
	}
}

func TestUnknownArgumentsThatDoNoHarm(t *testing.T) {
	f := newFixture(t, 300)
	f.shrink(textResult(sampleLog(1000)))
	for _, args := range []string{`"offset":0,"limit":5`, `"filter":null,"path":""`} {
		contains(t, f.read("%s", args).data(), "served request 0")
	}
}

func TestResultsBelongToTheirCaller(t *testing.T) {
	f := newFixture(t, 300)
	f.shrink(textResult(sampleLog(1000)))
	// A new Shrinker on the same store stands for a restart.
	read := func(owner, id string, permitted func(string) bool) string {
		return string(results.New(f.store, nil).Read(t.Context(), owner, json.RawMessage(`{"id":"`+id+`"}`), permitted, 8000).Result)
	}
	contains(t, f.decode([]byte(read("ann", f.id, func(tool string) bool { return tool == "ci__run" }))).data(), "served request 0")

	unknown := read("ann", "res_"+strings.Repeat("0", 39), nil)
	contains(t, unknown, "run the tool again", `"isError":true`)
	if got := read("bob", f.id, nil); got != unknown {
		t.Errorf("another caller got %s", got)
	}
	if got := read("ann", f.id, func(string) bool { return false }); got != unknown {
		t.Errorf("a lesser role got %s", got)
	}
	body, _, _ := f.store.GetResult(t.Context(), "ann", f.id)
	for _, broken := range [][]byte{body[:len(body)-1], body[:30], append([]byte("v2"), body...), nil} {
		f.store.bodies.Store([2]string{"ann", f.id}, broken)
		if got := read("ann", f.id, nil); got != unknown {
			t.Errorf("a damaged record gave %.200s", got)
		}
	}
}
