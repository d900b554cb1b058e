package semantic

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// An endpoint embeds a text as its length, and lists the results backwards.
type endpoint struct {
	url     string
	other   bool // answer as another model would
	busy    int  // refuse this many requests first
	request *http.Request
	model   string
	batches [][]string
}

func newEndpoint(t *testing.T) *endpoint {
	e := &endpoint{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if e.busy--; e.busy >= 0 {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		var in struct {
			Model string
			Input []string
		}
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			t.Error(err)
		}
		e.request, e.model, e.batches = r, in.Model, append(e.batches, in.Input)
		var items []string
		for i, text := range slices.Backward(in.Input) {
			vector := [2]int{len(text), 1}
			if e.other {
				vector = [2]int{1, len(text)}
			}
			items = append(items, fmt.Sprintf(`{"index": %d, "embedding": [%d, %d]}`, i, vector[0], vector[1]))
		}
		fmt.Fprintf(w, `{"object": "list", "data": [%s]}`, strings.Join(items, ","))
	}))
	t.Cleanup(server.Close)
	e.url = server.URL
	return e
}

func newRemote(t *testing.T, o RemoteOptions) *Remote {
	t.Helper()
	r, err := NewRemote(&o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestRemoteRequests(t *testing.T) {
	e := newEndpoint(t)
	for given, want := range map[string]string{
		"": "/v1/embeddings", "/v1/": "/v1/embeddings", "/api/v1/embeddings": "/api/v1/embeddings",
		"/deployments/x?api-version=1": "/deployments/x/embeddings?api-version=1",
	} {
		r := newRemote(t, RemoteOptions{URL: e.url + given, Model: "nomic-embed-text:latest", APIKey: "key"})
		if _, err := r.EmbedQuery(t.Context(), "hi"); err != nil {
			t.Fatal(err)
		}
		got := []string{e.request.RequestURI, e.request.Header.Get("Authorization"), e.model, e.batches[len(e.batches)-1][0]}
		if !slices.Equal(got, []string{want, "Bearer key", "nomic-embed-text:latest", "search_query: hi"}) {
			t.Errorf("%q: sent %q", given, got)
		}
	}
}

func TestRemoteBatchesKeepOrderAndWaitOutABusyServer(t *testing.T) {
	e := newEndpoint(t)
	e.busy = 1
	var texts []string
	var want [][]float32
	for i := 1; i <= remoteBatch+3; i++ {
		texts, want = append(texts, strings.Repeat("x", i)), append(want, []float32{float32(i), 1})
	}
	got, err := newRemote(t, RemoteOptions{URL: e.url}).EmbedDocuments(t.Context(), texts)
	if err != nil || !reflect.DeepEqual(got, want) || len(e.batches) != 2 {
		t.Errorf("%v in %d batches, error %v", got, len(e.batches), err)
	}
}

func TestRemoteCacheNoticesAnotherModel(t *testing.T) {
	e, dir := newEndpoint(t), t.TempDir()
	run := func(want []float32, requests int) {
		t.Helper()
		e.batches = nil
		got, err := newRemote(t, RemoteOptions{URL: e.url, CacheDir: dir}).EmbedDocuments(t.Context(), []string{"abc"})
		if err != nil || !slices.Equal(got[0], want) || len(e.batches) != requests {
			t.Errorf("%v after %q, error %v", got, e.batches, err)
		}
	}
	run([]float32{3, 1}, 2)
	run([]float32{3, 1}, 1)
	e.other = true
	run([]float32{1, 3}, 2)
	run([]float32{1, 3}, 1)
}

func TestRemoteErrorsNameTheCauseAndNoSecret(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{401, `{"error": {"message": "Incorrect key secret-key"}}`, "check the API key"},
		{404, `{"error": "model not found, try pulling it first"}`, "try pulling it"},
		{400, `{"error": {"message": "cannot embed secret-query with secret-key"}}`, "cannot embed … with …"},
		{404, `<html>`, "check the URL"},
		{307, ``, "307"},
		{200, `<html>`, "OpenAI's format"},
		{200, `{"data": []}`, "OpenAI's format"},
		{200, `{"data": [{"embedding": []}]}`, "empty"},
		{0, ``, "check that it is running"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if c.status == 0 {
				panic(http.ErrAbortHandler)
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}))
		_, err := newRemote(t, RemoteOptions{URL: server.URL + "/v1?key=secret", APIKey: "secret-key"}).EmbedQuery(t.Context(), "secret-query")
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%d %s: error %v, want %q", c.status, c.body, err, c.want)
		}
		server.Close()
	}
	for _, o := range []*RemoteOptions{nil, {URL: "localhost:11434"}, {URL: "ftp://host/"}} {
		if _, err := NewRemote(o); err == nil {
			t.Errorf("%v was accepted", o)
		}
	}
}
