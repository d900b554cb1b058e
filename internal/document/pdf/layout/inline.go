package layout

import (
	"slices"
	"strings"
	"unicode"
)

// writer builds the Markdown of a page.
type writer struct {
	strings.Builder
	noLinks   bool
	inCell    bool
	compounds []map[string]bool // of this page and those near it
}

// piece is a word, and what stands between it and the word before.
type piece struct {
	Word
	before string
}

// lines writes the words of several lines. lineBreak returns what parts two of them, and nothing if the text only wrapped.
func (w *writer) lines(lines []line, lineBreak func(prev, next line) string) {
	var pieces []piece
	for i, l := range lines {
		before := ""
		if i > 0 {
			before = lineBreak(lines[i-1], l)
		}
		if i > 0 && before == "" {
			before = w.wrap(&pieces[len(pieces)-1].Word, l.words[0])
		}
		for j, word := range l.words {
			if j > 0 {
				before = ""
			}
			if j > 0 && areSpaced(l.words[j-1], word) {
				before = " "
			}
			pieces = append(pieces, piece{word, before})
		}
	}
	eachRun(w, pieces, func(p piece) string { return p.Link }, w.link)
}

// wrap returns what stands between two wrapped lines, and takes off a hyphen that only split a word.
func (w *writer) wrap(prev *Word, next Word) string {
	stem, hyphenated := strings.CutSuffix(prev.Text, "-")
	last, first := lastRune(stem), firstRune(next.Text)
	switch {
	case isUnspaced(lastRune(prev.Text)) && isUnspaced(first), prev.Link != "" && prev.Link == next.Link && strings.Contains(prev.Link, prev.Text+strings.TrimRight(next.Text, ".,;)")):
		return ""
	case !hyphenated || !isAlphanumeric(last) || !isAlphanumeric(first):
		return " "
	case next.Text == "and" || next.Text == "or" || next.Text == "und": // "pre- and post-war"
		return " "
	}
	// Typesetters split plain words, not names or words that have a hyphen already.
	isPlain := unicode.IsLetter(last) && unicode.IsLetter(first) && unicode.IsLower(last) == unicode.IsLower(first) && !strings.ContainsAny(stem, "-/")
	key := compound(stem, next.Text)
	if isPlain && !slices.ContainsFunc(w.compounds, func(seen map[string]bool) bool { return seen[key] }) {
		prev.Text = stem
	}
	return ""
}

// compound returns the letters on either side of a hyphen, in lower case.
func compound(left, right string) string {
	left = left[len(strings.TrimRightFunc(left, unicode.IsLetter)):]
	right = right[:len(right)-len(strings.TrimLeftFunc(right, unicode.IsLetter))]
	return strings.ToLower(left + "-" + right)
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// eachRun has write mark up each run of pieces with the same key. What stands before a run stays outside its markup.
func eachRun[K comparable](w *writer, pieces []piece, key func(piece) K, write func([]piece)) {
	for len(pieces) > 0 {
		n := 1
		for n < len(pieces) && key(pieces[n]) == key(pieces[0]) {
			n++
		}
		w.WriteString(pieces[0].before)
		pieces[0].before = ""
		write(pieces[:n])
		pieces = pieces[n:]
	}
}

func (w *writer) link(pieces []piece) {
	target, last := pieces[0].Link, &pieces[len(pieces)-1]
	write := func() { eachRun(w, pieces, func(p piece) bool { return p.Struck }, w.struck) }
	if target == "" || w.noLinks || spellsOut(pieces, target) {
		write()
		return
	}
	// A link's area takes in the punctuation that touches its last word.
	tail := ""
	if text := strings.TrimRight(last.Text, ".,;:"); text != "" {
		last.Text, tail = text, last.Text[len(text):]
	}
	for i := range pieces {
		pieces[i].Text = strings.NewReplacer("[", `\[`, "]", `\]`).Replace(pieces[i].Text)
	}
	w.WriteByte('[')
	write()
	w.WriteString("](" + strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "|", "%7C", "<", "%3C", `\`, "%5C").Replace(target) + ")" + tail)
}

// spellsOut reports a link whose text is its address.
func spellsOut(pieces []piece, target string) bool {
	var text strings.Builder
	for _, p := range pieces {
		text.WriteString(p.before + p.Text)
	}
	return strings.Contains(text.String(), strings.TrimSuffix(strings.TrimPrefix(target, "mailto:"), "/"))
}

func (w *writer) struck(pieces []piece) {
	mark := ""
	if pieces[0].Struck {
		mark = "~~"
	}
	w.WriteString(mark)
	eachRun(w, pieces, func(p piece) script { return p.script }, w.script)
	w.WriteString(mark)
}

// script keeps 10<sup>6</sup> from reading as 106. Ordinals and signs need no tag.
func (w *writer) script(pieces []piece) {
	tag := [...]string{onBaseline: "", raised: "sup>", lowered: "sub>"}[pieces[0].script]
	if len(pieces) == 1 && slices.Contains([]string{"st", "nd", "rd", "th", "®", "™", "©", "*"}, pieces[0].Text) {
		tag = ""
	}
	if tag != "" {
		w.WriteString("<" + tag)
	}
	for _, p := range pieces {
		if w.inCell {
			p.Text = strings.ReplaceAll(p.Text, "|", `\|`)
		}
		w.WriteString(p.before)
		w.WriteString(p.Text)
	}
	if tag != "" {
		w.WriteString("</" + tag)
	}
}

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) || 0x3000 <= r && r < 0x3100 || 0xFF00 <= r && r < 0xFF66
}
