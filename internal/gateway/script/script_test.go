package script

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

func TestMain(m *testing.M) {
	Serve()
	os.Exit(m.Run())
}

// A world has the tools echo, fail, hang and meet, which answers when ten calls of it have come.
type world struct {
	meeting sync.WaitGroup
	hanging func()
}

func (w *world) Call(ctx context.Context, name string, arguments json.RawMessage) Answer {
	switch name {
	case "fail":
		return Answer{Err: errors.New("no luck"), Ran: true}
	case "hang":
		w.hanging()
		<-ctx.Done()
		return Answer{Err: ctx.Err(), Ran: true}
	case "meet":
		w.meeting.Done()
		w.meeting.Wait()
	case "echo", "db__echo":
	default:
		return Answer{Err: errors.New("Unknown tool: " + name)}
	}
	return Answer{Value: Value{string(arguments), true}, Ran: true}
}

func (*world) Stored(_ context.Context, id string) (string, error) {
	if id != "res_1" {
		return "", errors.New("there is no such result")
	}
	return "[{'id': 9007199254740993, 'ok': True}]", nil
}

func job(code string) Job {
	w := &world{hanging: func() {}}
	w.meeting.Add(10)
	return Job{Code: code, Tools: []string{"echo", "fail"}, Host: w, Clock: NewClock(), Limits: Limits{Timeout: time.Minute, MaxCalls: 20, MemoryMB: 32, AtOnce: 10}}
}

func replies(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		if got := NewRunner().Run(t.Context(), job(c[0])).Text(); got != c[1] {
			t.Errorf("%s\n got: %s\nwant: %s", c[0], got, c[1])
		}
	}
}

func TestScriptsAsModelsWriteThem(t *testing.T) {
	var cases [][2]string
	for _, code := range []string{
		"return (await tools.echo({n: 3})).n",
		"const a = 1; a + 2",
		"const a = 1\r\na + 2; // the sum; at last\r\n/* done */",
		"const a = [1, 2, 3]\na\n  .map(n => n)\n  .length",
		"const a = 1\nif (!a) return 0\na\n + 2",
		"let n = 0\nfor (const i of [1, 2])\n  n += i\nn",
		"let n = 0; for (const i of [1, 2]) { n += i }\n(n)",
		"async () => { return 3 }",
		"async ({tools}) => (await tools.echo({n: 3})).n",
		"// Count.\nasync function count() {\n  const n = 3\n  return n\n}",
		"const count = async () => 3;",
		"async function main() { return three() }\nfunction three() { return 3 }",
		"let n = 2; async function main() { return ++n }\nmain();",
		"let n = 2; main(); function main() { return ++n }",
		"(async () => 3)()",
		"export default async function () { return 3 }",
		"export const n = 3\nconst s = `\nexport default x`\nexport default async () => s.length - 17 + n",
		"```javascript\nreturn 3\n```\n",
		"\ufeff```\n1 + 2\n```",
		"#!/usr/bin/env node\nconst result = await tools.db.echo({n: 3}); result.n",
		"function f(n) { return n ? f(n - 1) : 3 }\nf(2000)",
	} {
		cases = append(cases, [2]string{code, "3"})
	}
	replies(t, append(cases, [][2]string{
		{"const a = 1;\n{a, b: 2}", `{"a":1,"b":2}`},
		{"console.log('kept'); function wipe() { console.log('wiped') }", "kept"},
		{"function wipe() { console.log('wiped') }\nfunction other() {}", "The script returned and printed nothing. Calls made: 0."},
		{"for (const n of [1, 2])\n  await tools.echo({n})", "The script returned and printed nothing. Calls made: 2."},
	}...))
}

func TestValues(t *testing.T) {
	replies(t, [][2]string{
		{"const [row] = await result('res_1'); return [await tools.echo(row), JSON.stringify(row), `${row.id}`]",
			`[{"id":9007199254740993,"ok":true},"{\"id\":9007199254740993,\"ok\":true}","9007199254740993"]`},
		{`JSON.parse('[-12345678901234567890123, 0.12345678901234568, "12345678901234567"]')`, `[-12345678901234567890123,0.12345678901234568,"12345678901234567"]`},
		{`[await tools.echo({id: 1234567890123456789}), "1234567890123456789", 5 / 1000000000000000000]`, `[{"id":1234567890123456789},"1234567890123456789",5e-18]`},
		{`await tools.echo({s: "é😀\0\n", when: new Date(0), gone: undefined})`, `{"s":"é😀\u0000\n","when":"1970-01-01T00:00:00.000Z"}`},
		{`const o = {m: new Map([[1, new Set([2])]])}; o.o = o; console.log("%s!", "a", o, undefined, NaN); return "b"`, "a! {\"m\":[[1,[2]]],\"o\":\"[circular]\"} undefined NaN\nb"},
		{`await Promise.allSettled([tools.fail()])`, `[{"status":"rejected","reason":{"name":"Error","message":"fail: no luck"}}]`},
		{`[Object.keys(tools), "echo" in tools, "x" in tools]`, `[["echo","fail"],true,false]`},
		{`[typeof require, typeof process, typeof fetch, typeof std, typeof os, typeof host, typeof host_send].every(t => t === "undefined")`, "true"},
	})
}

func TestGlobals(t *testing.T) {
	replies(t, [][2]string{
		{`const u = new URL("../b c?x=1&y=%C3%A9+z#h", "https://Example.com:443/a/b/"); const y = u.searchParams.get("y"); u.searchParams.set("x", "a&b"); [u, u.origin, y]`,
			`["https://example.com/a/b%20c?x=a%26b&y=%C3%A9+z#h","https://example.com","é z"]`},
		{`[URL.canParse("nope"), new URL("mailto:a@example.com").href, new URL("http://u:p@[::1]:8").href, String(new URLSearchParams({a: 1, b: "x y"}))]`,
			`[false,"mailto:a@example.com","http://u:p@[::1]:8/","a=1&b=x+y"]`},
		{`[btoa("h\xe9\0"), atob("aOkA") === "h\xe9\0", [...new TextEncoder().encode("é")], new TextDecoder().decode(new TextEncoder().encode("é😀"))]`, `["aOkA",true,[195,169],"é😀"]`},
		{`const a = {d: new Date(1), l: [new Set([1])]}; a.a = a; const b = structuredClone(a); [b.a === b, b.l !== a.l, +b.d, b.l[0].has(1)]`, `[true,true,1,true]`},
		{`for (const n of [1, 2, 3]) setTimeout(console.log, 1, n); clearTimeout(setTimeout(console.log, 0, "no"))`, "1\n2\n3"},
		{`let n = 0; await new Promise(done => { const id = setInterval(() => ++n === 3 && done(clearInterval(id)), 1) }); setTimeout(() => {}, 1e9); n`, "3"},
	})
}

func TestCallsRunSideBySideAndToTheirEnd(t *testing.T) {
	replies(t, [][2]string{
		{`(await Promise.all([...Array(10).keys()].map(n => tools.meet({n})))).map(r => r.n).join("")`, "0123456789"},
		{`[1].forEach(async n => console.log(await tools.echo(await tools.echo({n}))))`, `{"n":1}`},
		{`try { await tools.fail() } catch (e) { return e.message }`, "fail: no luck"},
	})
}

func TestFailuresTeach(t *testing.T) {
	for code, parts := range map[string][]string{
		"const a = 1\nconst b: number = 2":                      {"SyntaxError", "line 2: const b: number", "plain JavaScript", "No calls ran"},
		"```js\nif (true) {\n```":                               {"SyntaxError"},
		"import fs from 'fs'":                                   {"no imports"},
		"await import('os')":                                    {"no files, network"},
		"console.log('so far')\nfetch('x')":                     {"'fetch' is not defined", "line 2", "tools, result, console", "It printed:\nso far"},
		"await tools.echo({n: 1})\n\nawait tools.fail()":        {"fail: no luck", "line 3", `- echo {"n":1}: ok`, "- fail {}: failed"},
		"await tools.nope()":                                    {"Unknown tool: nope", "nope {}: not run"},
		"tools.fail(); return 1":                                {"no luck", "line 1"},
		"[1].forEach(async n => { await tools.echo(); n.a.b })": {"TypeError"},
		"setTimeout(() => { throw new Error('late') })":         {"late"},
		"await result('res_2')":                                 {"no such result"},
		"const result = await result('res_1')":                  {"another name"},
		"throw {code: 7}":                                       {`{"code":7}`},
		"JSON.parse(await tools.echo())":                        {"parsed already", "line 1"},
		"(await result('res_1'))[0].id + 1":                     {"BigInts"},
		"function f() { f() }\nf()":                             {"limit on recursion"},
		"const f = () => [1].map(f); f()":                       {"limit on recursion"},
		"await new Promise(() => {})":                           {"never settles"},
		"const a = []; for (;;) a.push(new Array(1e5).fill(1))": {"32 MB (scripts.memoryMB)"},
		"let a = null; for (;;) a = {a}":                        {"scripts.memoryMB"},
		"const s = 'x'.repeat(4e6); for (;;) tools.hang({s})":   {"scripts.memoryMB"},
		"for (;;) console.log('x'.repeat(1e5))":                 {"output passed the limit", "The end of what it printed"},
		"for (;;) setTimeout(() => {}, 1e6)":                    {"10000 timers"},
		"for (;;) try { await tools.echo() } catch {}":          {"20 calls (scripts.maxCalls)", "echo {}: ok"},
		"const a = {}; a.a = a; return a":                       {"JSON cannot hold the circular"},
		"return () => 1":                                        {"JSON cannot hold the function"},
		"return {mean: 0 / 0}":                                  {`NaN in the returned value (at "mean")`},
		"await tools.echo({m: new Map()})":                      {"Map in the arguments of echo", "No calls ran"},
		"return [tools.echo()]":                                 {"await it"},
		"return 1 //" + strings.Repeat("x", MaxCode):            {"limit of 1 MB"},
	} {
		report := NewRunner().Run(t.Context(), job(code))
		if report.Err == nil {
			t.Errorf("%.80s gave %s", code, report.Text())
		}
		fake.Want(t, report.Text(), parts...)
	}
}

func TestNothingOutlastsTheTimeLimit(t *testing.T) {
	for _, code := range []string{"for (;;) {}", "for (;;) await 0", "[].indexOf.call({length: 2 ** 50}, 1)", "await tools.hang()", "await new Promise(r => setTimeout(r, 1e9))"} {
		j := job(code)
		j.Timeout = 100 * time.Millisecond
		fake.Want(t, NewRunner().Run(t.Context(), j).Text(), "100ms (scripts.timeout)")
	}
}

func TestAPauseGivesNoTimeToCompute(t *testing.T) {
	j := job("for (;;) {}")
	j.Timeout = 100 * time.Millisecond
	resume, _ := j.Clock.Pause(t.Context())
	defer resume()
	fake.Want(t, NewRunner().Run(t.Context(), j).Text(), "scripts.timeout")
}

func TestCancellingStopsTheCalls(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	j := job("await tools.echo(); await tools.hang(); await tools.fail()")
	j.Host.(*world).hanging = cancel
	fake.Want(t, NewRunner().Run(ctx, j).Text(), "it was cancelled", "echo {}: ok", "hang {}: cancelled, and may have taken effect", "!fail {}")
}

func TestTheClockStandsStillInAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, began := NewClock(), time.Now()
		for range 2 {
			go func() {
				time.Sleep(time.Second)
				resume, _ := c.Pause(t.Context())
				time.Sleep(time.Hour)
				resume()
			}()
		}
		c.sleep(t.Context(), time.Minute)
		fake.Equal(t, "the wait", time.Since(began), 2*time.Hour+time.Minute)
		close(c.over)
		_, err := c.Pause(t.Context())
		fake.Equal(t, "a pause after the end", err, errOver)
	})
}

func TestValueOf(t *testing.T) {
	for result, want := range map[string]Value{
		`{"content":[{"type":"text","text":"x"}],"structuredContent":{"a":1}}`:                   {`{"a":1}`, true},
		`{"content":[{"type":"text","text":" [1]\n"}]}`:                                          {`[1]`, true},
		`{"content":[{"type":"text","text":"a"},{"type":"resource","resource":{"text":"[1]"}}]}`: {"a\n[1]", false},
		`{"content":[{"type":"image","data":"AA=="}]}`:                                           {`[{"type":"image","data":"AA=="}]`, true},
		`{"content":[]}`: {},
	} {
		fake.Equal(t, result, ValueOf(rawjson.ObjectOf([]byte(result))), want)
	}
}

func TestAKilledWorkerIsReported(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this looks in /proc")
	}
	j := job("await tools.echo(); await tools.hang()")
	j.Host.(*world).hanging = func() {
		lists, _ := filepath.Glob("/proc/self/task/*/children")
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for pid := range strings.FieldsSeq(string(children)) {
				id, _ := strconv.Atoi(pid)
				child, _ := os.FindProcess(id)
				_ = child.Kill()
			}
		}
	}
	j.Timeout = 10 * time.Second
	fake.Want(t, NewRunner().Run(t.Context(), j).Text(), "killed", "echo {}: ok")
}
