package results_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// passesForData reports whether a script's parser would take text without an error.
func passesForData(text string) bool {
	everyLineJSON := true
	for line := range strings.Lines(text) {
		everyLineJSON = everyLineJSON && json.Valid([]byte(line))
	}
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	return everyLineJSON || json.Valid([]byte(text)) || err == nil && len(rows) > 1 && len(rows[0]) > 1
}

func TestNoBlockPassesForTheWhole(t *testing.T) {
	lines := repeat(2000, "\n", func(i int) string { return fmt.Sprintf(`{"n":%d}`, i) })
	for name, result := range map[string]string{
		"JSON":       textResult(sampleJSON(2000)),
		"JSON Lines": textResult(lines),
		"CSV":        textResult(sampleTable(2000)),
		"lines":      textResult(sampleLog(2000)),
		"structured": `{"content":[],"structuredContent":` + sampleJSON(2000) + `}`,
	} {
		for _, tool := range []string{"run", "read_file"} {
			for _, budget := range []int{80, 300, 2000} {
				f := newFixture(t, budget)
				f.call.Tool = tool
				v := f.shrink(result)
				for _, block := range v.Content {
					if passesForData(block.Text) {
						t.Errorf("%s from %s at %d: this parses: %.200s", name, tool, budget, block.Text)
					}
				}
				if last := v.Content[len(v.Content)-1].Text; !strings.HasPrefix(last, "[partial") {
					t.Errorf("%s from %s at %d: the last block is %.200s", name, tool, budget, last)
				}
			}
		}
	}
}

func TestResourceLinksCount(t *testing.T) {
	links := func(n int) string {
		return repeat(n, ",", func(i int) string {
			return fmt.Sprintf(`{"type":"resource_link","uri":"docs://%d","name":"Item %[1]d"}`, i)
		})
	}
	f := newFixture(t, 2000)
	v := f.shrink(`{"content":[` + textBlock("Found 3000") + `,` + links(3000) + `]}`)
	if len(v.Content) != 3 || v.Content[2].Text != "Found 3000" {
		t.Errorf("got %.500s", v.raw)
	}
	contains(t, f.read(`"jq":".[2999].uri"`).data(), "docs://2999")

	for _, text := range []string{sampleLog(50), sampleLog(900)} {
		v = f.shrink(`{"content":[` + textBlock(text) + `,` + links(3000) + `]}`)
		contains(t, v.note(), f.id+".links")
		f.id += ".links"
		if got := strings.Join(f.pages(""), ""); len(v.Content) != 2 || got != "["+links(3000)+"]" {
			t.Errorf("got %d blocks, and stored %.200s", len(v.Content), got)
		}
	}
	contains(t, string(f.shrink(`{"content":[`+textBlock(sampleLog(900))+`,`+links(2)+`]}`).raw), links(2))
}
