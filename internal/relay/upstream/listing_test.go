package upstream

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

func TestPages(t *testing.T) {
	const a, b = `{"name":"a"}`, `{"name":"b"}`
	for name, c := range map[string]struct {
		pages map[string]string // by the cursor's JSON
		want  string
	}{
		"cursors":                   {map[string]string{"": a + `],"nextCursor":"x"`, `"x"`: b + `],"nextCursor":null`}, a + "," + b},
		"an empty cursor leads on":  {map[string]string{"": a + `],"nextCursor":""`, `""`: b + `]`}, a + "," + b},
		"an empty cursor restarts":  {map[string]string{"": a + `],"nextCursor":""`, `""`: a + `],"nextCursor":""`}, a},
		"an empty cursor is denied": {map[string]string{"": a + `],"nextCursor":""`}, a},
		"a loop":                    {map[string]string{"": a + `],"nextCursor":"x"`, `"x"`: b + `],"nextCursor":"x"`}, a + "," + b},
	} {
		bubble(t, func(t *testing.T) {
			program := new(fake.Server).On(rpc.ListTools, func(_ *fake.Peer, params rawjson.Object) (string, *rpc.Error) {
				if page, ok := c.pages[string(params.Get("cursor"))]; ok {
					return `{"tools":[` + page + "}", nil
				}
				return "", rpc.Errorf(rpc.CodeInvalidParams, "bad cursor")
			})
			fake.Equal(t, name, tools(t, open(t, program, config.Server{}, Options{})), "["+c.want+"]")
		})
	}
}

// versioned lists another tool each time that it is asked.
func versioned(capabilities, more string) *fake.Server {
	var n atomic.Int32
	return (&fake.Server{Versions: fake.ModernOnly, Capabilities: capabilities}).On(rpc.ListTools, func(*fake.Peer, rawjson.Object) (string, *rpc.Error) {
		return fmt.Sprintf(`{"tools":[{"name":"v%d"}]%s}`, n.Add(1), more), nil
	})
}

func TestTTL(t *testing.T) {
	for name, c := range map[string]struct{ capabilities, ttl, soon, later, stopped string }{
		"none":                   {"", "", "v1", "v1", "v1"},
		"ten seconds":            {"", `,"ttlMs":10000`, "v1", "v2", "v3"},
		"zero":                   {"", `,"ttlMs":0`, "v2", "v3", "v3"},
		"zero, and it announces": {`{"tools":{"listChanged":true}}`, `,"ttlMs":0`, "v1", "v1", "v1"},
	} {
		opts := Options{CacheDir: t.TempDir()}
		t.Run(name, func(t *testing.T) {
			bubble(t, func(t *testing.T) {
				program := versioned(c.capabilities, c.ttl)
				s := open(t, program, config.Server{}, opts)
				want(t, tools(t, s), "v1")
				pass(time.Second)
				want(t, tools(t, s), c.soon)
				pass(20 * time.Second)
				want(t, tools(t, s), c.later)
				s.Close()
				pass(20 * time.Second)
				want(t, tools(t, open(t, program, config.Server{}, opts)), c.stopped)
			})
		})
	}
}

func TestChangesAreFollowedAndAnOldListIsRenewed(t *testing.T) {
	bubble(t, func(t *testing.T) {
		program := (&fake.Server{Capabilities: `{"prompts":{}}`}).List(fake.Tool("a")).Answer(rpc.ListPrompts, `{"prompts":[{"name":"p"}]}`)
		s := open(t, program, config.Server{}, Options{})
		tools(t, s)
		for range 100 {
			program.List(fake.Tool("b"))
		}
		pass(time.Second)
		want(t, tools(t, s), `"b"`)
		if n := len(program.Heard(rpc.ListTools)); n > 50 {
			t.Errorf("a flood of changes made %d lists", n)
		}
		program.Answer(rpc.ListPrompts, `{"prompts":[{"name":"q"}]}`)
		s.Refresh(t.Context(), rpc.ListPrompts)
		want(t, string(s.Status().Listing.Lists[rpc.ListPrompts][0]), `"q"`)

		pass(linger)
		fake.Equal(t, "processes that were only listed", len(program.Running()), 0)
		program.List(fake.Tool("c"))
		pass(maxCacheAge)
		want(t, tools(t, s), `"c"`)
		fake.Equal(t, "processes after the renewal", len(program.Running()), 0)
	})
}

func TestCachedListsDependOnTheClient(t *testing.T) {
	dir := t.TempDir()
	bubble(t, func(t *testing.T) {
		program := new(fake.Server).On(rpc.ListTools, func(p *fake.Peer, _ rawjson.Object) (string, *rpc.Error) {
			return fmt.Sprintf(`{"tools":[{"name":"asks: %v"}]}`, p.Hello.Object("capabilities").Has("elicitation")), nil
		})
		for _, c := range []struct {
			capabilities string
			anyListing   bool
			asks         bool
			starts       int
		}{{`{}`, false, false, 1}, {`{"elicitation":{}}`, false, true, 2}, {`{}`, false, false, 2}, {`{"elicitation":{}}`, false, true, 2}, {`{"roots":{}}`, true, true, 2}} {
			s := open(t, program, config.Server{}, Options{CacheDir: dir, AnyListing: c.anyListing, Capabilities: func() rawjson.Object { return rawjson.ObjectOf([]byte(c.capabilities)) }})
			want(t, tools(t, s), fmt.Sprint("asks: ", c.asks))
			fake.Equal(t, "starts after "+c.capabilities, program.Starts(), c.starts)
			s.Close()
		}
	})
}

func TestANewFolderUsesTheCacheUnlessTheServerMayBeAnother(t *testing.T) {
	for args, starts := range map[string]int{"-y package": 1, "run --rm image": 1, ".": 2, "main.py": 2, "-m main": 2, "--config=main.py": 2, "run dev": 2} {
		cache, folders := t.TempDir(), []string{t.TempDir(), t.TempDir()}
		bubble(t, func(t *testing.T) {
			program := new(fake.Server).List(fake.Tool("a"))
			for _, dir := range folders {
				fake.Equal(t, "the error", os.WriteFile(filepath.Join(dir, "main.py"), nil, 0o600), nil)
				want(t, tools(t, open(t, program, config.Server{Args: strings.Fields(args)}, Options{CacheDir: cache, WorkDir: dir})), `"a"`)
			}
			fake.Equal(t, "starts with "+args, program.Starts(), starts)
		})
	}
}

// The file was written by the first release, for this definition in the root folder.
func TestACacheOfVersion1(t *testing.T) {
	dir := t.TempDir()
	fake.Equal(t, "the error", os.CopyFS(dir, os.DirFS("testdata/v1")), nil)
	bubble(t, func(t *testing.T) {
		program := &fake.Server{}
		cfg, _ := config.Parse("/config.json", []byte(`{"mcpServers":{"s":{"command":"mcp-server-memory"}}}`))
		def := cfg.MCPServers["s"]
		want(t, tools(t, open(t, program, def, Options{CacheDir: dir, WorkDir: "/"})), "remember")
		fake.Equal(t, "starts", program.Starts(), 0)
	})
}
