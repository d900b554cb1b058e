package dashboard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpack-dev/mcpack/internal/cli/roster"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// fixed is a source in which only the calls change.
type fixed struct {
	counters usage.Counters
	catalog  Catalog
	usageErr error
	calls    activity.Store
	search   func(query string) string
}

func (f fixed) Usage(context.Context) (usage.Counters, error) { return f.counters, f.usageErr }
func (f fixed) Catalog(context.Context) Catalog               { return f.catalog }
func (f fixed) Calls(ctx context.Context, q activity.Query) (activity.Page, error) {
	if f.calls == nil {
		return activity.Page{}, nil
	}
	return activity.Read(ctx, f.calls, q)
}
func (f fixed) Search(_ context.Context, _, query string) (json.RawMessage, error) {
	return json.RawMessage(f.search(query)), nil
}

func TestOnlyItsOwnPageIsAnswered(t *testing.T) {
	handler := Handler(fixed{})
	for _, test := range []struct {
		method, url, header, value string
		want                       int
	}{
		{"GET", "http://127.0.0.1:7878/", "", "", 200},
		{"GET", "http://localhost:7878/main.js", "Origin", "http://localhost:7878", 200},
		{"GET", "http://[::1]/api/overview", "Sec-Fetch-Site", "same-origin", 200},
		{"GET", "http://localhost:7878/", "Sec-Fetch-Site", "cross-site", 200}, // a link to the page
		{"GET", "http://rebound.example:7878/api/overview", "", "", 403},
		{"GET", "http://127.0.0.1.rebound.example/", "", "", 403},
		{"GET", "http://localhost:7878/api/overview", "Origin", "http://localhost:3000", 403},
		{"GET", "http://localhost:7878/api/overview", "Origin", "null", 403},
		{"GET", "http://localhost:7878/api/search?q=a", "Sec-Fetch-Site", "cross-site", 403},
		{"POST", "http://localhost:7878/api/overview", "", "", 405},
		{"GET", "http://localhost:7878/api/overview?days=-1", "", "", 400},
		{"GET", "http://localhost:7878/api/overview?days=99999999", "", "", 400},
	} {
		request, response := httptest.NewRequest(test.method, test.url, nil), httptest.NewRecorder()
		request.Header.Set(test.header, test.value)
		handler.ServeHTTP(response, request)
		if response.Code != test.want || !strings.HasPrefix(response.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%+v: got %d, %v", test, response.Code, response.Header())
		}
	}
}

func TestListenOnlyOnLoopback(t *testing.T) {
	for address, ok := range map[string]bool{"0": true, ":0": true, "localhost:0": true, "0.0.0.0:0": false, "[::]:0": false, "example.com:0": false, "nonsense": false} {
		listener, err := Listen(address)
		if (err == nil) != ok || ok && !strings.HasPrefix(listener.Addr().String(), "127.0.0.1:") {
			t.Errorf("%s: %v, %v", address, listener, err)
		}
		if err == nil {
			listener.Close()
		}
	}
}

func TestOverviewOfAPeriod(t *testing.T) {
	const today = 20_000
	source := fixed{
		counters: usage.Counters{
			{Day: today, Metric: usage.BaselineChars}:        400,
			{Day: today, Metric: usage.SearchChars}:          1000,
			{Day: today - 6, Metric: usage.OriginalTokens}:   20,
			{Day: today - 9, Metric: usage.PackRaw}:          1000,
			{Day: today - 9, Metric: usage.Calls, Name: "a"}: 1,
			{Day: 0, Metric: usage.PackRaw}:                  50_000,
			{Day: today - 400, Metric: usage.OriginalTokens}: 7,
		},
		catalog: Catalog{Tools: []Tool{{Name: "a", Tokens: 1}, {Name: "b", Tokens: 2}}},
	}
	week := newOverview(t.Context(), source, today, 7, "")
	if len(week.Days) != 7 || week.Days[6] != (day{Date: "2024-10-04", Discovery: -150}) || week.Days[0].Results != 20 ||
		week.Savings.TotalSavedTokens != -130 || week.Earlier != 0 || !cmp.Equal(week.Analytics.NeverUsed, []string{"b", "a"}) {
		t.Errorf("a week: %+v", week)
	}
	all := newOverview(t.Context(), source, today, 0, "")
	if len(all.Days) != 10 || all.Days[0].Pages != 1000 || all.Earlier != 50_007 || all.Savings.TotalSavedTokens != 50_877 ||
		!cmp.Equal(all.Analytics.NeverUsed, []string{"b"}) {
		t.Errorf("all time: %+v", all)
	}
}

func TestFocusOnAClient(t *testing.T) {
	recorder, counter := usage.NewRecorder(nil, nil), new(activity.Counter)
	tally := recorder.For("", "")
	call := func(client, tool, listed string) {
		counter.Count(tally, activity.Call{Client: client, Tool: tool, Outcome: activity.Done})
		tally.Add(usage.Calls, listed, 1)
	}
	call("codex", "s__wrapped", "wrapped")
	call("gemini", "s__searched", "s__searched")
	tally.Add(usage.Calls, "old", 2) // by a wrap of the first release
	tally.Add(usage.ResultsWithout, "codex", 100)
	tally.Add(usage.ResultsWithout, "gemini", 20)
	var catalog Catalog
	for _, client := range []string{"codex", "gemini"} {
		for _, name := range []string{"wrapped", "searched", "old", "never", "denied"} {
			catalog.Tools = append(catalog.Tools, Tool{Name: "s__" + name, Original: name, Client: client, Denied: name == "denied"})
		}
	}
	for client, want := range map[string]string{
		"":       "120 saved; old s__searched s__wrapped; unused s__never",
		"codex":  "100 saved; s__wrapped; unused s__searched s__never",
		"gemini": "20 saved; s__searched; unused s__wrapped s__never",
	} {
		f := newFocus(recorder.Pending(), catalog, client, 0, 0)
		got := fmt.Sprint(f.Savings.Saved, " saved;")
		for _, tool := range f.TopTools {
			got += " " + tool.Name
		}
		got += "; unused"
		for _, tool := range f.Unused {
			got += " " + tool.Name
		}
		if got != want {
			t.Errorf("%q: %s, want %s", client, got, want)
		}
	}
}

func TestServersAreShownWhenTheStoreIsAway(t *testing.T) {
	response := httptest.NewRecorder()
	source := fixed{usageErr: errors.New("locked"), catalog: Catalog{Servers: []roster.Server{{Name: "files"}}}}
	Handler(source).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://localhost/api/overview", nil))
	if body := response.Body.String(); !strings.Contains(body, "cannot be read: locked") || !strings.Contains(body, `"files"`) {
		t.Error(body)
	}
}
