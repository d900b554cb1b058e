package cli

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestPackCommand(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/docs":
			_, _ = io.WriteString(w, `<!doctype html><title>Docs</title><main><p>Each key may send 60 requests a minute.</p></main>`)
		case "/app":
			_, _ = io.WriteString(w, `<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>`)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(site.Close)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/pack",
		Setup: func(env *testscript.Env) error {
			env.Setenv("MCPACK_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("SITE", site.Listener.Addr().String())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}
