package gateway

import (
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

const takesTasks, handle = `{"extensions":{"` + rpc.TasksExtension + `":{}}}`, `{"taskId":"t1"}`

// withTasks makes a modern server answer its tool with the task t1, for a client that takes one.
func withTasks(s *fake.Server, tool, result string) {
	s.Versions = fake.ModernOnly
	s.On(tool, func(_ *fake.Peer, params rawjson.Object) (string, *rpc.Error) {
		if params.Object("_meta").Object(rpc.MetaCapabilities).Object("extensions").Has(rpc.TasksExtension) {
			return `{"resultType":"task","taskId":"t1","status":"working","ttlMs":7200000}`, nil
		}
		return "", nil
	})
	s.Answer(rpc.GetTask, `{"taskId":"t1","status":"completed","result":`+result+"}").Answer(rpc.CancelTask, "{}").Answer(rpc.UpdateTask, "{}")
}

func TestATaskBelongsToItsCaller(t *testing.T) {
	bubble(t, func(r *rig, a, b *fake.Server) {
		withTasks(a, "wipe", fake.Text(rows()))
		withTasks(b, "other", fake.Text("of b"))
		g := r.open("", Options{ManyClients: true})
		mine, theirs := visitor{g, ann, takesTasks}, visitor{g, bob, takesTasks}
		want(t, mine.ask(rpc.Discover, ""), rpc.TasksExtension)
		want(t, mine.ask(rpc.CallTool, callOf(discovery.CallTool, callOf("a__wipe", ""))), `"resultType":"task"`, `"t1"`)
		for _, method := range []string{rpc.GetTask, rpc.UpdateTask, rpc.CancelTask} {
			want(t, theirs.ask(method, handle), "-32602")
		}
		theirs.ask(rpc.CallTool, `{"name":"a__echo","_meta":{"io.modelcontextprotocol/relatedTaskIds":["t1"]}}`)
		want(t, a.Heard(rpc.CallTool), "!t1")

		second := rawjson.ObjectOf([]byte(mine.ask(rpc.CallTool, callOf("b__other", "")))).Object("result").Text("taskId")
		want(t, mine.ask(rpc.GetTask, `{"taskId":"`+second+`"}`), "of b", second)
		want(t, mine.ask(rpc.GetTask, handle), previewMark, "!"+middleRow)
		want(t, mine.ask(rpc.GetTask, handle), previewMark)

		// The next process may give t1 to someone else.
		a.Running()[0].Stop()
		pass(time.Second)
		want(t, mine.ask(rpc.GetTask, handle), "the task is lost")

		fake.Equal(t, "the error", g.Reload(r.config(`"roles":{"r":["a__*"]},"defaultRole":"r"`)), nil)
		want(t, mine.ask(rpc.GetTask, `{"taskId":"`+second+`"}`), "unknown")
		want(t, r.connect(r.open("", Options{}), takesTasks, "").call("a__wipe", ""), "wipe ran")
	})
}

func TestAnOpenTaskKeepsItsServer(t *testing.T) {
	for name, end := range map[string]func(visitor){
		"until its result":     func(v visitor) { want(t, v.ask(rpc.GetTask, handle), "done") },
		"until it is given up": func(v visitor) { v.ask(rpc.CancelTask, handle); pass(cancelGrace) },
		"until its ttl":        func(visitor) { pass(time.Hour) },
	} {
		bubble(t, func(r *rig, a, _ *fake.Server) {
			withTasks(a, "wipe", fake.Text("done"))
			v := visitor{r.open(`"mcpServers":{"a":{"command":"a","idleTimeout":"1s"}}`, Options{ManyClients: true}), ann, takesTasks}
			v.ask(rpc.CallTool, callOf("a__wipe", ""))
			pass(time.Hour)
			fake.Equal(t, "the error", v.g.Reload(r.config(`"mcpServers":{}`)), nil)
			pass(time.Minute)
			fake.Equal(t, "processes", len(a.Running()), 1)
			end(v)
			pass(time.Second)
			fake.Equal(t, "processes, held "+name, len(a.Running()), 0)
		})
	}
}

func TestTasksOfTheLegacyGeneration(t *testing.T) {
	bubble(t, func(r *rig, a, _ *fake.Server) {
		a.List(fake.Tool("research", `"execution":{"taskSupport":"required"}`))
		a.On("research", func(_ *fake.Peer, params rawjson.Object) (string, *rpc.Error) {
			if !params.Has("task") {
				return "", rpc.Errorf(rpc.CodeMethodNotFound, "it runs only as a task")
			}
			return `{"task":{"taskId":"t1","status":"working","ttl":null}}`, nil
		})
		a.Answer(rpc.GetTask, `{"taskId":"t1","status":"working"}`).On(rpc.TaskResult, func(p *fake.Peer, _ rawjson.Object) (string, *rpc.Error) {
			p.Sleep(time.Hour)
			return fake.Text(rows()), nil
		})
		c := r.connect(r.open("", Options{}), "{}", "")
		want(t, c.hello, `"tasks":{`)
		want(t, c.Ask(rpc.CallTool, `{"name":"a__research","task":{"ttl":60000}}`), `"task":{"taskId":"t1"`)
		want(t, c.Ask(rpc.GetTask, handle), "working")
		want(t, c.Ask(rpc.TaskResult, handle), previewMark)
		want(t, c.call(discovery.CallTool, callOf("a__research", "")), previewMark)
	})
}
