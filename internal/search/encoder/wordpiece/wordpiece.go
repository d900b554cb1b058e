// Package wordpiece owns BERT's tokenizer, as a Hugging Face tokenizer.json describes it.
package wordpiece

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Tokenizer turns text into token ids. It is safe for concurrent use.
type Tokenizer struct {
	vocab                   map[string]int32
	added                   []addedToken // longest first
	prefix                  string       // marks a piece that continues a word
	maxWord                 int          // in characters; a longer word is unknown
	unknown, begin, end     int32
	lower, strip, splitsCJK bool
}

type addedToken struct {
	ID      int32  `json:"id"`
	Content string `json:"content"`
}

// Parse reads the contents of a tokenizer.json.
func Parse(data []byte) (*Tokenizer, error) {
	var file struct {
		Added      []addedToken `json:"added_tokens"`
		Normalizer struct {
			Type  string `json:"type"`
			CJK   bool   `json:"handle_chinese_chars"`
			Lower bool   `json:"lowercase"`
			Strip *bool  `json:"strip_accents"`
		} `json:"normalizer"`
		Model struct {
			Unknown string          `json:"unk_token"`
			Prefix  string          `json:"continuing_subword_prefix"`
			MaxWord int             `json:"max_input_chars_per_word"`
			Vocab   json.RawMessage `json:"vocab"`
		} `json:"model"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	n, m := file.Normalizer, file.Model
	if n.Type != "BertNormalizer" || m.MaxWord <= 0 {
		return nil, fmt.Errorf("%w: a tokenizer other than BERT's WordPiece or XLM-RoBERTa's Unigram", errors.ErrUnsupported)
	}
	t := &Tokenizer{
		added:  slices.DeleteFunc(file.Added, func(a addedToken) bool { return a.Content == "" }),
		prefix: m.Prefix, maxWord: m.MaxWord,
		lower: n.Lower, strip: n.Lower, splitsCJK: n.CJK,
	}
	if n.Strip != nil {
		t.strip = *n.Strip
	}
	slices.SortStableFunc(t.added, func(a, b addedToken) int { return len(b.Content) - len(a.Content) })
	if err := json.Unmarshal(m.Vocab, &t.vocab); err != nil {
		return nil, err
	}
	for _, name := range []string{m.Unknown, "[CLS]", "[SEP]"} {
		if _, ok := t.vocab[name]; !ok {
			return nil, fmt.Errorf("the vocabulary has no %q token", name)
		}
	}
	t.unknown, t.begin, t.end = t.vocab[m.Unknown], t.vocab["[CLS]"], t.vocab["[SEP]"]
	return t, nil
}

// Fits reports whether every id can index a table with the given number of rows.
func (t *Tokenizer) Fits(rows int) bool {
	outside := func(id int32) bool { return id < 0 || int(id) >= rows }
	for _, id := range t.vocab {
		if outside(id) {
			return false
		}
	}
	return !slices.ContainsFunc(t.added, func(a addedToken) bool { return outside(a.ID) })
}

// Has reports whether token is in the vocabulary.
func (t *Tokenizer) Has(token string) bool {
	_, ok := t.vocab[token]
	return ok
}

// Encode returns the ids of text between [CLS] and [SEP]: at most limit in all, which must be
// 2 or more. It stops reading once it has enough.
func (t *Tokenizer) Encode(text string, limit int) []int32 {
	e := encoding{Tokenizer: t, ids: append(make([]int32, 0, min(limit, len(text)/4+4)), t.begin)}
	for text != "" && len(e.ids) < limit-1 {
		text = text[e.next(text):]
	}
	e.endWord()
	return append(e.ids[:min(len(e.ids), limit-1)], t.end)
}

// encoding is the state of one call of Encode.
type encoding struct {
	*Tokenizer
	ids       []int32
	word, key []byte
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
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case isInvisible(r):
	case unicode.IsSpace(r):
		e.endWord()
	case e.splitsCJK && isIdeograph(r):
		e.endWord()
		e.decompose(text[:size])
		e.endWord()
	case r < utf8.RuneSelf:
		e.add(r)
	default:
		e.decompose(text[:size])
	}
	return size
}

// decompose adds one character, without its accents if the model wants that.
func (e *encoding) decompose(char string) {
	if e.strip {
		char = norm.NFD.String(char)
	}
	for _, r := range char {
		if !e.strip || !unicode.Is(unicode.Mn, r) {
			e.add(r)
		}
	}
}

func (e *encoding) add(r rune) {
	if e.lower {
		r = unicode.ToLower(r)
	}
	alone := unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
	if alone {
		e.endWord()
	}
	if len(e.word) <= e.maxWord*utf8.UTFMax { // past this it is unknown, whatever follows
		e.word = utf8.AppendRune(e.word, r)
	}
	if alone {
		e.endWord()
	}
}

// endWord splits the pending word into the longest known pieces, from the left.
func (e *encoding) endWord() {
	word, before := e.word, len(e.ids)
	e.word = e.word[:0]
	if utf8.RuneCount(word) > e.maxWord {
		e.ids = append(e.ids, e.unknown)
		return
	}
	for prefix := ""; len(word) > 0; prefix = e.prefix {
		id, size := e.longestPiece(prefix, word)
		if size == 0 {
			e.ids = append(e.ids[:before], e.unknown)
			return
		}
		e.ids, word = append(e.ids, id), word[size:]
	}
}

func (e *encoding) longestPiece(prefix string, word []byte) (id int32, size int) {
	e.key = append(append(e.key[:0], prefix...), word...)
	for size = len(word); size > 0; size-- {
		if id, ok := e.vocab[string(e.key[:len(prefix)+size])]; ok {
			return id, size
		}
	}
	return 0, 0
}

// isInvisible reports whether BERT drops r. Invalid UTF-8 arrives as RuneError.
func isInvisible(r rune) bool {
	if r == '\t' || r == '\n' || r == '\r' {
		return false
	}
	return r == utf8.RuneError || unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Co)
}

// isIdeograph reports whether r is in the CJK blocks whose characters BERT treats as words.
func isIdeograph(r rune) bool {
	in := func(lo, hi rune) bool { return lo <= r && r <= hi }
	return in(0x3400, 0x4DBF) || in(0x4E00, 0x9FFF) || in(0xF900, 0xFAFF) || in(0x20000, 0x2A6DF) ||
		in(0x2A700, 0x2B81F) || in(0x2B920, 0x2CEAF) || in(0x2F800, 0x2FA1F)
}
