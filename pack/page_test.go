package pack

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/outline"
)

// randomBlocks returns blocks of under 100 tokens each.
func randomBlocks(seed uint64) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	shapes := []string{
		"## %s\n\n", "### %s\n\n", "%s.\n\n", "%s 鷺がいます 😀\n\n", "```sh\n# %s\n\nls\n```\n\n",
		"- %s\n\n  ~~~\n  x\n\n  ~~~\n\n", "| %s |\n|---|\n| x |\n\n",
	}
	parts := make([]string, 1+random.IntN(60))
	for i := range parts {
		words := fmt.Sprintf("w%d", i)
		for range random.IntN(20) {
			words += fmt.Sprintf(" w%d", random.IntN(200))
		}
		parts[i] = fmt.Sprintf(shapes[random.IntN(len(shapes))], words)
	}
	return parts
}

// readAll checks what holds for any text and budget, and returns the pages.
func readAll(t *testing.T, text string, budget int) (pages []*Document) {
	t.Helper()
	doc, joined := &Document{Text: text}, ""
	for offset := 0; ; {
		page, err := doc.Page(offset, budget)
		if err != nil {
			t.Fatal(err)
		}
		cost := tokens.Count(page.Text)
		if outline, _ := json.Marshal(page.Outline); len(page.Outline) > 0 && utf8.ValidString(text) && !strings.ContainsAny(string(outline), `\`) {
			cost += tokens.Count(string(outline))
		}
		if cost > budget && utf8.RuneCountInString(page.Text) > 1 || !utf8.ValidString(page.Text) {
			t.Fatalf("a page of %d tokens for a budget of %d: %q, %v", cost, budget, page.Text, page.Outline)
		}
		pages, joined = append(pages, page), joined+page.Text
		if page.NextOffset == 0 {
			break
		}
		if page.NextOffset <= offset {
			t.Fatalf("stuck at %d", offset)
		}
		offset = page.NextOffset
	}
	if joined != text {
		t.Fatalf("the pages do not add up to %q", text)
	}
	return pages
}

func TestPagesEndBetweenBlocks(t *testing.T) {
	for seed := range uint64(100) {
		parts := randomBlocks(seed)
		boundaries, end := map[int]bool{0: true}, 0
		for _, part := range parts {
			end += len(part)
			boundaries[end] = true
		}
		for _, page := range readAll(t, strings.Join(parts, ""), 100+int(seed)*3) {
			if !boundaries[page.NextOffset] {
				t.Fatalf("seed %d: a page ends inside a block: %q", seed, page.Text)
			}
		}
	}
}

func TestBlocksLargerThanAPage(t *testing.T) {
	code := "## Listing\n\n```\n" + strings.Repeat("fmt.Println(\"a line of code\")\n", 200) + "```\n"
	for _, page := range readAll(t, code, 100) {
		if !strings.HasSuffix(page.Text, "\n") || page.NextOffset > 0 && tokens.Count(page.Text) < 50 {
			t.Errorf("want whole lines that fill the page, got %q", page.Text)
		}
	}
	for _, unit := range []string{"a", "語", "😀", " ", "word ", "1,"} {
		for _, budget := range []int{1, 7, 100} {
			readAll(t, strings.Repeat(unit, 600), budget)
		}
	}
}

func TestOutline(t *testing.T) {
	manual := func(chapters int) string {
		var b strings.Builder
		for i := range chapters {
			fmt.Fprintf(&b, "## [Chapter %d](x)\n\n%s\n\n### Notes\n\nNone.\n\n", i, strings.Repeat("Herons wait. ", 100))
		}
		return b.String()
	}
	for _, c := range []struct{ chapters, deepest, atLeast int }{{5, 3, 6}, {12, 2, 10}, {200, 2, 8}} {
		text := manual(c.chapters)
		pages := readAll(t, text, 1000)
		entries, deepest := pages[0].Outline, 0
		for _, h := range entries {
			deepest = max(deepest, h.Level)
			if b := slices.Collect(outline.Blocks(text[h.Offset:]))[0]; b.Level != h.Level || outline.DropLinks(b.Title) != h.Title || h.Offset < pages[0].NextOffset {
				t.Errorf("%+v is not a heading of the rest", h)
			}
		}
		if len(entries) < c.atLeast || deepest != c.deepest || entries[len(entries)-1].Offset < len(text)*3/4 || pages[1].Outline != nil {
			t.Errorf("%d chapters: %+v", c.chapters, entries)
		}
	}
}

func FuzzPage(f *testing.F) {
	f.Add(strings.Join(randomBlocks(1), ""), uint8(60))
	f.Add("---\na: b\n---\nT\n==\n<!-- page 1 -->\n\n- ```\n[a](b", uint8(3))
	f.Fuzz(func(t *testing.T, text string, budget uint8) {
		text = strings.ToValidUTF8(text, "")
		readAll(t, text, 1+int(budget))
		for _, f := range []document.Format{document.Markdown, document.Text, document.PDF} {
			if got := reorder(text, "w3 a", f); len(got) < len(text) {
				t.Errorf("reordering lost text: %q", got)
			}
		}
		if got := outline.DropLinks(text); len(got) > len(text) {
			t.Errorf("dropping links added text: %q", got)
		}
	})
}
