package rank

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// maxWordBytes keeps hashes searchable and base64 out of the vocabulary.
const maxWordBytes = 64

// wordKind tells a word from the aids that are indexed beside it.
type wordKind uint8

const (
	plain wordKind = iota
	// extra is a second reading of text that plain words already cover: a
	// camel-case word unsplit, or one character of an unspaced script.
	extra
)

// A splitter cuts text into lower-case words. It reuses one buffer, so a word
// is valid only until emit returns.
type splitter struct {
	buf  []byte
	emit func(word []byte, kind wordKind)
}

func (s *splitter) split(text string) {
	text = Fold(text)
	for i := 0; i < len(text); {
		r, size := decode(text, i)
		switch {
		case Unspaced(r):
			i = s.grams(text, i)
		case inWord(r):
			i = s.word(text, i)
		default:
			i += size
		}
	}
}

// word emits the word at i, in parts if it is in camel case, and returns its end.
func (s *splitter) word(text string, i int) int {
	start, part := i, i
	// Most words are ASCII with no capital after the first letter.
	if c := text[i]; c < utf8.RuneSelf {
		end := i + 1
		for end < len(text) && ('a' <= text[end] && text[end] <= 'z' || '0' <= text[end] && text[end] <= '9') {
			end++
		}
		if (end == len(text) || text[end] < utf8.RuneSelf && !inWord(rune(text[end]))) && end-i <= maxWordBytes {
			s.buf = append(s.buf[:0], text[i:end]...)
			s.buf[0] |= 0x20 // digits have that bit already
			s.emit(s.buf, plain)
			return end
		}
	}
	var prev rune
	for i < len(text) {
		r, size := decode(text, i)
		if !inWord(r) || Unspaced(r) {
			break
		}
		if i > start && startsPart(prev, r, text[i+size:]) {
			s.lower(text[part:i], plain)
			part = i
		}
		prev, i = r, i+size
	}
	s.lower(text[part:i], plain)
	if part > start {
		s.lower(text[start:i], extra)
	}
	return i
}

// startsPart finds the joints of getUser and HTTPServer, but none in URLs.
func startsPart(prev, r rune, rest string) bool {
	if !unicode.IsUpper(r) {
		return false
	}
	if !unicode.IsUpper(prev) {
		return unicode.IsLower(prev) || startsLower(rest)
	}
	plural := strings.HasPrefix(rest, "s") && !startsLower(rest[1:])
	return startsLower(rest) && !plural
}

func startsLower(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return unicode.IsLower(r)
}

// grams emits overlapping pairs of characters, the usual stand-in for words in
// scripts that have no spaces, and returns the end of the run.
func (s *splitter) grams(text string, i int) int {
	start, prev := i, -1
	for i < len(text) {
		r, size := decode(text, i)
		if !Unspaced(r) {
			break
		}
		if prev >= 0 {
			s.lower(text[prev:i+size], plain)
		}
		next, _ := utf8.DecodeRuneInString(text[i+size:])
		if i == start && !Unspaced(next) {
			s.lower(text[i:i+size], plain)
		} else if unicode.Is(unicode.Han, r) {
			s.lower(text[i:i+size], extra)
		}
		prev, i = i, i+size
	}
	return i
}

func (s *splitter) lower(word string, kind wordKind) {
	if len(word) > maxWordBytes {
		return
	}
	s.buf = s.buf[:0]
	for _, r := range word {
		s.buf = utf8.AppendRune(s.buf, unicode.ToLower(r))
	}
	s.emit(s.buf, kind)
}

func decode(text string, i int) (rune, int) {
	if c := text[i]; c < utf8.RuneSelf {
		return rune(c), 1
	}
	return utf8.DecodeRuneInString(text[i:])
}

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// Unspaced reports whether r is of a script that is not cut into words by spaces.
func Unspaced(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// Fold removes differences that nobody types on purpose: accents, ligatures
// and full-width forms.
func Fold(text string) string {
	if isASCII(text) {
		return text
	}
	if norm.NFKD.IsNormalString(text) && !strings.ContainsFunc(text, func(r rune) bool { return r == 'ß' || unicode.IsMark(r) || Unspaced(r) }) {
		return text // all that is not ASCII in it is dashes, quotes and the like
	}
	bare := strings.Map(func(r rune) rune {
		if 0x0300 <= r && r <= 0x036F {
			return -1
		}
		return r
	}, norm.NFKD.String(text))
	return strings.ReplaceAll(norm.NFC.String(bare), "ß", "ss")
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func isLetters(s string) bool {
	for i := range len(s) {
		if s[i] < 'a' || s[i] > 'z' {
			return false
		}
	}
	return true
}

func stem(word string) string {
	if len(word) < 3 || !isLetters(word) {
		return word
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}
