package wordpiece

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Agreement with Hugging Face's tokenizer is tested in the encoder, against recorded ids.

func parse(t testing.TB, normalizer string) *Tokenizer {
	t.Helper()
	tokenizer, err := Parse(fmt.Appendf(nil, `{"normalizer": {"type": "BertNormalizer", %s},
		"model": {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 8,
		"vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "caf": 3, "##e": 4, "##é": 5, "Caf": 6, "!": 7}}}`, normalizer))
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

func TestEncode(t *testing.T) {
	for _, c := range []struct {
		normalizer, text string
		want             []int32
	}{
		{`"lowercase": true`, "Café!", []int32{1, 3, 4, 7, 2}},
		{`"lowercase": false`, "Café!", []int32{1, 6, 5, 7, 2}},
		{`"lowercase": true, "strip_accents": false`, "Café", []int32{1, 3, 5, 2}},
		{`"lowercase": true`, "cafex caf\xffe", []int32{1, 0, 3, 4, 2}},
		{`"lowercase": true`, "caf" + strings.Repeat("e", 1<<16), []int32{1, 0, 2}},
		{`"lowercase": true`, "cafe cafe cafe", []int32{1, 3, 4, 3, 4, 2}},
	} {
		if got := parse(t, c.normalizer).Encode(c.text, 6); !slices.Equal(got, c.want) {
			t.Errorf("%s %.20q: %v, want %v", c.normalizer, c.text, got, c.want)
		}
	}
}

func FuzzEncode(f *testing.F) {
	tokenizer := parse(f, `"lowercase": true, "handle_chinese_chars": true`)
	f.Add("Café! 天\xff cafeee", uint8(3))
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		whole, cut := tokenizer.Encode(text, 1<<20), tokenizer.Encode(text, 2+int(room))
		if want := append(slices.Clone(whole[:min(len(whole)-1, 1+int(room))]), 2); !slices.Equal(cut, want) {
			t.Errorf("cut to %v, want %v", cut, want)
		}
	})
}
