package cli

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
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
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS PROGRAM ARG… runs a program that must fail with that status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				err := ts.Exec(args[1], args[2:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
					ts.Fatalf("got %v, want exit status %s", err, args[0])
				}
			},
		},
	})
}
