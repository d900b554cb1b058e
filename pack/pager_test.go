package pack

import (
	"strings"
	"testing"
)

func TestPagerReadsAStreamOnce(t *testing.T) {
	whole := strings.Repeat("The tide comes in and goes out.\n\n", 50)
	p := NewReaderPager(strings.NewReader(whole), nil)
	var joined strings.Builder
	for offset, more := 0, true; more; {
		page, err := p.Page(t.Context(), offset, 60)
		if err != nil {
			t.Fatal(err)
		}
		joined.WriteString(page.Text)
		offset, more = page.NextOffset, page.NextOffset > 0
	}
	if joined.String() != whole || p.Size() != len(whole) {
		t.Errorf("got %q, of size %d", joined.String(), p.Size())
	}

	p = NewReaderPager(strings.NewReader(whole), &Options{Pages: "2"})
	_, first := p.Page(t.Context(), 0, 0)
	if _, again := p.Page(t.Context(), 0, 0); first == nil || again == nil || first.Error() != again.Error() {
		t.Errorf("got %v, and then %v", first, again)
	}
}
