package results_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/results"
	"github.com/mcpack-dev/mcpack/internal/results/jsontree"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestMain(m *testing.M) {
	results.ServeJQ()
	os.Exit(m.Run())
}

type memoryStore struct {
	bodies sync.Map
	err    error
}

func (m *memoryStore) PutResult(_ context.Context, owner, id string, body []byte) error {
	if m.err == nil {
		m.bodies.Store([2]string{owner, id}, body)
	}
	return m.err
}

func (m *memoryStore) GetResult(_ context.Context, owner, id string) ([]byte, bool, error) {
	body, found := m.bodies.Load([2]string{owner, id})
	if !found || m.err != nil {
		return nil, false, m.err
	}
	return body.([]byte), true, nil
}

// A view is a reply as a client decodes it.
type view struct {
	Content []struct{ Type, Text string }
	IsError bool
	Meta    struct {
		Result struct {
			ID         string
			Tokens     int
			NextOffset *int `json:"next_offset"`
		} `json:"mcpack/result"`
	} `json:"_meta"`
	StructuredContent json.RawMessage

	raw json.RawMessage
}

func (v view) note() string { return v.Content[0].Text }

// data keeps lone surrogates, which encoding/json would replace.
func (v view) data() string {
	return jsontree.Unquote(string(rawjson.ObjectOf(rawjson.ObjectOf(v.raw).Array("content")[1]).Get("text")))
}

// sample is a preview's data without the mark that starts it.
func (v view) sample() string { return strings.TrimPrefix(v.data(), "[partial preview]") }

// A fixture is one caller with one budget. It checks every reply against the budget.
type fixture struct {
	testing.TB
	*results.Shrinker
	store *memoryStore
	call  results.Call
	id    string
}

func newFixture(t testing.TB, budget int) *fixture {
	store := &memoryStore{}
	return &fixture{TB: t, Shrinker: results.New(store, nil), store: store,
		call: results.Call{Owner: "ann", Name: "ci__run", Tool: "run", Budget: budget}}
}

func (f *fixture) decode(raw json.RawMessage) view {
	f.Helper()
	v := view{raw: raw}
	if err := json.Unmarshal(raw, &v); err != nil {
		f.Fatalf("%v in %.300s", err, raw)
	}
	var texts []string
	for _, block := range v.Content {
		texts = append(texts, block.Text)
	}
	budget := max(f.call.Budget, results.MinBudget)
	if n := tokens.Count(strings.Join(texts, "\n")); n > budget {
		f.Fatalf("a reply of %d tokens is over the budget of %d: %.300s", n, budget, raw)
	}
	return v
}

func (f *fixture) shrink(result string) view {
	f.Helper()
	out := f.Shrink(f.Context(), f.call, json.RawMessage(result))
	if f.id = out.ID; out.ID == "" {
		f.Fatalf("the result was not shrunk: %.100s", result)
	}
	v := f.decode(out.Result)
	if v.Meta.Result.ID != f.id || !strings.Contains(v.note(), f.id) && v.Meta.Result.NextOffset != nil || v.StructuredContent != nil {
		f.Fatalf("a preview needs its id and no structuredContent: %.600s", out.Result)
	}
	return v
}

// read calls the tool with the last id and the given JSON members.
func (f *fixture) read(format string, args ...any) view {
	f.Helper()
	return f.readRaw(fmt.Sprintf(`{"id":%q,%s}`, f.id, fmt.Sprintf(format, args...)))
}

func (f *fixture) readRaw(args string) view {
	f.Helper()
	return f.decode(f.Read(f.Context(), f.call.Owner, json.RawMessage(args), nil, 0).Result)
}

// pages reads from offset 0 through every next_offset, with the given members.
func (f *fixture) pages(members string) []string {
	f.Helper()
	var pages []string
	for offset := new(0); offset != nil; {
		v := f.read(`%s"offset":%d`, members, *offset)
		if v.IsError {
			f.Fatal(v.note())
		}
		if next := v.Meta.Result.NextOffset; next != nil && *next <= *offset {
			f.Fatalf("offset %d leads to %d", *offset, *next)
		}
		pages, offset = append(pages, v.data()), v.Meta.Result.NextOffset
	}
	return pages
}

func textBlock(text string) string { return `{"type":"text","text":` + jsontree.Quote(text) + `}` }

func textResult(text string) string { return `{"content":[` + textBlock(text) + `]}` }

func repeat(n int, sep string, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, sep)
}

func contains(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%.3000s", want, text)
		}
	}
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
		t.Errorf("%s differs (run with -update to accept):\n%s", path, diff)
	}
}

// The samples below have n items, and one odd item two thirds of the way through.

func sampleJSON(n int) string {
	return `{"run":9007199254740993,"jobs":[` + repeat(n, ",", func(i int) string {
		status := "passed"
		if i == n*2/3 {
			status = "evicted"
		}
		return fmt.Sprintf(`{"id":%d,"name":"job-%d","status":%q,"cost":%d.10}`, i, i, status, i%90)
	}) + `],"next":null}`
}

func sampleLog(n int) string {
	return repeat(n, "", func(i int) string {
		clock := fmt.Sprintf("%02d:%02d:%02d", i/3600%24, i/60%60, i%60)
		if i == n*2/3 {
			return clock + " \x1b[31mERROR\x1b[0m disk quota exceeded on /var/spool\n\tat spool.write(spool.go:88)\n"
		}
		return fmt.Sprintf("%s INFO served request %d in %dms\n", clock, i, i%40)
	}) + "shutdown complete\n"
}

func sampleTable(n int) string {
	return "order,region,total,note\r\n" + repeat(n, "\r\n", func(i int) string {
		if i == n*2/3 {
			return fmt.Sprintf("%d,antarctica,12.50,\"left at the gate,\nby the \"\"blue\"\" hut\"", i)
		}
		return fmt.Sprintf("%d,%s,%d.50,", i, []string{"north", "south"}[i%2], i%70)
	})
}

func sampleProse(n int) string {
	return repeat(n, "", func(i int) string {
		body := "The valve opens when the pressure rises, and closes again once it has fallen."
		if i == n*2/3 {
			body = "Lubricate the flywheel every 400 hours with whale-free oil."
		}
		return fmt.Sprintf("## Part %d\n\n%s\n\n", i, body)
	})
}

func sampleHTML(n int) string {
	return `<!DOCTYPE html><html><head><title>Pump manual</title><script>var build="b-77431"</script></head><body><main>` +
		repeat(n, "", func(i int) string {
			body := fmt.Sprintf("Valve %d opens when the pressure rises, and closes again once it has fallen.", i)
			if i == n*2/3 {
				body = "Lubricate the <b>flywheel</b> every 400&nbsp;hours &amp; after storms."
			}
			return fmt.Sprintf(`<h2 class="part">Part %d</h2><p>%s</p>`, i, body)
		}) + `</main></body></html>`
}

var samples = []struct {
	name string
	make func(n int) string
	// query finds the odd item, which holds answer.
	query, answer string
}{
	{"json", sampleJSON, "which job was evicted", `"status":"evicted"`},
	{"log", sampleLog, "disk quota", "spool.go:88"},
	{"table", sampleTable, "antarctica", "left at the gate"},
	{"prose", sampleProse, "how often is the flywheel lubricated?", "400 hours"},
	{"html", sampleHTML, "flywheel", "hours & after storms"},
}
