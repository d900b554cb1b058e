package fetch

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestFile(t *testing.T) {
	dir := t.TempDir()
	page := filepath.Join(dir, "a page.html")
	if err := os.WriteFile(page, []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
	for _, source := range []string{page, "~/a page.html", "file:///" + filepath.ToSlash(dir) + "/a%20page.html"} {
		path, _, _ := Locate(source)
		if res, err := File(path, nil); err != nil || res.Body != "text" {
			t.Errorf("%s: %+v, %v", source, res, err)
		}
	}

	missing := filepath.Join(dir, "missing.html")
	if err := os.Truncate(page, MaxFile+1); err != nil {
		t.Fatal(err)
	}
	for path, says := range map[string]string{missing: "no such file", dir: "is a folder", page: "100 MB"} {
		_, err := File(path, nil)
		wantError(t, err, BadInput, says)
		// A refusal reads the same whatever is there.
		_, err = File(path, func(string) error { return errors.New("not allowed") })
		wantError(t, err, BadInput, "cannot open "+path+": not allowed")
	}
}
