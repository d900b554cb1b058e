package bundle

import (
	"archive/zip"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/testkit/ziptest"
)

func open(t *testing.T, xml string) *Bundle {
	return Open(t.Context(), ziptest.Of(t, map[string]string{"a.xml": xml}))
}

func TestNamesAsWritersSpellThem(t *testing.T) {
	b := Open(t.Context(), ziptest.Of(t, map[string]string{`Word\My Part.xml`: "text"}))
	if got := b.Bytes(Resolve("word/_rels/x", "../my%20part.xml")); got != "text" || b.Has("other") {
		t.Errorf("got %q, %v", got, b.Err())
	}
}

func TestEncodings(t *testing.T) {
	wide := "\xff\xfe" + strings.Join(strings.Split(`<?xml version="1.0" encoding="UTF-16"?><a>`, ""), "\x00") + "\x00\xe9\x00<\x00/\x00a\x00>\x00"
	for _, xml := range []string{"\ufeff<a>é</a>", wide, "<?xml version='1.0' encoding='ISO-8859-1'?><a>\xe9</a>"} {
		if b := open(t, xml); b.XML("a.xml").Value() != "é" {
			t.Errorf("%q: %v", xml, b.Err())
		}
	}
}

func TestStreamTakesOneAlternative(t *testing.T) {
	var got string
	root := open(t, `<a><body><p>1</p><mc:AlternateContent><mc:Choice><p>2</p><p>3</p></mc:Choice><mc:Fallback><p>old</p></mc:Fallback></mc:AlternateContent></body><p>4</p></a>`).
		Stream("a.xml", "body", func(n *Node) { got += n.Text })
	if got != "123" || root.Join("p") != "4" {
		t.Errorf("streamed %q, and kept %q", got, root.Join("p"))
	}
}

func TestBadXML(t *testing.T) {
	for xml, want := range map[string]error{
		"": ErrBroken, "<a><b>": ErrBroken, "<a></b>": ErrBroken, "</a>": ErrBroken,
		strings.Repeat("<a>", 300): ErrTooLarge, "<a>" + strings.Repeat("b", maxToken+1<<16) + "</a>": ErrTooLarge,
	} {
		if b := open(t, xml); b.XML("a.xml") != nil || !errors.Is(b.Err(), want) {
			t.Errorf("%.20q: %v", xml, b.Err())
		}
	}
}

func TestPartsThatAreRefusedUnread(t *testing.T) {
	for says, header := range map[string]zip.FileHeader{
		"limit of 256 MB": {Name: "a", UncompressedSize64: MaxUnpacked + 1},
		"encrypted":       {Name: "a", Flags: 1},
		"damaged":         {Name: "a", UncompressedSize64: 1, CompressedSize64: 4},
	} {
		var data strings.Builder
		archive := zip.NewWriter(&data)
		w, _ := archive.CreateRaw(&header)
		_, _ = w.Write([]byte("long"))
		_ = archive.Close()
		b := Open(t.Context(), data.String())
		if b.Bytes("a"); b.Err() == nil || !strings.Contains(b.Err().Error(), says) {
			t.Errorf("got %v, want %q", b.Err(), says)
		}
	}
}

func TestStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	b, rows := Open(ctx, ziptest.Of(t, map[string]string{"a": "<a><r/><r/><r/></a>"})), 0
	b.Stream("a", "a", func(*Node) { rows++; cancel() })
	if rows != 1 || !errors.Is(b.Err(), context.Canceled) {
		t.Errorf("read %d rows, %v", rows, b.Err())
	}
}
