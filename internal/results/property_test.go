package results_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/results/jsontree"
)

// pieces are spelled as inside a JSON string. The last few are not well-formed
// text: halves of surrogate pairs, and bytes that are not UTF-8.
var pieces = []string{
	"word ", "x", "  ", `\n`, `\r\n`, `\t`, `\"`, `\\`, `\u0000`, `\u001b[0m`, "{", "]", ",", "<p>", "ERROR ", "## ", "1234567890",
	"é", "e\u0301", "日本語", "𠀋", "👩‍👩‍👧", `\ud83d\ude00`, "\u2028", "\ufeff", "\ufffd", "ﷺ",
	`\ud83d.`, `.\udc00`, "\xff", "\xe2\x82.",
}

func randomText(rng *rand.Rand) string {
	// A few pieces at a time give texts with no spaces, no lines, or only emoji.
	alphabet := make([]string, 1+rng.IntN(6))
	for i := range alphabet {
		alphabet[i] = pieces[rng.IntN(len(pieces))]
	}
	return `"` + repeat(300+rng.IntN(400), "", func(int) string { return alphabet[rng.IntN(len(alphabet))] }) + `"`
}

// checkResult holds any text to the promises: replies fit, and pages add up to
// the original without splitting a character.
func checkResult(t *testing.T, quoted, tool string, budget int) (shrunk bool) {
	t.Helper()
	f := newFixture(t, budget)
	f.call.Tool = tool
	out := f.Shrink(t.Context(), f.call, json.RawMessage(`{"content":[{"type":"text","text":`+quoted+`}]}`))
	preview := f.decode(out.Result)
	if f.id = out.ID; f.id == "" {
		return false
	}
	original := jsontree.Unquote(quoted)
	if jsontree.Find(original) != nil && strings.Contains(preview.note(), "preview") && !json.Valid([]byte(preview.sample())) {
		t.Errorf("the preview of JSON is not JSON: %s", preview.data())
	}
	var exactly, decoded, want string
	for offset := new(0); offset != nil; {
		v := f.read(`"offset":%d`, *offset)
		if v.IsError || v.data() == "" {
			t.Fatalf("no page at %d: %s", *offset, v.raw)
		}
		exactly, decoded, offset = exactly+v.data(), decoded+v.Content[1].Text, v.Meta.Result.NextOffset
	}
	if exactly != original {
		t.Errorf("the pages do not add up to %.200s", quoted)
	}
	// encoding/json spoils both halves of a split character, so this is a check
	// that does not depend on the code under test.
	if err := json.Unmarshal([]byte(quoted), &want); err != nil || decoded != want {
		t.Errorf("a client does not get back %.200s: %v", quoted, err)
	}
	f.read(`"query":"word x 日本語 error"`)
	if v := f.read(`"offset":%d`, len(original)/2); !strings.Contains(original, v.data()) {
		t.Errorf("a page from the middle is not in the original: %s", v.raw)
	}
	return true
}

func TestPagingGivesBackTheOriginal(t *testing.T) {
	rng, shrunk := rand.New(rand.NewPCG(1, 2)), 0
	for range 100 {
		if checkResult(t, randomText(rng), []string{"run", "read_file"}[rng.IntN(2)], 1+rng.IntN(250)) {
			shrunk++
		}
	}
	if shrunk < 80 {
		t.Errorf("only %d of the texts were over their budget", shrunk)
	}
}

func randomJSON(rng *rand.Rand, size int) string {
	if size <= 1 {
		text := randomText(rng)
		if rng.IntN(40) > 0 {
			text = `"` + pieces[rng.IntN(len(pieces))] + `"`
		}
		return []string{text, text, "null", "true", "-1.50e300", "18446744073709551617", "[]", "{ }"}[rng.IntN(8)]
	}
	n := 1 + rng.IntN(min(size, []int{2, 10, 200}[rng.IntN(3)]))
	if rng.IntN(2) == 0 {
		return "[" + repeat(n, ", ", func(int) string { return randomJSON(rng, (size-1)/n) }) + "]"
	}
	return "{" + repeat(n, ",\n", func(int) string {
		return `"` + pieces[rng.IntN(len(pieces))] + `" : ` + randomJSON(rng, (size-1)/n)
	}) + "}"
}

func TestAnyJSONHasAValidPreview(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 25 {
		checkResult(t, jsontree.Quote(strings.ToValidUTF8(randomJSON(rng, 400), "?")), "run", 100+rng.IntN(800))
	}
}

func TestEveryKindAtEveryBudget(t *testing.T) {
	for _, s := range samples {
		for _, budget := range []int{1, 160, 600} {
			if !checkResult(t, jsontree.Quote(s.make(100)), "run", budget) {
				t.Errorf("%s was not shrunk at %d", s.name, budget)
			}
		}
	}
}

func FuzzResult(f *testing.F) {
	for _, s := range samples {
		f.Add(s.make(9), uint8(0), uint16(100))
	}
	for _, text := range printedRows(9) {
		f.Add(text, uint8(0), uint16(200))
	}
	f.Add(sampleDiff(2), uint8(0), uint16(300))
	f.Add(sampleSnapshot(9), uint8(0), uint16(300))
	f.Add("[", uint8(255), uint16(90))
	f.Fuzz(func(t *testing.T, text string, times uint8, budget uint16) {
		text = strings.ToValidUTF8(text, "?")
		checkResult(t, jsontree.Quote(strings.Repeat(text, 1+min(int(times), 8000/(len(text)+1)))), "run", 1+int(budget%2000))
	})
}
