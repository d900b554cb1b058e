package dense

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// topics gives the fake embedder one dimension a line. The first eight are the probes' subjects.
const topics = `rain weather forecast
erase backup snapshot
pay money transfer
spanish translate language
picture image
parcel shipment
forgot password
jazz song music
blame touched author
refund recompense
pizza food
calendar meeting agenda`

// A fake embeds a text as the topics that it mentions. shared is a direction that all texts
// have in common, which crowds its cosines together as some real models do.
type fake struct {
	shared float32
	apart  float32       // a direction that only queries have
	gate   chan struct{} // if set, each batch of documents waits for it

	mu        sync.Mutex
	spoil     func([][]float32) ([][]float32, error)
	documents []string
	calls     int
}

func (f *fake) embed(texts []string) (vectors [][]float32, err error) {
	lines, topic := strings.Split(topics, "\n"), map[string]int{}
	for i, line := range lines {
		for word := range strings.FieldsSeq(line) {
			topic[word] = i
		}
	}
	for _, text := range texts {
		v := make([]float32, len(lines))
		for _, word := range rank.Words(text) {
			if i, ok := topic[word]; ok {
				v[i] = 1
			}
		}
		vectors = append(vectors, append(v, 1-slices.Max(v), f.shared, 0))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.calls++; f.spoil != nil {
		return f.spoil(vectors)
	}
	return vectors, nil
}

func (f *fake) EmbedQuery(ctx context.Context, text string) ([]float32, error) {
	vectors, err := f.embed([]string{text})
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	vectors[0][len(vectors[0])-1] = f.apart
	return vectors[0], nil
}

func (f *fake) EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error) {
	if f.gate != nil {
		select {
		case <-f.gate:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	f.mu.Lock()
	f.documents = append(f.documents, texts...)
	f.mu.Unlock()
	return f.embed(texts)
}

func (f *fake) set(spoil func([][]float32) ([][]float32, error)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.spoil = spoil
}

type wordFake struct{ *fake }

func (f wordFake) IsWord(word string) bool { return word == "flame" }
func (f wordFake) EmbedWords(_ context.Context, words []string) ([][]float32, error) {
	return f.embed(words)
}

// snapshot makes tools of "name: description".
func snapshot(t testing.TB, tools ...string) *catalog.Snapshot {
	t.Helper()
	var parsed []*catalog.Tool
	for _, line := range tools {
		name, description, _ := strings.Cut(line, ": ")
		tool, err := catalog.Parse(fmt.Appendf(nil, `{"name": %q, "description": %q, "inputSchema": {"type": "object"}}`, name, description))
		if err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, tool)
	}
	return catalog.New(parsed)
}

func usual(t testing.TB, more ...string) *catalog.Snapshot {
	return snapshot(t, append(more, "git_blame: Show the author of each line.", "create_refund: Refund a charge.", "list_events: List a calendar.")...)
}

func newIndex(t testing.TB, e Embedder, log *slog.Logger) *Index {
	x := New(e, log)
	t.Cleanup(x.Close)
	return x
}

func wait(t testing.TB, x *Index, snap *catalog.Snapshot) {
	t.Helper()
	if err := x.Wait(t.Context(), snap); err != nil {
		t.Fatal(err)
	}
}

// expect checks which tool is like the query, if any is.
func expect(t *testing.T, x *Index, snap *catalog.Snapshot, query string, wantState State, want ...string) {
	t.Helper()
	likeness, state := x.Compare(t.Context(), snap, query, nil)
	var names []string
	best := 0.5
	for doc, score := range scores(likeness, snap) {
		if score > best {
			best, names = score, []string{snap.Tools[doc].Name}
		}
	}
	if state != wantState || !slices.Equal(names, want) {
		t.Errorf("%q: %v in state %d, want %v in state %d", query, names, state, want, wantState)
	}
}

func scores(l *Likeness, snap *catalog.Snapshot) (all []float64) {
	for doc := 0; l != nil && doc < len(snap.Tools); doc++ {
		all = append(all, l.Tool(doc))
	}
	return all
}

func TestFindsByMeaningAtAnyScaleAndSize(t *testing.T) {
	var many []string
	for i := range 500 {
		many = append(many, fmt.Sprintf("tool_%d: Play a song.", i))
	}
	for _, shared := range []float32{0, 3} { // unrelated texts at a cosine of 0, and of 0.9
		for _, e := range []Embedder{&fake{shared: shared, apart: shared / 2}, wordFake{&fake{shared: shared, apart: shared / 2}}} {
			x := newIndex(t, e, nil)
			for _, snap := range []*catalog.Snapshot{usual(t), usual(t, many...)} {
				wait(t, x, snap)
				expect(t, x, snap, "who last touched this", Ready, "git_blame")
				expect(t, x, snap, "recompense them", Ready, "create_refund")
				expect(t, x, snap, "pizza", Ready)
			}
		}
	}
}

func TestWordsAreMatchedInTheirOrder(t *testing.T) {
	x, snap := newIndex(t, wordFake{&fake{}}, nil), snapshot(t, "create_refund: Name the author.")
	wait(t, x, snap)
	l, _ := x.Compare(t.Context(), snap, "pizza refund touched", nil) // the catalogue has only the second
	anywhere, inName := l.Nearest(0)
	if got := fmt.Sprintf("%v %.0f %.0f %.0f", l.Words, anywhere, inName, l.Unasked(0)); got != "[pizza refund touched] [0 1 1] [0 1 0] [0 1]" {
		t.Errorf("got %s", got)
	}
}

func TestRelatedWordsJoinTheQuery(t *testing.T) {
	x, snap := newIndex(t, &fake{}, nil), snapshot(t, "create_refund: Refund a charge.")
	wait(t, x, snap)
	if l, _ := x.Compare(t.Context(), snap, "make amends", []string{"refund"}); l.Tool(0) < 0.5 || l.Text != "make amends" {
		t.Errorf("%q has the likeness %v", l.Text, l.Tool(0))
	}
}

func TestTyposAreCorrectedButNotWords(t *testing.T) {
	x, snap := newIndex(t, wordFake{&fake{}}, nil), usual(t)
	wait(t, x, snap)
	for query, want := range map[string]string{
		"git balme, then a refnud": "git blame, then a refund",
		"a flame":                  "a flame",
		"open a PR (listEvents)":   "open a pull request (list events)",
		"GitHub on an iPhone":      "GitHub on an iPhone",
	} {
		if table, _ := x.table(snap); x.parse(table, query).text != frame+want {
			t.Errorf("%q became %q, want %q", query, x.parse(table, query).text, want)
		}
	}
}

func TestScriptThatTheEmbedderCannotReadGoesByKeyword(t *testing.T) {
	x, snap := newIndex(t, &fake{}, nil), snapshot(t, "a: 删除文件", "b: 发送邮件")
	wait(t, x, snap)
	if l, state := x.Compare(t.Context(), snap, "发送邮件", nil); l != nil || state != Ready {
		t.Errorf("got %v in state %d", l, state)
	}
}

func TestNothingWaitsWhileBuilding(t *testing.T) {
	f := &fake{gate: make(chan struct{})}
	x, snap := newIndex(t, f, nil), usual(t)
	expect(t, x, snap, "refund", Building)
	expect(t, x, snap, "recompense", Building)
	close(f.gate)
	wait(t, x, snap)
	expect(t, x, snap, "recompense", Ready, "create_refund")
}

func TestSnapshotsShareVectorsAndNothingElse(t *testing.T) {
	f := &fake{}
	x, all := newIndex(t, wordFake{f}, nil), usual(t, "order_pizza: Order food.")
	wait(t, x, all)
	role := all.Filter(func(tool *catalog.Tool) bool { return tool.Name != "order_pizza" })
	expect(t, x, role, "pizza", Ready)
	expect(t, x, all, "pizza", Ready, "order_pizza")

	alone := newIndex(t, wordFake{&fake{}}, nil)
	wait(t, alone, role)
	for _, query := range []string{"recompense the author", "pizaz agenda"} {
		beside, _ := x.Compare(t.Context(), role, query, nil)
		without, _ := alone.Compare(t.Context(), role, query, nil)
		if got, want := scores(beside, role), scores(without, role); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%q: %v beside hidden tools, %v without", query, got, want)
		}
	}

	wait(t, x, usual(t, "get_forecast: Tell the weather."))
	if sorted := slices.Sorted(slices.Values(f.documents)); len(slices.Compact(sorted)) != len(f.documents) {
		t.Error("a text was embedded twice")
	}
	if slices.Contains(f.documents, "recompense") {
		t.Error("a query's word was embedded as a document, which may be stored")
	}
}

func TestFailureWarnsOnceAndIsRetried(t *testing.T) {
	type vectors = [][]float32
	for name, spoil := range map[string]func(vectors) (vectors, error){
		"error":   func(vectors) (vectors, error) { return nil, errors.New("down") },
		"panic":   func(vectors) (vectors, error) { panic("bug") },
		"too few": func(v vectors) (vectors, error) { return v[1:], nil },
		"NaN":     func(v vectors) (vectors, error) { v[0][0] = float32(math.NaN()); return v, nil },
		"ragged":  func(v vectors) (vectors, error) { v[0] = v[0][1:]; return v, nil },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var log bytes.Buffer
				f := &fake{spoil: spoil}
				x, snap := newIndex(t, f, slog.New(slog.NewTextHandler(&log, nil))), usual(t)
				for round := 1; round <= 2; round++ { // while indexing, then for a query
					for range 3 {
						x.Compare(t.Context(), snap, "refund", nil)
						synctest.Wait()
						calls := f.calls
						expect(t, x, snap, "refund", Failed)
						if synctest.Wait(); f.calls != calls || x.Wait(t.Context(), snap) == nil {
							t.Error("the embedder was not left to rest")
						}
						time.Sleep(longestRest)
					}
					if warnings := strings.Count(log.String(), "WARN"); warnings != round {
						t.Errorf("%d warnings for %d outages", warnings, round)
					}
					f.set(nil)
					wait(t, x, snap)
					expect(t, x, snap, "recompense", Ready, "create_refund")
					f.set(spoil)
				}
			})
		})
	}
}

func TestCallerWhoGivesUpIsNoFailure(t *testing.T) {
	x, snap := newIndex(t, &fake{}, nil), usual(t)
	wait(t, x, snap)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	x.Compare(ctx, snap, "recompense", nil)
	expect(t, x, snap, "recompense", Ready, "create_refund")
}

func TestCloseStopsABuild(t *testing.T) {
	x, snap := New(&fake{gate: make(chan struct{})}, nil), usual(t)
	x.Warm(snap)
	x.Close()
	expect(t, x, snap, "refund", Failed)
	if err := x.Wait(t.Context(), snap); !errors.Is(err, ErrClosed) {
		t.Errorf("error %v", err)
	}
}

func TestVectorsOfToolsThatAreGoneAreDropped(t *testing.T) {
	x, kept := newIndex(t, &fake{}, nil), usual(t)
	wait(t, x, kept)
	const rounds, tools = 8, 400
	for round := range rounds {
		var lines []string
		for i := range tools {
			lines = append(lines, fmt.Sprintf("tool_%d_%d: Song %d %d.", round, i, round, i))
		}
		wait(t, x, snapshot(t, lines...))
		runtime.GC()
	}
	expect(t, x, kept, "recompense", Ready, "create_refund")
	x.mu.Lock()
	defer x.mu.Unlock()
	if all := rounds * tools * 3; len(x.store.rows) >= all {
		t.Errorf("all %d vectors are still held", len(x.store.rows))
	}
}

func TestDescribe(t *testing.T) {
	tool, err := catalog.Parse([]byte(`{"name": "getValue", "description": "Get a value. Fails if\nit is absent.",
		"inputSchema": {"type": "object", "properties": {"key_name": {}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	tool.Server = "my-redis"
	want := [views]string{
		"Tool: my redis get value: Get a value. Fails if it is absent. (key name)",
		"Get a value.", "my redis get value", "my redis: cache",
	}
	if got := describe(tool, productKind("my redis")); got != want {
		t.Errorf("got %q", got)
	}
	if productKind("azure devops") == productKind("azure") || productKind("rediscover") != "" {
		t.Error("a product is not told by its whole name")
	}
}
