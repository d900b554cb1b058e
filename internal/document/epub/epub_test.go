package epub

import (
	"errors"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/document/markdown"
	"github.com/mcpack-dev/mcpack/internal/testkit/ziptest"
)

func book(t *testing.T, locked string) string {
	return ziptest.Of(t, map[string]string{
		container:                 `<container><rootfiles><rootfile full-path="OPS/book.opf"/></rootfiles></container>`,
		"META-INF/encryption.xml": `<encryption><CipherReference URI="` + locked + `"/></encryption>`,
		"OPS/book.opf": `<package><metadata><dc:title>Herons</dc:title></metadata><manifest><item id="a" href="a%20z.xhtml"/><item id="b" href="text/b.xhtml"/></manifest>
			<spine><itemref idref="b"/><itemref idref="a"/><itemref idref="gone"/></spine></package>`,
		"OPS/text/b.xhtml": `<?xml version="1.0"?><html><head><title/><script src="a.js"/></head><body><h1>One<a id="top"/></h1>
			<p>See <a href="../a%20z.xhtml#end">the end</a><br/>or <a href='https://example.com/'>the site</a>.</p></body></html>`,
		"OPS/a z.xhtml": `<html><body><h1>Two</h1><pre><![CDATA[a <b> c]]></pre></body></html>`,
	})
}

func TestConvert(t *testing.T) {
	const want = "# One\n\nSee the end  \nor [the site](https://example.com/).\n\n# Two\n\n```\na <b> c\n```"
	got, err := Convert(t.Context(), book(t, "OPS/font.otf"), markdown.Options{})
	if err != nil || got.Markdown != want || got.Title != "Herons" || len(got.Notes) != 1 {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestDRM(t *testing.T) {
	if _, err := Convert(t.Context(), book(t, "OPS/text/b.xhtml"), markdown.Options{}); !errors.Is(err, errDRM) {
		t.Errorf("got %v", err)
	}
}
