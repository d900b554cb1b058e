package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/document/extract/classify"
)

func writeGzip(t *testing.T, path, content string) {
	t.Helper()
	var buf bytes.Buffer
	w := gzip.NewWriter(&buf)
	fmt.Fprint(w, content)
	w.Close()
	if err := write(path, buf.Bytes()); err != nil {
		t.Fatal(err)
	}
}

func TestRun(t *testing.T) {
	dir := t.TempDir()
	corpus := filepath.Join(dir, "tiny")
	var truth strings.Builder
	for i := range 12 {
		text := fmt.Sprintf("The tide came in at %d and went out again.", i)
		fmt.Fprintf(&truth, `{"id":"%d","url":"https://site%[1]d.example/","type":"article","text":%q}`+"\n", i, text)
		writeGzip(t, filepath.Join(corpus, "pages", fmt.Sprint(i, ".html.gz")), "<p>"+text)
	}
	writeGzip(t, filepath.Join(corpus, "truth.jsonl.gz"), truth.String())

	c := config{output: filepath.Join(dir, "weights.bin"), models: filepath.Join(dir, "models"), folds: 2, corpora: []string{corpus}}
	for _, pass := range []string{"training", "reusing the folds' models"} {
		var out strings.Builder
		if err := run(c, &out); err != nil {
			t.Fatal(err)
		}
		if !regexp.MustCompile(`tiny +12 +1\.0000`).MatchString(out.String()) {
			t.Errorf("%s:\n%s", pass, out.String())
		}
	}
	var out strings.Builder
	if err := run(config{numbers: true, corpora: c.corpora}, &out); err != nil || !strings.Contains(out.String(), "every number of 12 pages") {
		t.Errorf("checking numbers: %v\n%s", err, out.String())
	}
	data, err := os.ReadFile(c.output)
	if err != nil {
		t.Fatal(err)
	}
	if err := new(classify.Model).UnmarshalBinary(data); err != nil {
		t.Error(err)
	}
}
