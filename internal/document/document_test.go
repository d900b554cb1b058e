package document

import (
	"errors"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/testkit/ziptest"
)

func wordFile(t *testing.T) string {
	return ziptest.Of(t, map[string]string{
		"_rels/.rels":       `<Relationships><Relationship Type="/officeDocument" Target="word/document.xml"/></Relationships>`,
		"word/document.xml": "<document><body><p><r><t>Hello</t></r></p></body></document>",
	})
}

func TestContentOutweighsTheName(t *testing.T) {
	for _, res := range []fetch.Resource{
		{Body: wordFile(t), Path: "/a.xlsx"}, {Body: wordFile(t), Path: "/a.pdf"}, {Body: wordFile(t), MediaType: "text/html"}, {Body: wordFile(t), Handed: true},
		{Body: "<html><p>Hello", Path: "/login.docx"}, {Body: "<html><p>Hello", Path: "/export.xls"},
		{Body: `{"cells": [{"cell_type": "markdown", "source": "Hello"}], "nbformat": 4}`, MediaType: "application/json"},
	} {
		if got, err := Convert(t.Context(), &res, Options{}); got.Markdown != "Hello" || err != nil {
			t.Errorf("%s %s: %q, %v", res.Path, res.MediaType, got.Markdown, err)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	const compound = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00\x00"
	for says, res := range map[string]fetch.Resource{
		"old binary":          {Body: compound, Path: "/a.doc"},
		"encrypted":           {Body: compound + strings.Join(strings.Split("EncryptedPackage", ""), "\x00"), Path: "/a.xlsx"},
		"cut short":           {Body: wordFile(t)[:99], Path: "/a.docx"},
		"its extension":       {Body: "a,b\n1,2\n", Path: "/a.xlsx"},
		"notebook is damaged": {Body: `{"cells": [`, Path: "/a.ipynb"},
		"application/zip":     {Body: ziptest.Of(t, map[string]string{"a": "b"}), Path: "/a.zip"},
	} {
		_, err := Convert(t.Context(), &res, Options{})
		if got, ok := errors.AsType[*fetch.Error](err); !ok || got.Kind != fetch.BadInput || !strings.Contains(got.Message, says) {
			t.Errorf("%s: got %v, want %q", res.Path, err, says)
		}
	}
}

func TestPageThatOnlyLeadsToAnother(t *testing.T) {
	for page, want := range map[string]string{
		`<html><meta http-equiv=Refresh content="0;URL='https://ada:pw@example.com/new?token=pw'"><script src=a.js></script>`: "This page forwards to <https://example.com/new?token=REDACTED>, which was not read.",
		`<html><frameset><frame src="https://example.com/main"></frameset>`:                                                   "This page frames <https://example.com/main>, which was not read.",
		`<html><p>Hi</p><iframe src="https://example.com/count" style="display: none"></iframe>`:                              "Hi",
	} {
		if got, err := Convert(t.Context(), &fetch.Resource{Body: page}, Options{}); got.Markdown != want || err != nil {
			t.Errorf("%s gave %q, %v", page, got.Markdown, err)
		}
	}
}
