package e2e

import (
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/rpc"
)

func TestAScriptPausesForConfirmationsAndServersQuestions(t *testing.T) {
	eachPairing(t, func(t *testing.T, m mode, flags []string) {
		config := with(with(servers(flags, "my-shop"), "confirm", []string{"@destructive", "!my-shop__ask", "!my-shop__strict"}), "scripts", obj{"enabled": true})
		c := newHome(t, config).connect(m)
		c.answerWith(`{"action":"accept","content":{}}`)
		reply := c.call("run_script", obj{"code": `
			const params = {message: "Which one?", requestedSchema: {type: "object", properties: {}}};
			await Promise.all([tools.my_shop__wipe({n: 1}), tools.my_shop__wipe({n: 2})]);
			console.log(await tools.my_shop__ask({method: "elicitation/create", params}));
			(await tools.my_shop__echo({id: 9007199254740993})).arguments`})
		contains(t, reply, `"action":"accept"`, `{"id":9007199254740993}`)
		equal(t, strings.Count(c.asked(), "Run my-shop__wipe?"), 2)
		equal(t, strings.Count(c.asked(), "Which one?"), 1)
		contains(t, c.failure("run_script", obj{"code": "await tools.my_shop__strict({})"}), "Schema:", "line 1")
	})
}

func TestAScriptMovesAResultThatTheModelOnlyPreviewed(t *testing.T) {
	t.Parallel()
	c := newHome(t, servers(nil, "a")).connect(mode{})
	preview := c.result(rpc.CallTool, callOf("a__big", obj{"bytes": 270_000}))
	contains(t, rpc.ResultText(preview), "run_script")
	id := preview.Object("_meta").Object("mcpack/result").Text("id")
	equal(t, c.call("run_script", obj{"code": `const text = await result("` + id + `");
		[text.length > 2e5, (await tools.a__echo({text})).arguments.text === await tools.a__big({bytes: 270000})]`}), "[true,true]")
}
