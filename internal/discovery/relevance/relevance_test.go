package relevance

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/dense"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

const servers = `
github create_issue Create an issue in a repository.
github list_issues List the issues of a repository.
github delete_issue Delete an issue.
github blame Show the author of each line.
github search_code Search for code.
pager list_incidents List incidents, newest first.
pager mute_host Mute a host.
shop strict Look up an order by its number.
shop create_refund Refund a charge.
db query Run a statement on Postgres.
mail send_message Send an email to the given recipients.`

func snapshot() *catalog.Snapshot {
	var tools []*catalog.Tool
	for line := range strings.SplitSeq(strings.TrimSpace(servers), "\n") {
		parts := strings.SplitN(line, " ", 3)
		t, _ := catalog.Parse(fmt.Appendf(nil, `{"name":%q,"description":%q,"inputSchema":{"type":"object"}}`, parts[1], parts[2]))
		t.Server, t.Name = parts[0], parts[0]+"__"+t.Name
		tools = append(tools, t)
	}
	return catalog.New(tools)
}

// themes is an embedder with a dimension for each of its lines, and one for texts on none.
type themes string

func (s themes) EmbedQuery(_ context.Context, text string) (vector []float32, _ error) {
	for line := range strings.Lines(string(s)) {
		said := slices.ContainsFunc(rank.Words(text), func(word string) bool { return slices.Contains(strings.Fields(line), word) })
		vector = append(vector, float32(flag(said)))
	}
	return append(vector, 1-slices.Max(vector)), nil
}

func (s themes) EmbedDocuments(ctx context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		vector, _ := s.EmbedQuery(ctx, text)
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

type wordThemes struct{ themes }

func (wordThemes) IsWord(string) bool { return true }
func (s wordThemes) EmbedWords(ctx context.Context, words []string) ([][]float32, error) {
	return s.EmbedDocuments(ctx, words)
}

// inEachMode calls test with a search that returns the name of the tool that fits, if one does.
func inEachMode(t *testing.T, test func(t *testing.T, mode Mode, search func(string) (string, Result))) {
	const known = themes("refund recompense\nlasagna bake\nissue issues ticket\nincidents outage\norder\nemail message\npostgres\nauthor\ndelete")
	for mode, embedder := range [Modes]dense.Embedder{ByMeaning: known, ByWords: wordThemes{known}} {
		t.Run(fmt.Sprint("mode ", mode), func(t *testing.T) {
			tools, index := snapshot(), (*dense.Index)(nil)
			if embedder != nil {
				index = dense.New(embedder, nil)
				defer index.Close()
				if err := index.Wait(t.Context(), tools); err != nil {
					t.Fatal(err)
				}
			}
			test(t, Mode(mode), func(text string) (string, Result) {
				r := Rank(t.Context(), tools, index, text, 5)
				if !r.Fits {
					return "", r
				}
				return tools.Tools[r.Hits[0].Doc].Original, r
			})
		})
	}
}

func TestWhatFits(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode Mode, search func(string) (string, Result)) {
		for text, want := range map[string]string{
			"create an issue":     "create_issue",
			"show all the issues": "list_issues",
			"get rid of an issue": "delete_issue",
			"find an order":       "strict",
			"any outage today":    "list_incidents",
			"query postgres":      "query",
			"delete":              "delete_issue",
			"refund":              "create_refund",
			"bake lasagna":        "",
		} {
			if got, r := search(text); got != want {
				t.Errorf("%q finds %q, want %q: %v", text, got, want, r.Hits)
			}
		}
		if got, _ := search("recompense them"); (got == "create_refund") != (mode != ByKeyword) {
			t.Errorf("a paraphrase finds %q", got)
		}
	})
}

func TestAProductThatWeLackFitsNothing(t *testing.T) {
	inEachMode(t, func(t *testing.T, _ Mode, search func(string) (string, Result)) {
		for _, text := range []string{"create a Jira issue", "list issues in linear", "send a slack message", "create an issue in Azure DevOps"} {
			if got, r := search(text); got != "" || len(r.Hits) == 0 {
				t.Errorf("%q finds %q, and has the hits %v", text, got, r.Hits)
			}
		}
		for _, text := range []string{"create a GitHub issue", "create an issue about linear regression", "create an issue about Redis", "create an issue on Monday"} {
			if got, _ := search(text); got != "create_issue" {
				t.Errorf("%q finds %q", text, got)
			}
		}
	})
}

func TestScoresFallFromOneForAnyText(t *testing.T) {
	inEachMode(t, func(t *testing.T, _ Mode, search func(string) (string, Result)) {
		for _, text := range []string{"issue", "the", "create", "?!", "to from", "\xff", "発注 order", strings.Repeat("list issue x", 400)} {
			_, r := search(text)
			for i, h := range r.Hits {
				if math.IsNaN(h.Score) || i == 0 && h.Score != 1 || i > 0 && h.Score > r.Hits[i-1].Score {
					t.Errorf("%.20q has the hits %v", text, r.Hits)
				}
			}
		}
	})
}
