//go:build integration && linux

package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// timed returns the milliseconds that it takes to make a request n times.
func timed(b *testing.B, p pipe, n int, request []byte) func() float64 {
	p.exchange(b, request)
	return func() float64 {
		start := time.Now()
		for range n {
			p.exchange(b, request)
		}
		return float64(time.Since(start).Microseconds()) / 1000
	}
}

func scriptLine(format string, args ...any) []byte {
	return line(rpc.CallTool, callOf("run_script", obj{"code": fmt.Sprintf(format, args...)}))
}

// BenchmarkScript includes the start of the script's worker in every figure.
func BenchmarkScript(b *testing.B) {
	serve := func(b *testing.B) pipe {
		h := benchHome(b, obj{
			"mcpServers": obj{"e": obj{"command": installed(b, "mcp-server-everything")}, "t": faulty()},
			"scripts":    obj{"memoryMB": 1024, "maxCalls": 1000},
		})
		return h.pipe(h.binary, "serve")
	}
	b.Run("1000 calls, against direct ones", func(b *testing.B) {
		p := serve(b)
		direct := line(rpc.CallTool, callOf("call_tool", callOf("e__echo", obj{"message": "word"})))
		compare(b, "ms", timed(b, p, 1000, direct), timed(b, p, 1, scriptLine(`for (let i = 0; i < 1000; i++) await tools.e__echo({message: "word"})`)))
	})
	b.Run("ten slow calls, against one direct", func(b *testing.B) {
		p := serve(b)
		direct := line(rpc.CallTool, callOf("e__trigger-long-running-operation", obj{"duration": 0.1, "steps": 1}))
		ten := scriptLine(`await Promise.all([...Array(10)].map(() => tools.e__trigger_long_running_operation({duration: 0.1, steps: 1})))`)
		compare(b, "ms", timed(b, p, 1, direct), timed(b, p, 1, ten))
	})
	b.Run("50 MB, against 5", func(b *testing.B) {
		p := serve(b)
		const move = `await tools.t__strict({id: 1, text: await tools.t__big({bytes: %d})})`
		compare(b, "ms", timed(b, p, 1, scriptLine(move, 5<<20)), timed(b, p, 1, scriptLine(move, 50<<20)))
	})
}
