// Package tokens estimates how many tokens a text costs, without a vocabulary.
//
// The estimate follows the way o200k_base cuts text into words, numbers,
// punctuation and white space, and prices each by its shape. Package exact
// holds the real counter.
package tokens

import "unicode/utf8"

// A feature is something in a text that costs tokens.
type feature int

const (
	spacedWord feature = iota // a word after a space, as in prose
	bareWord                  // a word after punctuation or a line break
	joinedWord                // a word after a letter or digit, as in camelCase or Base64
	spacedTail                // each letter of a spaced word past spacedFree
	bareTail                  // each letter of another word past bareFree
	capital                   // each capital of a word past the first
	cluster                   // each third consonant in a row, which real words seldom have
	digitGroup                // up to three digits
	blank                     // a run of white space that joins nothing
	blankTail                 // each byte of such a run
	mark                      // a run of punctuation
	prefixMark                // one mark before a word, which it often joins
	markChange                // each different mark of a run past the second
	markRepeat                // each repeated mark of a run
	accented                  // a Latin letter outside ASCII
	alphabetic                // Greek, Cyrillic, Armenian
	abjad                     // Hebrew, Arabic
	abugida                   // the scripts of India, Thai
	han                       // Chinese characters
	kana                      // hiragana, katakana
	hangul                    // Korean syllables
	wideMark                  // typographic and CJK punctuation
	rare                      // symbols, emoji and scripts that the vocabulary hardly covers
	features
)

// Words up to these lengths are usually one token.
const (
	spacedFree = 6
	bareFree   = 4
)

// prices holds each feature's cost in thousandths of a token: a least-squares
// fit of relative error on prose in many languages, HTML, JSON, code and logs.
var prices = [features]int64{
	spacedWord: 950,
	bareWord:   990,
	joinedWord: 1360,
	spacedTail: 100,
	bareTail:   70,
	capital:    130,
	cluster:    230,
	digitGroup: 1050,
	blank:      1100,
	blankTail:  20,
	mark:       900,
	prefixMark: 370,
	markChange: 70,
	markRepeat: 30,
	accented:   90,
	alphabetic: 340,
	abjad:      390,
	abugida:    400,
	han:        890,
	kana:       660,
	hangul:     740,
	wideMark:   620,
	rare:       1800,
}

// Estimate returns about how many o200k_base tokens text holds. It is zero
// only for the empty text, takes one pass and does not allocate.
func Estimate(text string) int {
	if text == "" {
		return 0
	}
	var t tally
	t.add(text)
	var sum int64
	for f, n := range t {
		sum += int64(n) * prices[f]
	}
	return max(1, int((sum+500)/1000))
}

// tally counts features.
type tally [features]int

func (t *tally) add(s string) {
	for i := 0; i < len(s); {
		switch c := s[i]; {
		case isLetter(c):
			i = t.word(s, i)
		case isBlank(c):
			i = t.blanks(s, i)
		case isDigit(c):
			start := i
			for i < len(s) && isDigit(s[i]) {
				i++
			}
			t[digitGroup] += (i - start + 2) / 3
		case c < utf8.RuneSelf:
			i = t.marks(s, i)
		default:
			r, size := utf8.DecodeRuneInString(s[i:])
			t[script(r)]++
			i += size
		}
	}
}

// word counts the capitals and then the small letters at s[start:].
func (t *tally) word(s string, start int) (end int) {
	const vowels = 1 | 1<<('e'-'a') | 1<<('i'-'a') | 1<<('o'-'a') | 1<<('u'-'a') | 1<<('y'-'a')
	i := start
	for i < len(s) && s[i]-'A' < 26 {
		i++
	}
	t[capital] += max(0, i-start-1)
	var recent uint32 // a bit for each letter so far, set for a consonant
	clusters := 0
	for ; i < len(s) && s[i]-'a' < 26; i++ {
		recent = recent<<1 | ^uint32(vowels)>>(s[i]-'a')&1
		clusters += int(recent & (recent >> 1) & (recent >> 2) & 1)
	}
	t[cluster] += clusters

	before := byte(' ')
	if start > 0 {
		before = s[start-1]
	}
	switch n := i - start; {
	case before == ' ':
		t[spacedWord]++
		t[spacedTail] += max(0, n-spacedFree)
	case isLetter(before) || isDigit(before):
		t[joinedWord]++
		t[bareTail] += max(0, n-bareFree)
	default:
		t[bareWord]++
		t[bareTail] += max(0, n-bareFree)
	}
	return i
}

// blanks counts the white space at s[start:]. Line breaks and the indentation
// after them are separate tokens, and a last space joins all but a number.
func (t *tally) blanks(s string, start int) (end int) {
	i, indent := start, start
	for ; i < len(s) && isBlank(s[i]); i++ {
		if isBreak(s[i]) {
			indent = i + 1
		}
	}
	if indent > start {
		t[blank]++
	}
	if i-indent > 1 {
		t[blank]++
	}
	if i > indent && (i == len(s) || isDigit(s[i]) || s[i-1] == '\t' && !isLetter(s[i])) {
		t[blank]++
	}
	t[blankTail] += i - start - 1
	return i
}

// marks counts the punctuation at s[start:], and the line breaks that join it.
func (t *tally) marks(s string, start int) (end int) {
	i, changes := start+1, 0
	for ; i < len(s) && isMark(s[i]); i++ {
		if s[i] != s[i-1] {
			changes++
		}
	}
	if i == start+1 && i < len(s) && isLetter(s[i]) && (start == 0 || s[start-1] != ' ') {
		t[prefixMark]++
		return i
	}
	t[mark]++
	t[markChange] += max(0, changes-1)
	t[markRepeat] += i - start - 1 - changes
	breaks := i
	for i < len(s) && isBreak(s[i]) {
		i++
	}
	t[blankTail] += i - breaks
	return i
}

func script(r rune) feature {
	switch {
	case r < 0x370, 0x1E00 <= r && r < 0x1F00:
		return accented
	case r < 0x590, 0x10A0 <= r && r < 0x1100:
		return alphabetic
	case r < 0x700:
		return abjad
	case 0x900 <= r && r < 0xE80, 0x1000 <= r && r < 0x10A0, 0x1780 <= r && r < 0x1800:
		return abugida
	case 0x4E00 <= r && r < 0xA000:
		return han
	case 0x3040 <= r && r < 0x3100:
		return kana
	case 0xAC00 <= r && r < 0xD7B0:
		return hangul
	case 0x2000 <= r && r < 0x2070, 0x2190 <= r && r < 0x2194, 0x2500 <= r && r < 0x2580,
		0x3000 <= r && r < 0x3040, 0xFF00 <= r && r <= 0xFFFF:
		return wideMark
	}
	return rare
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isBreak(c byte) bool  { return c == '\n' || c == '\r' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' || isBreak(c) }
func isMark(c byte) bool   { return c < utf8.RuneSelf && !isLetter(c) && !isDigit(c) && !isBlank(c) }
