package pdf

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpack-dev/mcpack/internal/document/pagerange"
)

func TestConvert(t *testing.T) {
	r, err := Open(t.Context(), guide(), interpreted(Options{}))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	got, err := r.Text()
	if diff := cmp.Diff(guideMarkdown, got); diff != "" || err != nil || r.Title != "Field guide" {
		t.Errorf("title %q, %v (-want +got):\n%s", r.Title, err, diff)
	}
}

func TestRefusals(t *testing.T) {
	key := "<" + strings.Repeat("ab", 32) + ">"
	for name, c := range map[string]struct {
		data string
		want error
	}{
		"scanned":   {build("", picture), ErrScanned},
		"encrypted": {build("/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O "+key+" /U "+key+" >>", picture), ErrEncrypted},
		"cut short": {guide()[:len(guide())/2], ErrBroken},
		"no pages":  {build(""), ErrBroken},
		"empty":     {"", ErrBroken},
	} {
		if _, err := convert(t.Context(), c.data, interpreted(Options{})); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	_, err := convert(t.Context(), guide(), interpreted(Options{Pages: pagerange.Range{From: 5}}))
	if _, ok := errors.AsType[pagerange.Error](err); !ok {
		t.Errorf("pages past the end: got %v", err)
	}
}

func TestWhatThePageShows(t *testing.T) {
	one := func(content, page string) fixture { return fixture{contents: []string{content}, page: page} }
	field := func(y int, entries string) string {
		return fmt.Sprintf("<< /Type /Annot /Subtype /Widget /Rect [200 %d 320 %d] %s >>", y-4, y+12, entries)
	}
	const link = "/Annots [<< /Subtype /Link /Rect [91 596 140 610] /A << /S /URI /URI (https://example.org/a) >> >>]"
	for name, c := range map[string]struct {
		fixture
		opts Options
		want string
	}{
		"scripts": {
			fixture: one("BT /R 10 Tf 72 600 Td (Up to 10) Tj /R 7 Tf 4 Ts (9) Tj /R 10 Tf 0 Ts ( of CO) Tj /R 7 Tf -2 Ts (2) Tj /R 10 Tf 0 Ts ( for $75) Tj 4 Ts (3) Tj ET", ""),
			want:    "Up to 10<sup>9</sup> of CO<sub>2</sub> for $75<sup>3</sup>",
		},
		"link":     {fixture: one(text("R", 10, 72, 600, "See the survey. Then count."), link), want: "See [the survey](https://example.org/a). Then count."},
		"no links": {fixture: one(text("R", 10, 72, 600, "See the survey. Then count."), link), opts: Options{NoLinks: true}, want: "See the survey. Then count."},
		"struck":   {fixture: one(text("R", 10, 72, 600, "Now $40 $25")+"95 603 m 112 603 l S", ""), want: "Now ~~$40~~ $25"},
		"turned page": {
			fixture: one(text("R", 10, 72, 600, "the tide comes")+text("R", 10, 72, 588, "in at noon"), "/Rotate 270"),
			want:    "the tide comes in at noon",
		},
		"turned text": {fixture: one("BT /R 10 Tf 0 1 -1 0 100 72 Tm (the tide comes) Tj 0 -12 Td (in at noon) Tj ET", "/Rotate 90"), want: "the tide comes in at noon"},
		"typed on": {
			fixture: one(text("R", 10, 72, 600, "Seen: ________"), "/Annots [<< /Subtype /FreeText /Rect [102 596 160 612] /Contents (12 egrets) >>]"),
			want:    "Seen: 12 egrets",
		},
		"lam-alef": {fixture: one(text("A", 10, 72, 600, "bLk"), ""), want: "خلال"},
		"right to left, drawn as read": {
			fixture: one(text("A", 10, 83, 600, "k")+text("A", 10, 78, 600, "L")+text("A", 10, 72, 600, "b"), ""),
			want:    "خلال",
		},
		"past 16 bits": {fixture: one(text("A", 10, 72, 600, "2e + 1"), ""), want: "2𝑥 + 1"},
		"form": {
			fixture: fixture{
				contents:  []string{text("R", 10, 72, 600, "Name:") + text("R", 10, 72, 580, "Site:") + text("R", 10, 72, 560, "Member:") + text("R", 10, 72, 540, "PIN:")},
				catalogue: "/AcroForm << /Fields [5 0 R 7 0 R 8 0 R 9 0 R] >>", page: "/Annots [6 0 R 7 0 R 8 0 R 9 0 R]",
				extra: []string{
					"<< /FT /Tx /T (name) /V (Ada Finch) /Kids [6 0 R] >>", field(600, "/Parent 5 0 R"),
					field(580, "/FT /Ch /Ff 131072 /T (site) /V (n) /Opt [[(s) (South marsh)] [(n) (North marsh)]]"),
					field(560, "/FT /Btn /T (member) /V /Yes /AS /Yes"), field(540, "/FT /Tx /Ff 8192 /T (pin) /V (4321)"),
				},
			},
			want: "Name: Ada Finch\nSite: North marsh\nMember: [x]\nPIN:",
		},
		"grid": {
			fixture: one("72 560 100 40 re 172 580 100 20 re 172 560 100 20 re 72 600 100 20 re 172 600 100 20 re S\n"+
				text("R", 10, 76, 606, "Site")+text("R", 10, 176, 606, "Bird")+text("R", 10, 76, 576, "Marsh")+
				text("R", 10, 176, 586, "heron")+text("R", 10, 176, 566, "egret"), ""),
			want: "| Site | Bird |\n| --- | --- |\n| Marsh | heron |\n| Marsh | egret |",
		},
	} {
		got, err := convert(t.Context(), c.String(), interpreted(c.opts))
		if want := "<!-- page 1 -->\n\n" + c.want + "\n"; got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestUnreadPagesAreMarked(t *testing.T) {
	data := build("", text("R", 10, 72, 600, "Cover"), picture+"\n"+text("R", 10, 72, 20, "Stamp"), "")
	got, err := convert(t.Context(), data, interpreted(Options{}))
	if err != nil || !strings.Contains(got, "page 2: unread") || !strings.Contains(got, "Stamp") || !strings.Contains(got, "page 3: no text (blank)") {
		t.Errorf("got %q, %v", got, err)
	}
	got, err = convert(t.Context(), data+"11 0 obj\n<< /Type /Pa", interpreted(Options{}))
	if err != nil || !strings.HasPrefix(got, "<!-- page 1: the file is cut short") {
		t.Errorf("an update that was cut short: got %q, %v", got, err)
	}
}

// ledger has a running header, and a table whose header is on the first page alone.
func ledger(pages int) fixture {
	f := fixture{catalogue: "/Outlines 5 0 R", extra: []string{
		"<< /First 6 0 R /Last 7 0 R >>",
		"<< /Title (Spring) /Dest [11 0 R /Fit] /Next 7 0 R >>",
		"<< /Title (Autumn) /A << /S /GoTo /D [51 0 R /Fit] >> /Next 6 0 R >>",
	}}
	for n := 1; n <= pages; n++ {
		content := text("R", 10, 72, 760, "Ledger")
		if n == 1 {
			content += text("B", 10, 72, 184, "Item") + text("B", 10, 200, 184, "In") + text("B", 10, 300, 184, "Out")
		}
		for i := range 3 {
			content += text("R", 10, 72, 170-14*i, "Seed") + text("R", 10, 200, 170-14*i, fmt.Sprint(n)) + text("R", 10, 300, 170-14*i, "2.5")
		}
		f.contents = append(f.contents, content)
	}
	return f
}

func TestPagesAreReadOnTheirOwn(t *testing.T) {
	data := ledger(30).String()
	whole, err := convert(t.Context(), data, interpreted(Options{}))
	if err != nil || strings.Count(whole, "| Item | In | Out |") != 30 || strings.Count(whole, "Ledger") != 1 {
		t.Fatalf("got %q, %v", whole, err)
	}
	r, err := Open(t.Context(), data, interpreted(Options{}))
	if err != nil {
		t.Fatal(err)
	}
	_, err = r.Page(1)
	if loaded := len(r.sheets); err != nil || loaded > firstSamples+spreadSamples {
		t.Errorf("the first page took %d pages, %v", loaded, err)
	}
	bookmarks, _ := r.Bookmarks()
	if diff := cmp.Diff([]Bookmark{{Title: "Spring", Level: 1, Page: 1}, {Title: "Autumn", Level: 1, Page: 21}}, bookmarks); diff != "" {
		t.Errorf("bookmarks (-want +got):\n%s", diff)
	}
	r.Close()

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	r = r.Resume(ended)
	if _, err := r.Page(24); !errors.Is(err, context.Canceled) {
		t.Errorf("after the context ended: got %v", err)
	}
	r.Close()

	r = r.Resume(t.Context())
	defer r.Close()
	if page, err := r.Page(24); err != nil || !strings.Contains(whole, page+"<!-- page 25") {
		t.Errorf("page 24 is %q, %v", page, err)
	}
	if again, err := r.Text(); err != nil || again != whole {
		t.Errorf("pages read out of order differ, %v:\n%s", err, cmp.Diff(whole, again))
	}
}

func TestRange(t *testing.T) {
	got, err := convert(t.Context(), guide(), interpreted(Options{Pages: pagerange.Range{From: 3, To: 9}}))
	if err != nil || !strings.HasPrefix(got, "<!-- page 3 -->") || !strings.HasSuffix(guideMarkdown, got) {
		t.Errorf("got %q, %v", got, err)
	}
}
