package cli

import (
	"context"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpack-dev/mcpack/internal/auth"
	"github.com/mcpack-dev/mcpack/internal/auth/authtest"
	"github.com/mcpack-dev/mcpack/internal/config"
)

func TestTokenAndLoginCommands(t *testing.T) {
	issuer := authtest.New(t, authtest.Options{})
	crm := mcp.NewServer(&mcp.Implementation{Name: "crm"}, nil)
	mcp.AddTool(crm, &mcp.Tool{Name: "greet"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "hello from the CRM"}}}, nil, nil
	})
	remote := httptest.NewServer(issuer.Protect(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return crm }, &mcp.StreamableHTTPOptions{Stateless: true})))
	t.Cleanup(remote.Close)

	testscript.Run(t, testscript.Params{
		Dir:      "testdata/auth",
		Deadline: time.Now().Add(time.Minute), // a login would wait much longer for a browser that fails
		Setup: func(env *testscript.Env) error {
			env.Setenv("MCPACK_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("CRM", remote.URL+"/mcp")
			// Fetching the login page and following its redirect is all that a browser does here.
			env.Setenv("BROWSER", "mcpack pack --no-record")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"expire-access": func(*testscript.TestScript, bool, []string) { issuer.ExpireAccess() },
			// admits CONFIG NAME checks that the config takes the token just printed for NAME's.
			"admits": func(ts *testscript.TestScript, _ bool, args []string) {
				token, _, _ := strings.Cut(ts.ReadFile("stdout"), "\n")
				cfg, err := config.Load(ts.MkAbs(args[0]))
				ts.Check(err)
				r := httptest.NewRequest(http.MethodPost, "/mcp", nil)
				r.Header.Set("Authorization", "Bearer "+token)
				if who, _ := auth.New(cfg.Auth, nil, "", nil).Authenticate(httptest.NewRecorder(), r); who.Name != args[1] || strings.Contains(ts.ReadFile(args[0]), token) {
					ts.Fatalf("the token is %q's, or is itself in the config", who.Name)
				}
			},
		},
	})
}
