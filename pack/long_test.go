package pack

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/document/pagerange"
	"github.com/mcpack-dev/mcpack/internal/document/pdf"
)

// book stands in for a PDF with a chapter on every tenth page, and notes which pages are read.
type book map[int]bool

func (b book) Page(number int) (string, error) {
	b[number] = true
	text := fmt.Sprintf("<!-- page %d -->\n\n%s\n\n", number, strings.Repeat("The tide comes in – and goes out. ", 1+number%17))
	if number%10 == 0 {
		text += fmt.Sprintf("## %d. Tides of day %[1]d\n\nThey are high.\n\n", number)
	}
	return text, nil
}

func longBook(marked bool) (l *longPDF, whole string) {
	l = &longPDF{file: &pdf.File{Pages: pagerange.Range{From: 3, To: 200}}}
	for number := 3; number <= 200; number++ {
		text, _ := book{}.Page(number)
		whole += text
		if marked && number%10 == 0 {
			l.bookmarks = append(l.bookmarks, pdf.Bookmark{Title: fmt.Sprint("Tides of Day ", number), Level: 1, Page: number})
		}
	}
	return l, whole
}

func TestLongPDFPagesJoinToTheWhole(t *testing.T) {
	l, whole := longBook(true)
	for _, budget := range []int{0, 40, 700, 1 << 20} {
		var joined strings.Builder
		for offset, more := 0, true; more; {
			page, err := l.page(book{}, Document{Stats: textStats(1, true)}, offset, budget)
			if err != nil {
				t.Fatal(err)
			}
			if budget > 0 && tokens.Count(page.Text) > budget || page.Stats.Estimated == (page.Text == whole) {
				t.Fatalf("budget %d, offset %d: %d tokens, %+v", budget, offset, tokens.Count(page.Text), page.Stats)
			}
			joined.WriteString(page.Text)
			offset, more = page.NextOffset, page.NextOffset > 0
		}
		if joined.String() != whole {
			t.Errorf("budget %d: the pages are not the whole", budget)
		}
	}
}

func TestLongPDFOutline(t *testing.T) {
	const budget = 1200
	for _, marked := range []bool{true, false} {
		l, _ := longBook(marked)
		read := book{}
		first, err := l.page(read, Document{}, 0, budget)
		if err != nil || len(read) > 20 || len(first.Outline) < 5 {
			t.Fatalf("read %d pages for %+v, %v", len(read), first, err)
		}
		outline, _ := json.Marshal(first.Outline)
		if cost := tokens.Count(first.Text) + tokens.Count(string(outline)); cost > budget {
			t.Errorf("the first page costs %d", cost)
		}
		for _, h := range first.Outline {
			number := h.Title[strings.LastIndexByte(h.Title, ' ')+1:]
			want := map[bool]string{true: "## " + number + ". Tides", false: "<!-- page " + number + " "}[marked]
			if page, err := l.page(book{}, Document{}, h.Offset, budget); err != nil || !strings.HasPrefix(page.Text, want) {
				t.Errorf("%+v leads to %+v, %v", h, page, err)
			}
		}
	}
}

func TestLongPDFOffsets(t *testing.T) {
	l, whole := longBook(true)
	if page, err := l.page(book{}, Document{}, 5000, 0); err != nil || page.Text != whole[5000:] {
		t.Errorf("an offset that counts bytes: %v", err)
	}
	for _, offset := range []int{len(whole) + 1, 2 * pageStride, 201 * pageStride, 5*pageStride + 99_999, 5*pageStride + bookmarkBase} {
		_, err := l.page(book{}, Document{}, offset, 100)
		if failed, ok := errors.AsType[*Error](err); !ok || failed.Code != CodeUsage {
			t.Errorf("offset %d: got %v", offset, err)
		}
	}
}
