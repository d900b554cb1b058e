package notebook

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpack-dev/mcpack/internal/document/markdown"
)

func TestConvert(t *testing.T) {
	for source, want := range map[string]string{
		`{"nbformat": 4, "metadata": {"language_info": {"name": "python"}}, "cells": [
		{"cell_type": "markdown", "source": ["# Counts\n", "![map](data:image/png;base64,AAAA) ![b](attachment:b.png)"]},
		{"cell_type": "code", "source": "print(1 < 2)", "outputs": [
			{"output_type": "stream", "text": ["10%\r"]}, {"output_type": "stream", "text": "100%\r\nTrue\n"},
			{"output_type": "display_data", "data": {"image/png": "AAAA", "text/plain": "<Figure>"}},
			{"output_type": "execute_result", "data": {"text/plain": "a b", "text/html": "<style>p{}</style><table><tr><th>a<th>b<tr><td>1<td>2</table>"}},
			{"output_type": "error", "ename": "KeyError", "evalue": "3", "traceback": ["\u001b[0;31mKeyError\u001b[0m: 3"]}]},
		{"cell_type": "code", "source": [], "outputs": []}]}`: "# Counts\n![map]() ![b]()\n\n~~~python\nprint(1 < 2)\n~~~\n\nOutput:\n\n~~~\n100%\nTrue\n~~~\n\n~~~\n<Figure>\n~~~\n\n" +
			"| a | b |\n| --- | --- |\n| 1 | 2 |\n\n~~~\nKeyError: 3\n~~~",
		`{"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "heading", "level": 2, "source": "Old"},
		{"cell_type": "code", "language": "python", "input": ["1+1"], "outputs": [{"output_type": "pyout", "text": ["2"]}]}]}]}`: "## Old\n\n~~~python\n1+1\n~~~\n\nOutput:\n\n~~~\n2\n~~~",
	} {
		doc, err := Convert(source, markdown.Options{})
		if diff := cmp.Diff(strings.ReplaceAll(want, "~~~", "```"), doc.Markdown); diff != "" || err != nil || !Is(source) {
			t.Errorf("%v\n%s", err, diff)
		}
		if hasImages := strings.Contains(source, "image/png"); hasImages != (len(doc.Notes) == 1) {
			t.Errorf("the notes are %q", doc.Notes)
		}
	}
}
