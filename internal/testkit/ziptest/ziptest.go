// Package ziptest builds archives for the tests of formats that are stored as one.
package ziptest

import (
	"archive/zip"
	"io"
	"strings"
	"testing"
)

// Of returns an archive of the given contents, by name.
func Of(t testing.TB, files map[string]string) string {
	t.Helper()
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for name, content := range files {
		w, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(w, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
