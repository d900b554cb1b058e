package gateway

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

func TestFoldersThatSearchDocsMaySearch(t *testing.T) {
	home, elsewhere := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	project := filepath.Join(home, "project")
	if err := errors.Join(os.Mkdir(project, 0o700),
		os.WriteFile(filepath.Join(project, "a.md"), []byte("The port is 8080."), 0o600),
		os.WriteFile(filepath.Join(project, "keys.txt"), []byte("The port of the vault is 9090."), 0o600)); err != nil {
		t.Fatal(err)
	}
	arguments := string(rawjson.Must(map[string]string{"source": project, "query": "port"}))
	allowed := `"pack":{"allowDirs":[` + string(rawjson.Quote(project)) + `]}`
	rootsOf := func(dir string) string {
		return `{"roots":[{"uri":` + string(rawjson.Quote("file://"+filepath.ToSlash(dir))) + "}]}"
	}
	const refused = "searches only folders under"
	for _, c := range []struct {
		keys, roots string
		opts        Options
		want        []string
	}{
		{opts: Options{WorkDir: project}, want: []string{"8080", "!9090", "1 that pack may not open"}},
		{opts: Options{WorkDir: elsewhere}, want: []string{refused}},
		{opts: Options{WorkDir: home}, want: []string{refused}},
		{opts: Options{WorkDir: filepath.Dir(home)}, want: []string{refused}},
		{opts: Options{WorkDir: elsewhere}, roots: rootsOf(project), want: []string{"8080"}},
		{opts: Options{WorkDir: elsewhere}, roots: rootsOf(home), want: []string{refused}},
		{opts: Options{WorkDir: home}, keys: allowed, want: []string{"8080", "9090"}},
		{opts: Options{WorkDir: project, Strangers: true}, roots: rootsOf(project), want: []string{"only files under its pack.allowDirs"}},
		{opts: Options{Strangers: true}, keys: allowed, want: []string{"8080"}},
	} {
		bubble(t, func(r *rig, _, _ *fake.Server) {
			capabilities := "{}"
			if c.roots != "" {
				capabilities = `{"roots":{}}`
			}
			want(t, r.connect(r.open(c.keys, c.opts), capabilities, c.roots).call(docsTool, arguments), c.want...)
		})
	}
}

func TestRenderingIsOffOverHTTPUnlessAskedFor(t *testing.T) {
	for render, on := range map[string][2]bool{"": {true, false}, "auto": {true, true}, "always": {true, true}, "off": {false, false}} {
		settings := config.Pack{Render: render}
		fake.Equal(t, render, [2]bool{NewBrowser(settings, false) != nil, NewBrowser(settings, true) != nil}, on)
	}
}
