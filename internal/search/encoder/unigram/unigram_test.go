package unigram

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func parse(t testing.TB, path string) *Tokenizer {
	t.Helper()
	data := read(t, path)
	tokenizer, err := Parse(data)
	if err != nil || !Describes(data) {
		t.Fatalf("%s is not taken for a Unigram tokenizer: %v", path, err)
	}
	return tokenizer
}

// matchReference compares with the ids that ../testdata/make_reference.py recorded.
func matchReference(t *testing.T, tokenizer *Tokenizer, path string) {
	t.Helper()
	var cases []struct {
		Text string
		IDs  []int32
	}
	if err := json.Unmarshal(read(t, path), &cases); err != nil || len(cases) == 0 {
		t.Fatalf("no reference: %v", err)
	}
	for _, c := range cases {
		if ids := tokenizer.Encode(c.Text, 128); !slices.Equal(ids, c.IDs) {
			t.Errorf("%+.80q: ids %v, want %v", c.Text, ids, c.IDs)
		}
	}
}

const small = "testdata/tokenizer.json"

func TestMatchesHuggingFace(t *testing.T) { matchReference(t, parse(t, small), "testdata/ids.json") }

func TestHasAndFits(t *testing.T) {
	tokenizer := parse(t, small)
	if !tokenizer.Has("th") || tokenizer.Has("thx") {
		t.Error("Has does not follow the vocabulary")
	}
	if pieces := len(tokenizer.scores); tokenizer.Fits(pieces) || !tokenizer.Fits(pieces+1) {
		t.Error("Fits does not count <mask>, which follows the pieces")
	}
}

func TestParseRefuses(t *testing.T) {
	sound := string(read(t, small))
	for _, c := range []struct {
		old, text, want string
		unsupported     bool
	}{
		{`"Precompiled"`, `"NFKC"`, "Unigram", true},
		{`"WhitespaceSplit"`, `"Digits"`, "Unigram", true},
		{`"always"`, `"first"`, "Unigram", true},
		{`"byte_fallback":false`, `"byte_fallback":true`, "Unigram", true},
		{`"unk_id":0`, `"unk_id":9999`, "unknown token", false},
		{`["<s>",0.0]`, `["<S>",0.0]`, "lacks <s>", false},
		{`["<s>",0.0]`, `7`, "entry 1", false},
		{`["<s>",0.0]`, `["<s>"]`, "entry 1", false},
		{`["<s>",0.0]`, `[]`, "entry 1", false},
		{`"precompiled_charsmap":"`, `"precompiled_charsmap":"////`, "cut short", false},
	} {
		_, err := Parse([]byte(strings.Replace(sound, c.old, c.text, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, errors.ErrUnsupported) != c.unsupported {
			t.Errorf("%s: error %v, want %q", c.text, err, c.want)
		}
	}
}

func TestDamagedRulesStillGiveTokens(t *testing.T) {
	tokenizer, r := parse(t, small), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		trie := tokenizer.rules.trie
		trie[r.IntN(len(trie))] = byte(r.Uint32())
		if ids := tokenizer.Encode("the ｅ\u0301 ﬁle ½", 99); len(ids) < 2 {
			t.Fatalf("ids %v", ids)
		}
	}
}

func FuzzEncode(f *testing.F) {
	tokenizer := parse(f, small)
	f.Add("the ﬁle 天\xff <s>e\u0301 ▁", uint8(3))
	f.Add(strings.Repeat("天气", maxWord), uint8(200))
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		whole, cut := tokenizer.Encode(text, 1<<20), tokenizer.Encode(text, 2+int(room))
		if want := append(slices.Clone(whole[:min(len(whole)-1, 1+int(room))]), tokenizer.end); !slices.Equal(cut, want) {
			t.Errorf("cut to %v, want %v", cut, want)
		}
	})
}
