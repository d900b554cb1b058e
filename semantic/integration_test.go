//go:build integration

package semantic_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/dense"
	"github.com/mcpack-dev/mcpack/internal/discovery/relevance"
	"github.com/mcpack-dev/mcpack/semantic"
)

const tools = `git_blame: Show what revision and author last modified each line of a file.
git_push: Update a remote repository with local commits.
create_refund: Refund a payment.
list_invoices: List invoices.
create_event: Create a calendar event.
send_message: Send an email.
take_screenshot: Take a screenshot of the page.
kill_process: Terminate a running process.
geocode: Convert an address into geographic coordinates.
delete_file: Delete a file.`

// serve offers the model as an OpenAI-compatible endpoint would.
func serve(t *testing.T, model *semantic.Local) *semantic.Remote {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in struct{ Input []string }
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			t.Error(err)
		}
		vectors, err := model.EmbedDocuments(r.Context(), in.Input)
		if err != nil {
			t.Error(err)
		}
		var data []map[string]any
		for i, v := range vectors {
			data = append(data, map[string]any{"index": i, "embedding": v})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	}))
	t.Cleanup(server.Close)
	remote, err := semantic.NewRemote(&semantic.RemoteOptions{URL: server.URL, CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return remote
}

func snapshot(t *testing.T) *catalog.Snapshot {
	var parsed []*catalog.Tool
	for line := range strings.SplitSeq(tools, "\n") {
		name, description, _ := strings.Cut(line, ": ")
		tool, err := catalog.Parse(fmt.Appendf(nil, `{"name": %q, "description": %q, "inputSchema": {"type": "object"}}`, name, description))
		if err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, tool)
	}
	return catalog.New(parsed)
}

func TestMultilingualModelReadsOtherLanguages(t *testing.T) {
	snap, local := snapshot(t), semantic.NewLocal(&semantic.LocalOptions{Model: "paraphrase-multilingual-MiniLM-L12-v2"})
	defer local.Close()
	index := dense.New(local, nil)
	defer index.Close()
	if err := index.Wait(t.Context(), snap); err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]string{
		"devolverle el dinero al comprador": "create_refund",
		"завершить зависший процесс":        "kill_process",
		"スクリーンショットを撮って":                     "take_screenshot",
		"διαγραφή αρχείου":                  "delete_file", // the glossary has no Greek
	} {
		found := relevance.Rank(t.Context(), snap, index, query, 1)
		if len(found.Hits) == 0 || snap.Tools[found.Hits[0].Doc].Name != want || found.Foreign {
			t.Errorf("%q found %+v, want %s and no hint", query, found, want)
		}
	}
}

func TestDefaultModelFindsToolsByMeaning(t *testing.T) {
	snap, local := snapshot(t), semantic.NewLocal(nil)
	defer local.Close()

	for name, embedder := range map[string]dense.Embedder{"local": local, "remote": serve(t, local)} {
		index := dense.New(embedder, nil)
		defer index.Close()
		if err := index.Wait(t.Context(), snap); err != nil {
			t.Fatal(err)
		}
		for query, want := range map[string]string{
			"who wrote this code":               "git_blame",
			"give the buyer their money back":   "create_refund",
			"book an appointment for Friday":    "create_event",
			"force quit a frozen program":       "kill_process",
			"latitude and longitude of a house": "geocode",
			"take screnshot":                    "take_screenshot",
			"how long should lasagna bake":      "",
		} {
			got := ""
			found := relevance.Rank(t.Context(), snap, index, query, 5)
			state := found.State
			if found.Fits {
				got = snap.Tools[found.Hits[0].Doc].Name
			}
			if got != want || state != dense.Ready {
				t.Errorf("%s: %q found %q in state %d, want %q", name, query, got, state, want)
			}
		}
	}
}
