// Package unigram owns SentencePiece's Unigram tokenizer, as a Hugging Face tokenizer.json
// describes it for the models that have XLM-RoBERTa's vocabulary.
package unigram

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

const (
	// wordStart stands for the space before a word.
	wordStart = '▁'
	// unknownPenalty is how much less likely an unknown character is than the rarest piece.
	unknownPenalty = 10
)

// A Tokenizer turns text into token ids. It is safe for concurrent use.
type Tokenizer struct {
	*vocabulary
	rules               rules
	added               []addedToken // longest first
	unknown, begin, end int32
}

type addedToken struct {
	ID      int32  `json:"id"`
	Content string `json:"content"`
}

// Describes reports whether data is the tokenizer.json of a Unigram tokenizer.
func Describes(data []byte) bool {
	return rawjson.String(rawjson.Field(rawjson.Field(data, "model"), "type")) == "Unigram"
}

// Parse reads the contents of a tokenizer.json.
func Parse(data []byte) (*Tokenizer, error) {
	file, err := rawjson.ParseObject(data) // encoding/json would take ten times as long over the vocabulary
	if err != nil {
		return nil, err
	}
	model := file.Object("model")
	var normalizer struct {
		Type  string `json:"type"`
		Rules []byte `json:"precompiled_charsmap"`
	}
	t := new(Tokenizer)
	if err := errors.Join(
		json.Unmarshal(file.Get("normalizer"), &normalizer),
		json.Unmarshal(file.Get("added_tokens"), &t.added),
		json.Unmarshal(model.Get("unk_id"), &t.unknown),
	); err != nil {
		return nil, err
	}
	if normalizer.Type != "Precompiled" || !splitsAtSpaces(file.Object("pre_tokenizer")) || string(model.Get("byte_fallback")) == "true" {
		return nil, fmt.Errorf("%w: a Unigram tokenizer other than XLM-RoBERTa's", errors.ErrUnsupported)
	}
	t.rules, err = parseRules(normalizer.Rules)
	if err != nil {
		return nil, err
	}
	t.vocabulary, err = parseVocabulary(model.Get("vocab"))
	if err != nil {
		return nil, err
	}
	t.added = slices.DeleteFunc(t.added, func(a addedToken) bool { return a.Content == "" })
	slices.SortStableFunc(t.added, func(a, b addedToken) int { return len(b.Content) - len(a.Content) })
	t.begin, t.end = t.find([]byte("<s>")), t.find([]byte("</s>"))
	if min(t.begin, t.end, t.unknown) < 0 || int(t.unknown) >= len(t.scores) {
		return nil, errors.New("the vocabulary lacks <s>, </s> or the unknown token")
	}
	return t, nil
}

// splitsAtSpaces reports whether a pre-tokenizer splits at white space and marks every word's start.
func splitsAtSpaces(pre rawjson.Object) bool {
	steps := pre.Array("pretokenizers")
	if len(steps) != 2 {
		return false
	}
	split, mark := rawjson.ObjectOf(steps[0]), rawjson.ObjectOf(steps[1])
	return split.Text("type") == "WhitespaceSplit" && mark.Text("type") == "Metaspace" &&
		mark.Text("replacement") == string(wordStart) && cmp.Or(mark.Text("prepend_scheme"), "always") == "always" &&
		string(mark.Get("add_prefix_space")) != "false" && string(mark.Get("split")) != "false"
}

// Fits reports whether every id can index a table with the given number of rows.
func (t *Tokenizer) Fits(rows int) bool {
	return len(t.scores) <= rows && !slices.ContainsFunc(t.added, func(a addedToken) bool { return a.ID < 0 || int(a.ID) >= rows })
}

// Has reports whether word is one piece of the vocabulary.
func (t *Tokenizer) Has(word string) bool { return t.find([]byte(string(wordStart)+word)) >= 0 }

// Encode returns the ids of text between <s> and </s>: at most limit in all, which must be
// 2 or more. It stops reading once it has enough.
func (t *Tokenizer) Encode(text string, limit int) []int32 {
	e := encoding{Tokenizer: t, ids: []int32{t.begin}}
	for text != "" && len(e.ids) < limit-1 && len(e.word) < maxWord {
		text = text[e.next(text):]
	}
	e.endWord()
	return append(e.ids[:min(len(e.ids), limit-1)], t.end)
}

// maxWord is the length in bytes of a word at which reading stops. It has more pieces than any
// BERT takes.
const maxWord = 1 << 15

// encoding is the state of one call of Encode.
type encoding struct {
	*Tokenizer
	ids    []int32
	word   []byte
	normal []byte
	best   []step
}

// A step is the last piece of the likeliest way to a position in a word.
type step struct {
	score     float64
	id, start int32
}

// next consumes the start of text, and returns how many bytes that was.
func (e *encoding) next(text string) int {
	for _, a := range e.added {
		if strings.HasPrefix(text, a.Content) {
			e.endWord()
			e.ids = append(e.ids, a.ID)
			return len(a.Content)
		}
	}
	size := clusterSize(text)
	e.normal = e.rules.apply(e.normal[:0], text[:size])
	for _, r := range string(e.normal) {
		if r == wordStart || unicode.IsSpace(r) {
			e.endWord()
		}
		if unicode.IsSpace(r) {
			continue
		}
		if len(e.word) == 0 && r != wordStart {
			e.word = utf8.AppendRune(e.word, wordStart)
		}
		e.word = utf8.AppendRune(e.word, r)
	}
	return size
}

// endWord splits the pending word into the likeliest pieces, by Viterbi's algorithm.
func (e *encoding) endWord() {
	word := e.word
	e.word = e.word[:0]
	e.best = append(e.best[:0], step{})
	for range word {
		e.best = append(e.best, step{start: -1})
	}
	for start := 0; start < len(word); {
		_, size := utf8.DecodeRune(word[start:])
		for end := start + size; end <= min(len(word), start+max(size, e.longest)); end++ {
			if end < len(word) && !utf8.RuneStart(word[end]) {
				continue
			}
			if id := e.find(word[start:end]); id >= 0 {
				e.reach(start, end, id, float64(e.scores[id]))
			} else if end == start+size {
				e.reach(start, end, e.unknown, float64(e.lowest)-unknownPenalty)
			}
		}
		start += size
	}
	first := len(e.ids)
	for at := len(word); at > 0; at = int(e.best[at].start) {
		// A run of unknown characters is one token.
		if id := e.best[at].id; id != e.unknown || len(e.ids) == first || e.ids[len(e.ids)-1] != id {
			e.ids = append(e.ids, id)
		}
	}
	slices.Reverse(e.ids[first:])
}

func (e *encoding) reach(start, end int, id int32, score float64) {
	score += e.best[start].score
	if best := &e.best[end]; best.start < 0 || score > best.score {
		*best = step{score, id, int32(start)}
	}
}
