package document

import (
	"testing"

	"github.com/mcpack-dev/mcpack/internal/document/fetch"
)

func TestIdentify(t *testing.T) {
	const page = "<!-- saved --><!DOCTYPE html><p>Hi"
	handed := func(body string) fetch.Resource { return fetch.Resource{Body: body, Handed: true} }
	for want, resources := range map[Format][]fetch.Resource{
		HTML: {
			handed(page), handed("<p>Hi"), handed("Hi <p>there</p>"), handed("<my-app>Hi</my-app>"),
			handed("<div><pre>\n# a comment\n```\n</pre></div>"),
			{Body: page, Path: "/index.php"}, {Body: "a &amp; b", MediaType: "text/html"},
			{Body: page, Path: "/paper.pdf"}, {Body: "<p>Hi", Path: "/A.HTM", MediaType: "text/plain"},
		},
		Markdown: {
			handed("Use Vec<T> or <stdio.h>."), handed("<p align=center><b>Tool</b></p>\n\n# Tool\n"), handed("Close it with `</div>`."),
			handed("<https://example.com> is the site."), handed("[a](b) and [c]"), handed("A file starts with %PDF-1.7."), handed(""),
			{Body: page, Path: "/notes.md"}, {Body: "# Hi", Path: "/llms.txt", MediaType: "text/plain"},
		},
		Text: {{Body: "# a comment\nprint('</p>')", Path: "/run.py"}, {Body: page, Path: "/page.txt", MediaType: "text/plain"}},
		JSON: {handed(`{"a": "<p>b</p>"}`), handed("{\"a\":\"</p>\"}\n{\"a\":2}\n"), {Body: `["<b>"]`, MediaType: "text/html"}},
		PDF:  {handed("%PDF-1.7"), {Body: "\x00\x01", Path: "/paper.pdf"}, {Body: "%PDF-1.4", MediaType: "text/html"}},
	} {
		for _, res := range resources {
			if got, _, err := identify(&res); got != want || err != nil {
				t.Errorf("%+v: format %d, %v; want %d", res, got, err, want)
			}
		}
	}
}
