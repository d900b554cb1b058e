package tokens

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tiktoken-go/tokenizer/codec"
)

func reference(t testing.TB, text string) int {
	t.Helper()
	n, err := codec.NewO200kBase().Count(text)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestVocabularyHoldsEveryToken(t *testing.T) {
	if !strings.HasPrefix(packed, header) || len(packed) > offsetMask {
		t.Fatalf("the vocabulary has another format or is too large (%d bytes)", len(packed))
	}
	v, published, rank := loadVocabulary(), sha256.New(), 0
	for at := uint32(len(header)); int(at) < len(packed); at += 1 + uint32(packed[at]) {
		if v.rank(tokenAt(at)) != at {
			t.Fatalf("token %d, %q, is not found", rank, tokenAt(at))
		}
		fmt.Fprintln(published, base64.StdEncoding.EncodeToString([]byte(tokenAt(at))), rank)
		rank++
	}
	// The digest that OpenAI's tiktoken expects of o200k_base.tiktoken.
	if got := hex.EncodeToString(published.Sum(nil)); got != "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d" {
		t.Errorf("the vocabulary's digest is %s", got)
	}
}

// tiktoken-go cuts white space at its first line break, where OpenAI's tiktoken,
// which gave these counts, cuts at the last.
func TestCountOfBlankLines(t *testing.T) {
	for text, want := range map[string]int{"a\n    \n    \n    \n    \nb": 4, "\t\n\t\n\n": 1} {
		if got := Count(text); got != want {
			t.Errorf("Count(%q) = %d, want %d", text, got, want)
		}
	}
}

func TestCountAgreesWithTiktoken(t *testing.T) {
	atoms := []string{
		"the", "The", "HTTP", "a", "Z", "x", "'s", "'LL", "'", "1", "2024", "½", " ", " ", "  ", "\t", "\n", "\r\n", "\u00a0", "\u3000",
		".", "/", "<", "--", "```", "é", "É", "\u0301", "ǅ", "ʰ", "日本語", "の", "한국", "Привет", "हिन्दी", "😀", "<|endoftext|>",
		strings.Repeat("ab", 40), strings.Repeat("=", 70),
	}
	random := rand.New(rand.NewPCG(1, 2))
	encoding := codec.NewO200kBase()
	for range 5000 {
		var b strings.Builder
		for range random.IntN(12) {
			b.WriteString(atoms[random.IntN(len(atoms))])
		}
		if want, _ := encoding.Count(b.String()); Count(b.String()) != want {
			t.Fatalf("Count(%q) = %d, want %d", b.String(), Count(b.String()), want)
		}
	}
}

func TestCountOfLongRuns(t *testing.T) {
	for _, unit := range []string{"a", " ", "\n", "-", "語", "Ab"} {
		text := strings.Repeat(unit, 70_000/len(unit))
		if got, want := Count(text), reference(t, text); got < want-1 || got > want+1 {
			t.Errorf("a run of %q: %d tokens, want %d", unit, got, want)
		}
	}
}

func TestCountOfInvalidUTF8(t *testing.T) {
	if n := Count("a\xff\xfeb" + strings.Repeat("\x80", 70_000)); n < 1000 {
		t.Errorf("Count = %d: bytes were lost", n)
	}
}

func samplePage(rows int) string {
	var b strings.Builder
	for i := range rows {
		fmt.Fprintf(&b, "    <tr class=\"row-%d\"><td>Invoice %x was paid in full.</td><td>支払い済み</td></tr>\n", i%7, i*i)
	}
	return b.String()
}

func TestSample(t *testing.T) {
	small := samplePage(10)
	if n, estimated := Sample(small); estimated || n != Count(small) {
		t.Errorf("small text: %d, estimated %v; want exactly %d", n, estimated, Count(small))
	}
	for name, text := range map[string]string{
		"rows":   samplePage(3000),
		"padded": strings.Repeat(" ", 500_000) + samplePage(20),
		"uneven": strings.Repeat("Plain words, and more of them. ", 4000) + strings.Repeat("q7Zx+", 9000),
	} {
		n, estimated := Sample(text)
		if want := Count(text); estimated == (name == "padded") || math.Abs(float64(n-want)) > 0.05*float64(want) {
			t.Errorf("%s: %d, estimated %v; want about %d", name, n, estimated, want)
		}
	}
}

func BenchmarkCount(b *testing.B) {
	for name, text := range map[string]string{"page": samplePage(1000), "one letter": strings.Repeat("a", 1<<20)} {
		b.Run(name+"/mcpack", func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Count(text)
			}
		})
		b.Run(name+"/tiktoken-go", func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				reference(b, text)
			}
		})
	}
}

func TestFit(t *testing.T) {
	for _, text := range []string{samplePage(50), strings.Repeat("a", 100_000), strings.Repeat("語", 5000)} {
		for _, budget := range []int{10, 100, 1000} {
			if n := Count(text[:Fit(text, budget)]); n > budget || n < budget*7/10 {
				t.Errorf("%.10q within %d tokens: got %d", text, budget, n)
			}
		}
		if end := Fit(text, math.MaxInt); end != len(text) {
			t.Errorf("%.10q without a bound: %d of %d bytes", text, end, len(text))
		}
	}
}
