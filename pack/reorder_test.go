package pack

import (
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/document"
)

func TestReorder(t *testing.T) {
	const fenced = "## Setup\n\n````md\n# herons\n\n```\n## inner\n````\n\n"
	for name, c := range map[string]struct {
		text, query string
		format      document.Format
		want        string
	}{
		"code stays whole": {text: "# A\n\nx\n\n" + fenced, query: "herons", want: fenced + "# A\n\nx\n\n"},
		"code in a list":   {text: "# A\n\n# B\n1. ```\n   # x\n\n   ```\nherons\n", query: "herons", want: "# B\n1. ```\n   # x\n\n   ```\nherons\n\n# A\n\n"},
		"unclosed code":    {text: "# A\n\n# B\n~~~\nherons", query: "herons", want: "# B\n~~~\nherons\n~~~\n\n# A\n\n"},
		"subsections":      {text: "## A\n\n## Herons\n\n### Grey\n\n## C\n", query: "heron", want: "## Herons\n\n### Grey\n\n## A\n\n## C\n"},
		"title":            {text: "# Herons\n\n## A\n\n## Herons at night\n\n", query: "herons", want: "# Herons\n\n## Herons at night\n\n## A\n\n"},
		"underlined":       {text: "One\n---\na\n\nTwo\n---\nb\n\nherons\n", query: "herons", want: "Two\n---\nb\n\nherons\n\nOne\n---\na\n\n"},
		"front matter":     {text: "---\na: b\n---\n# A\n# Herons\n", query: "herons", want: "---\na: b\n---\n# Herons\n\n# A\n"},
		"no headings":      {text: "Ducks.\n\nHerons.", query: "herons", want: "Herons.\n\nDucks.\n\n"},
		"CJK":              {text: "## 概要\n\n鳥の話。\n\n## 料金\n\n月額料金は千円です。\n", query: "料金はいくら", want: "## 料金\n\n月額料金は千円です。\n\n## 概要\n\n鳥の話。\n\n"},
		"no match":         {text: "# A\n# B", query: "herons", want: "# A\n# B"},
		"JSON":             {text: "[1,\n\n\"herons\"]", query: "herons", format: document.JSON, want: "[1,\n\n\"herons\"]"},
		"PDF pages": {
			text: "<!-- page 1 -->\n\n# A\n\n# Herons\n\n<!-- page 2 -->\n\nmore\n\n<!-- page 3 -->\n\n# C\n", query: "herons", format: document.PDF,
			want: "<!-- page 1 -->\n\n# Herons\n\n<!-- page 2 -->\n\nmore\n\n<!-- page 1 -->\n\n# A\n\n<!-- page 3 -->\n\n# C\n",
		},
	} {
		if got := reorder(c.text, c.query, c.format); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestReorderDropsNothing(t *testing.T) {
	for seed := range uint64(100) {
		parts := randomBlocks(seed)
		got := reorder(strings.Join(parts, ""), "w3 w40", document.Markdown)
		if len(got) != len(strings.Join(parts, "")) {
			t.Fatalf("seed %d: the length changed", seed)
		}
		for _, part := range parts {
			if !strings.Contains(got, part) {
				t.Fatalf("seed %d: %q was lost or split", seed, part)
			}
		}
	}
}
