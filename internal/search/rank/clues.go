package rank

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

// manualWeight is what a synonym is worth, against 1 for the word itself.
const manualWeight = 0.7

// manualSynonyms has one group a line of words that manuals use for the same thing.
const manualSynonyms = `
create, make, generate, build
delete, remove, drop, erase, discard
change, modify, alter, update, edit
set, specify, configure
get, obtain, retrieve, fetch
show, display, print, output, report
find, search, locate, look up
run, execute, invoke
start, begin, launch
stop, terminate, abort, cancel, kill, exit
enable, turn on, activate
disable, turn off, deactivate, suppress
prevent, avoid, stop, disallow, forbid, deny
allow, permit
hide, suppress, omit
skip, ignore, bypass, exclude, omit
keep, preserve, retain, persist
store, save
copy, duplicate
check, verify, validate, test
combine, merge, join, concatenate
split, separate, divide
replace, substitute
overwrite, replace
undo, revert, roll back
sort, order
limit, restrict
maximum, limit, largest, longest, upper
minimum, smallest, shortest, lower
size, length
expire, timeout, lifetime, time out
error, exception, failure, fail
option, flag, switch, parameter, setting
argument, parameter
query, statement
several, multiple
whole, entire
automatic, automatically, implicit
parallel, concurrent, simultaneous
immutable, frozen, read only
empty, blank
latest, recent, newest, last
require, need, mandatory
mean, indicate
permission, privilege
newline, line break
char, character
int, integer
bool, boolean
hex, hexadecimal
regex, regexp, regular expression
stdin, standard input
stdout, standard output
stderr, standard error
`

// manualTerms leads from what a question asks, before the colon, to the words of its answer.
const manualTerms = `
how long, too long, much time: timeout, seconds, expire, age, lifetime, duration, length
how often: interval, frequency, every, seconds
how many, how much: number, limit, maximum
how large, how big, too large, too big: size, limit, maximum, bytes
which version, what version: since, added, introduced
faster, speed up, slow: performance
`

var manualThesaurus = sync.OnceValue(func() map[string][]equivalent {
	table := map[string][]equivalent{}
	addGroups(table, abbreviations, abbreviationWeight)
	addGroups(table, manualSynonyms, manualWeight)
	addLeads(table, manualTerms, manualWeight)
	return table
})

// A clue is weighed as if the index had this many more documents, on other things. In a few
// documents on one subject, the words that name the subject would otherwise count for nothing.
const background = 100

// A Clue is one word of a question, with the documents that have it in any of its
// readings. It is for a caller that does its own adding up.
type Clue struct {
	Word string
	// Weight is how much the word tells. One that no document has weighs as the rarest would.
	Weight float64
	// Finds has an entry for each document and reading.
	Finds []Find

	readings concept
}

// A Find is a document that has a clue.
type Find struct {
	Doc int32
	// Score is what it adds under BM25, and Cover its share of [Field.Coverage].
	Score, Cover float32
	// Strength is 1 for the word itself, and less for a synonym or a guess.
	Strength float32
}

// Clues returns the words of query that say something, in order and without repeats.
func (l *Lookup) Clues(query string) []Clue {
	words := l.index.queryWords(query)
	// A filler counts if it is all there is, or is written as a keyword: OR, NOT, `with`.
	onlyFillers := !slices.ContainsFunc(words, func(w queryWord) bool { return !IsFiller(w.text) })
	marked := strings.FieldsFunc(query, func(r rune) bool { return strings.ContainsRune(" ,.?!()", r) })
	says := func(word string) bool {
		shouted := len(word) > 1 && slices.Contains(marked, strings.ToUpper(word)) && query != strings.ToUpper(query)
		return onlyFillers || !IsFiller(word) || shouted || str.ContainsAny(query, "`"+word+"`", `"`+word+`"`, "--"+word)
	}
	var clues []Clue
	for i, w := range words {
		own, paired := l.index.ownReadings(w), l.index.pairReadings(words, i)
		repeats := slices.ContainsFunc(words[:i], func(earlier queryWord) bool { return earlier.stem == w.stem })
		frames := i > 0 && words[i-1].text == "how" && len(paired) > 0
		switch {
		case repeats, w.kind == extra && len(own) == 0 && !isASCII(w.text):
		case frames:
			for j := range own {
				own[j].weight = min(own[j].weight, manualWeight)
			}
			clue := l.clue(w, append(paired, own...))
			clue.Weight *= manualWeight
			clues = append(clues, clue)
		case says(w.text):
			clues = append(clues, l.clue(w, append(own, paired...)))
		}
	}
	return clues
}

// ownReadings finds a word itself and its equivalents.
func (x *Index) ownReadings(w queryWord) concept {
	weight := float32(1)
	if w.kind == extra && !isASCII(w.text) {
		weight = extraWeight
	}
	c := x.withEquivalents(x.with(nil, w.stem, weight), w.stem)
	// The text may have "pre-compiled" for "precompiled".
	for _, prefix := range [...]string{"pre", "non", "sub", "auto", "multi"} {
		if rest, found := strings.CutPrefix(w.text, prefix); found && len(rest) > len("sent") {
			c = x.with(c, stem(rest), synonymWeight)
		}
	}
	return c
}

func (x *Index) withEquivalents(c concept, key string) concept {
	for _, e := range manualThesaurus()[key] {
		if len(e.stems) == 1 {
			c = x.with(c, e.stems[0], e.weight)
		}
	}
	return c
}

// pairReadings finds what a word means together with a neighbour: "turn off" is "disable", and "check out" is "checkout".
func (x *Index) pairReadings(words []queryWord, i int) (c concept) {
	for j := max(i, 1); j <= min(i+1, len(words)-1); j++ {
		if a, b := words[j-1], words[j]; a.kind == plain && b.kind == plain && isASCII(a.text+b.text) {
			c = x.withEquivalents(c, a.stem+" "+b.stem)
			if !IsFiller(a.text) && len(b.text) > 1 {
				c = x.with(c, stem(a.text+b.text), actWeight)
			}
		}
	}
	return c
}

func (l *Lookup) clue(w queryWord, c concept) Clue {
	x := l.index
	if len(c) == 0 && w.kind == plain && !IsFiller(w.text) {
		c = slices.DeleteFunc(x.guesses(w.text), func(r reading) bool { return r.weight != typoWeight })
	}
	rarity := float32(math.Pow(math.Log((float64(x.size)+1)/1.5), rarityPower))
	if len(c) > 0 {
		rarity = c[0].idf
	}
	padding := math.Log(1 + background/(float64(x.size)+1))
	clue := Clue{Word: w.text, Weight: math.Pow(math.Pow(float64(rarity), 1/rarityPower)+padding, rarityPower)}
	c = x.relatives(c, w)
	for _, r := range c {
		idf := min(r.idf, rarity) // a rare synonym must not outscore the common word that was asked for
		for _, p := range l.postingsOf(r.term) {
			clue.Finds = append(clue.Finds, Find{p.doc, r.weight * idf * p.impact, r.weight * p.cover, r.weight})
		}
	}
	clue.readings = c
	return clue
}

// Trace returns, for each word of text that is no filler, which of clues it is, or -1.
func (l *Lookup) Trace(clues []Clue, text string) (trace []int) {
	s := splitter{emit: func(word []byte, kind wordKind) {
		id, known := l.index.words[string(word)]
		clue := slices.IndexFunc(clues, func(c Clue) bool {
			return known && slices.ContainsFunc(c.readings, func(r reading) bool { return r.term == id && r.weight > relativeWeight })
		})
		if clue >= 0 || kind == plain && !IsFiller(string(word)) {
			trace = append(trace, clue)
		}
	}}
	s.split(text)
	return trace
}
