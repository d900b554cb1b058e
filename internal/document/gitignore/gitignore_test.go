package gitignore

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each case is a .gitignore, the names that git ignores under it, and those that it keeps. A folder's ends in a slash.
var cases = []struct{ patterns, ignored, kept string }{
	{"*.log\n!keep.log", "a.log d/b.log", "keep.log d/keep.log a.logs"},
	{"build/", "build/ d/build/", "e/build builder/"},
	{"/top.md\nd/mid.md", "top.md d/mid.md", "d/top.md e/d/mid.md"},
	{"docs/**", "docs/a.md docs/d/", "docs/ e/docs/a.md"},
	{"**/gen/*.md\na/**/z", "gen/a.md d/e/gen/a.md a/z a/b/c/z", "gen/d/a.md b/a/z"},
	{"*\n!*/\n!*.md", "a.txt d/a.txt", "a.md d/ d/a.md"},
	{"# comment\n\\#hash\n\\!bang\nspace  \r\n", "#hash !bang space", "comment"},
	{"v[0-9].md\n[!a]x\nq?", "v1.md bx q1", "va.md ax q"},
	{"a**b\n[", "axb ab", "a/b ["},
}

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range cases {
		dir := t.TempDir()
		write(t, filepath.Join(dir, ".gitignore"), c.patterns)
		rules := Rules{}.Within(dir, "")
		for names, want := range map[string]bool{c.ignored: true, c.kept: false} {
			for name := range strings.FieldsSeq(names) {
				if rules.Ignore(strings.CutSuffix(name, "/")) != want {
					t.Errorf("under %q, ignoring %s is not %t", c.patterns, name, want)
				}
			}
		}
	}
}

func TestRulesFromAbove(t *testing.T) {
	top := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(top, "settings"))
	for name, text := range map[string]string{
		"settings/git/ignore": "mine.md", ".git/info/exclude": "local.md", ".gitignore": "/docs/draft.md\nsite/\n*.tmp", "docs/.gitignore": "!keep.tmp",
	} {
		write(t, filepath.Join(top, name), text)
	}
	docs := filepath.Join(top, "docs")
	rules := Above(docs).Within(docs, "")
	for name, want := range map[string]bool{"mine.md": true, "local.md": true, "draft.md": true, "a.tmp": true, "keep.tmp": false, "d/draft.md": false} {
		if rules.Ignore(name, false) != want {
			t.Errorf("ignoring %s is not %t", name, want)
		}
	}
	if Above(filepath.Join(top, "site")).Ignore("a.tmp", false) {
		t.Error("an ignored folder that is asked for by name should be searched whole")
	}
}
