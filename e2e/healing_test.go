package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/testkit/testserver"
)

const secret = "tok-Very/Secret+42"

// journaled is a home with one server, a, whose messages are in the file "journal".
func journaled(t *testing.T, settings obj, flags ...string) *home {
	h := newHome(t, nil)
	server := with(faulty(append(flags, "-journal", h.path("journal"))...), "env", obj{"API_TOKEN": secret, "REGION": "northern-lights"})
	for key, value := range settings {
		server[key] = value
	}
	h.configure(obj{"mcpServers": obj{"a": server}})
	return h
}

func (h *home) starts() int { return strings.Count("\n"+h.read("journal"), "\nstart ") }

func (h *home) cacheFiles() []string {
	files, _ := filepath.Glob(h.path("cache/catalogs/*.json"))
	return files
}

func TestADeadServerRestartsAndNoCallIsRepeated(t *testing.T) {
	t.Parallel()
	h := journaled(t, nil)
	c := h.connect(mode{})
	before := c.call("a__pid", nil)
	message := c.failure("a__die", nil)
	contains(t, message, "server a", "exit status 3", "may have taken effect", "the key *** was refused")
	if c.call("a__pid", nil) == before {
		t.Error("the same process answered")
	}
	equal(t, strings.Count(h.read("journal"), `"die"`), 1)
	lacks(t, message+c.process.stderr.String(), secret)
}

func TestFailedStartsBackOffAndRecover(t *testing.T) {
	t.Parallel()
	broken := filepath.Join(t.TempDir(), "broken")
	_ = os.WriteFile(broken, nil, 0o600)
	h := journaled(t, nil, "-fail-while", broken)
	c := h.connect(mode{})
	contains(t, c.failure("a__echo", nil), "exit status 3", "cannot log in with ***")
	eventually(t, "calls are turned away without a start", func() bool { return strings.Contains(c.failure("a__echo", nil), "the next try is in") })
	contains(t, strings.Join(c.search("echo").Notices, " "), "a is down: it exited")
	os.Remove(broken)
	eventually(t, "it works", func() bool { return !c.result(rpc.CallTool, callOf("a__echo", nil)).Bool("isError") })
	equal(t, len(c.search("echo").Notices), 0)
}

func TestTimeoutCancelsAndProgressExtends(t *testing.T) {
	t.Parallel()
	h := journaled(t, obj{"timeout": "1500ms"})
	c := h.connect(mode{})
	contains(t, c.failure("a__hang", nil), "server a", "timed out after 1.5s")
	eventually(t, "it is cancelled", func() bool { return strings.Contains(h.read("journal"), rpc.Cancelled) })
	slow := with(callOf("a__progress", obj{"steps": 20, "pause_ms": 100}), "_meta", obj{"progressToken": 1})
	equal(t, rpc.ResultText(c.result(rpc.CallTool, slow)), "done")
	equal(t, h.starts(), 1)
}

func TestAServerThatStopsReadingIsReplaced(t *testing.T) {
	t.Parallel()
	c := journaled(t, obj{"timeout": "1s"}).connect(mode{})
	c.call("a__deafen", nil)
	contains(t, c.failure("a__echo", obj{"more than a pipe holds": strings.Repeat("x", 1<<20)}), "timed out")
	eventually(t, "it works", func() bool { return !c.result(rpc.CallTool, callOf("a__echo", nil)).Bool("isError") })
}

func TestJunkIsLoggedAndSkipped(t *testing.T) {
	t.Parallel()
	h := journaled(t, nil)
	c := h.connect(mode{})
	contains(t, c.call("a__junk", nil), "junk")
	eventually(t, "it is logged", func() bool { return strings.Contains(c.process.stderr.String(), "Listening on stdio") })
	contains(t, c.failure("a__nan", nil), "not valid JSON")
	c.call("a__echo", nil)
	equal(t, h.starts(), 1)
}

func TestAServerThatPrintsItsInputStillWorks(t *testing.T) {
	t.Parallel()
	c := journaled(t, nil, "-echo-input").connect(mode{capabilities: everyCapability})
	equal(t, c.call("a__strict", obj{"id": 1, "after_ms": 100}), "done")
	equal(t, c.asked(), "")
}

func TestACachedReadOnlyMarkIsCheckedAgain(t *testing.T) {
	t.Parallel()
	extra := filepath.Join(t.TempDir(), "tools.json")
	_ = os.WriteFile(extra, []byte(`[{"name":"tidy","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]`), 0o600)
	h := journaled(t, nil, "-tools", extra)
	h.run("search", "tidy")
	_ = os.WriteFile(extra, []byte(`[{"name":"tidy","inputSchema":{"type":"object"}}]`), 0o600)
	contains(t, h.connect(mode{}).failure("call_readonly_tool", callOf("a__tidy", nil)), "not marked read-only")
}

func TestABareNameWaitsForServersThatMayShareIt(t *testing.T) {
	t.Parallel()
	c := newHome(t, obj{"mcpServers": obj{"quick": faulty(), "slow": faulty("-delay", "1s")}}).connect(mode{})
	c.call("quick__echo", nil)
	contains(t, c.failure("echo", nil), "quick__echo or slow__echo")
}

func TestAReloadDuringAStartLosesNoCall(t *testing.T) {
	t.Parallel()
	config := servers([]string{"-delay", "1500ms"}, "a")
	h := newHome(t, config)
	call := h.connect(mode{}).begin(rpc.CallTool, callOf("a__strict", obj{"id": 1}))
	h.configure(with(config, "expose", "all"))
	contains(t, string(call.wait().Result), "done")
}

func TestOneServerNeverBlocksAnother(t *testing.T) {
	t.Parallel()
	c := newHome(t, obj{"mcpServers": obj{"good": faulty(), "hung": faulty(), "loud": faulty(), "slow": faulty("-delay", "2m")}}).connect(mode{})
	c.toolNames()
	hung, loud := c.begin(rpc.CallTool, callOf("hung__hang", nil)), c.begin(rpc.CallTool, callOf("loud__flood", obj{"ms": 1500}))
	slow := c.begin(rpc.CallTool, callOf("slow__echo", nil))
	for len(loud.response) == 0 {
		c.call("good__echo", nil)
	}
	equal(t, len(hung.response)+len(slow.response), 0)
	reply := c.search("good echo")
	equal(t, reply.Tools[0].Name, "good__echo")
	equal(t, strings.Join(reply.Notices, ","), "slow is starting")
	if size := len(c.process.stderr.String()); size > 10_000 {
		t.Errorf("the flood put %d bytes in the log", size)
	}
}

func TestTheSizeLimitFailsOneCallAlone(t *testing.T) {
	t.Parallel()
	h := journaled(t, obj{"results": obj{"maxTokens": 0}})
	c := h.connect(mode{})
	if got := c.request(rpc.CallTool, callOf("a__big", obj{"bytes": rpc.MaxMessage - 200})); len(got.Result) < rpc.MaxMessage-300 {
		t.Errorf("a result just under the limit gave %d bytes, %v", len(got.Result), got.Error)
	}
	for _, idLast := range []bool{false, true} {
		contains(t, c.failure("a__big", obj{"bytes": rpc.MaxMessage + 200_000, "id_last": idLast}), "server a", "over the limit of 64 MB")
	}
	request := c.begin(rpc.CallTool, nil)
	request.wait()
	c.pending[`"big"`] = request.response
	c.write(&rpc.Message{ID: rawjson.Quote("big"), Method: rpc.CallTool, Params: []byte(`{"x":"` + strings.Repeat("x", rpc.MaxMessage) + `"}`)})
	contains(t, request.wait().Error.Message, "over the limit of 64 MB")
	c.call("a__echo", nil)
	equal(t, h.starts(), 1)
}

func TestEachKindOfServerIsReachedAndRemembered(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{{"-probe", "ignore"}, {"-probe", "exit"}, {"-modern", "-delay", "1500ms"}} {
		t.Run(strings.Join(flags, " "), func(t *testing.T) {
			t.Parallel()
			h := journaled(t, nil, flags...)
			h.connect(mode{modern: true}).call("a__echo", nil)
			h.write("journal", "")
			h.connect(mode{modern: true}).call("a__echo", nil)
			equal(t, h.starts(), 1)
			equal(t, strings.Contains(h.read("journal"), rpc.Discover), flags[0] == "-modern")
		})
	}
}

// A server that has both generations may have tools that work in only one.
func TestEachClientGetsItsOwnGeneration(t *testing.T) {
	t.Parallel()
	modern := func(c *client) bool { return strings.Contains(c.call("a__echo", nil), rpc.MetaVersion) }
	h := journaled(t, nil, "-both")
	equal(t, modern(h.connect(mode{})), false)
	equal(t, modern(h.connect(mode{modern: true})), true)

	e := h.listen("serve")
	old, plain, recent := e.connect(mode{capabilities: everyCapability}), e.connect(mode{}), e.connect(mode{modern: true})
	equal(t, modern(old), false)
	equal(t, modern(recent), true)
	equal(t, plain.call("a__pid", nil), old.call("a__pid", nil))
	recent.call("a__grow", obj{"tool": obj{"name": "novel"}})
	eventually(t, "the second process's change shows", func() bool { return recent.search("novel").TotalAvailable == testserver.Tools+6 })

	e = journaled(t, obj{"protocol": "legacy"}, "-both").listen("serve")
	equal(t, e.connect(mode{modern: true}).call("a__pid", nil), e.connect(mode{capabilities: everyCapability}).call("a__pid", nil))
}

func TestACachedServerStartsOnItsFirstCall(t *testing.T) {
	t.Parallel()
	extra := filepath.Join(t.TempDir(), "tools.json")
	h := journaled(t, nil, "-tools", extra, "-instructions", "Use $API_TOKEN in $REGION.")
	if _, stderr, status := h.run("search", "echo"); status != 0 {
		t.Fatal(stderr)
	}
	_ = filepath.WalkDir(h.path("cache"), func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		lacks(t, string(data), secret, "northern-lights")
		return nil
	})
	h.write("journal", "")
	_ = os.WriteFile(extra, []byte(`[{"name":"novel","inputSchema":{"type":"object"}}]`), 0o600)

	c := h.connect(mode{})
	c.toolNames()
	reply := c.search("echo")
	equal(t, reply.Instructions["a"], "Use *** in northern-lights.")
	equal(t, reply.TotalAvailable, testserver.Tools+5)
	equal(t, c.listed(rpc.ListPrompts, "prompts", "name"), "a__greet")
	equal(t, h.starts(), 0)

	c.call("a__echo", nil)
	equal(t, c.search("novel").Tools[0].Name, "a__novel")
}

func TestOldAndDamagedCachesAreReplaced(t *testing.T) {
	t.Parallel()
	extra := filepath.Join(t.TempDir(), "tools.json")
	h := journaled(t, nil, "-tools", extra)
	h.run("search", "echo")
	_ = os.WriteFile(extra, []byte(`[{"name":"novel","inputSchema":{"type":"object"}}]`), 0o600)
	old := time.Now().Add(-48 * time.Hour)
	_ = os.Chtimes(h.cacheFiles()[0], old, old)
	c := h.connect(mode{})
	eventually(t, "it is refreshed", func() bool { return c.search("novel").TotalAvailable == testserver.Tools+6 })
	c.hangUp(nil)
	c.process.exitsWithin(patience)

	for _, damage := range []string{`{"version":1,"tools":[{"na`, `{"version":2,"tools":[]}`, ""} {
		_ = os.WriteFile(h.cacheFiles()[0], []byte(damage), 0o600)
		stdout, _, _ := h.run("search", "novel")
		contains(t, stdout, "a__novel")
	}
}

func TestTheCacheIsKeyedByWorkingDirectory(t *testing.T) {
	t.Parallel()
	h := journaled(t, nil)
	var gateways []*client
	for _, dir := range []string{h.dir, h.dir, t.TempDir()} {
		p := h.command(h.binary, "serve")
		p.Dir = dir
		gateways = append(gateways, h.attach(mode{}, p))
	}
	for _, c := range gateways {
		c.call("a__echo", nil)
	}
	equal(t, len(h.cacheFiles()), 2)
}

func TestTheConfigReloads(t *testing.T) {
	t.Parallel()
	h := newHome(t, servers(nil, "kept", "removed"))
	c := h.connect(mode{})
	c.follow()
	pid := c.call("kept__pid", nil)
	c.call("removed__pid", nil)
	running := c.begin(rpc.CallTool, callOf("removed__echo", obj{"after_ms": 2000}))

	h.configure(with(servers(nil, "kept", "added"), "confirm", []string{"*__wipe"}))
	c.awaitNotes(rpc.ToolsChanged, 1)
	c.call("added__echo", nil)
	contains(t, c.failure("removed__echo", nil), "Unknown tool")
	contains(t, c.failure("kept__wipe", nil), "confirm")
	equal(t, c.call("kept__pid", nil), pid)
	contains(t, string(running.wait().Result), "after_ms")

	for content, why := range map[string]string{"{\n\"expose\": \"some\"}": "config.json:2: expose", "": "is empty"} {
		h.write("config.json", content)
		eventually(t, "it says why", func() bool { return strings.Contains(c.process.stderr.String(), why) })
		c.call("added__echo", nil)
	}
}

func TestServersSeeOnlyTheirOwnPrivateVariables(t *testing.T) {
	t.Parallel()
	h := newHome(t, obj{"privateEnv": []string{"CRM_KEY"}, "mcpServers": obj{"crm": with(faulty(), "env", obj{"CRM_KEY": "${CRM_KEY}"}), "other": faulty()}})
	h.env = []string{"CRM_KEY=$(a b) ${HOME}"}
	c := h.connect(mode{})
	equal(t, c.call("crm__getenv", obj{"name": "CRM_KEY"}), "$(a b) ${HOME}")
	equal(t, c.call("other__getenv", obj{"name": "CRM_KEY"}), "")
}
