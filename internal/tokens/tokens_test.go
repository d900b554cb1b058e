package tokens_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/tokens"
	"github.com/mcpack-dev/mcpack/internal/tokens/exact"
)

func rows(format string) string {
	var b strings.Builder
	for i := range 50 {
		sum := sha256.Sum256([]byte{byte(i)})
		fmt.Fprintf(&b, format, i*37, sum[:4])
	}
	return b.String()
}

func samples() map[string]string {
	return map[string]string{
		"prose": "The harbour was quiet that morning, and the fishermen, who had been waiting since dawn for the fog to lift, " +
			"talked about prices. Nobody expected the regulations to change before the following summer.",
		"html":     rows(`<li class="menu-item"><a href="/products/%d?ref=%x" title="See details">Garden furniture</a></li>` + "\n"),
		"json":     rows(`{"id":%d,"commit":"%x","status":"passed","author":{"name":"Ada","admin":false}},`),
		"code":     rows("\tif err := store.Put(ctx, %d, \"%x\"); err != nil {\n\t\treturn fmt.Errorf(\"saving the record: %%w\", err)\n\t}\n"),
		"logs":     rows("2025-03-01T10:15:42Z INFO request finished duration=%dms trace=%x path=/api/v1/users\n"),
		"chinese":  "每个账户每分钟最多可以发送六十个请求。超过限制后，服务器会返回错误，请稍后重试，或者联系管理员提高配额。",
		"japanese": "各アカウントは一分間に六十件までリクエストを送信できます。上限を超えた場合は、しばらく待ってから再試行してください。",
		"korean":   "각 계정은 분당 최대 육십 개의 요청을 보낼 수 있습니다. 한도를 넘으면 잠시 기다린 뒤에 다시 시도해 주세요.",
	}
}

// The upper bound is the looser: one price serves both everyday simplified
// Chinese, which is cheap, and traditional, which is not.
func TestEstimateIsNearTheCount(t *testing.T) {
	for name, text := range samples() {
		got, want := tokens.Estimate(text), exact.Count(text)
		if ratio := float64(got) / float64(want); ratio < 0.8 || ratio > 1.35 {
			t.Errorf("%s: estimated %d tokens, counted %d", name, got, want)
		}
	}
}

// A budget is only safe if no kind of text is free.
func TestEstimateGrowsWithAnyText(t *testing.T) {
	if n := tokens.Estimate(""); n != 0 {
		t.Errorf("empty text: %d tokens", n)
	}
	for _, unit := range []string{"a", "A", " ", "\n", "-", "7", "\x00", "\xff", "é", "😀"} {
		if n := tokens.Estimate(unit); n < 1 {
			t.Errorf("%q: %d tokens", unit, n)
		}
		if n := tokens.Estimate(strings.Repeat(unit, 10_000)); n < 100 {
			t.Errorf("a run of %q: %d tokens", unit, n)
		}
	}
}

func BenchmarkEstimate(b *testing.B) {
	for name, text := range samples() {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				tokens.Estimate(text)
			}
		})
	}
}
