package rank

import (
	"encoding/binary"
	"errors"
	"math"
)

// Stored postings keep their scores in steps of 1/scoreSteps, in a byte each.
const scoreSteps = 100

var errDamaged = errors.New("the stored index is damaged")

// Encode returns the index in two parts, for [Decode]. Whoever stores them must give them a version.
func (x *Index) Encode() (vocabulary, postings []byte) {
	number := func(n int) { vocabulary = binary.AppendUvarint(vocabulary, uint64(n)) }
	text := func(s string) { number(len(s)); vocabulary = append(vocabulary, s...) }
	step := func(score float32) byte { return byte(min(math.Round(float64(score)*scoreSteps), math.MaxUint8)) }
	number(x.size)
	number(len(x.terms))
	for _, t := range x.terms {
		start, last := len(postings), int32(0)
		for _, p := range t.postings {
			postings = append(binary.AppendUvarint(postings, uint64(p.doc-last)), step(p.impact), step(p.cover))
			last = p.doc
		}
		text(t.stem)
		number(int(math.Float32bits(t.idf)))
		number(len(postings) - start)
	}
	number(len(x.words))
	for _, s := range x.spellings() {
		text(s.word)
		number(int(s.term))
	}
	return vocabulary, postings
}

// A Lookup is an index that answers with clues. A decoded one unpacks only the postings that a query needs.
type Lookup struct {
	index  *Index
	packed [][]byte // by term; nil if index has the postings
}

// Lookup returns x as a [Lookup].
func (x *Index) Lookup() *Lookup { return &Lookup{index: x} }

// Decode opens an encoded index.
func Decode(vocabulary, postings []byte) (*Lookup, error) {
	all, at, damaged := string(vocabulary), 0, false
	number := func(limit int) int {
		n, size := binary.Uvarint(vocabulary[at:])
		if size <= 0 || n > uint64(max(limit, 0)) {
			damaged = true
			return 0
		}
		at += size
		return int(n)
	}
	text := func() string {
		n := number(len(all) - at - 1)
		at += n
		return all[at-n : at]
	}
	x := &Index{size: number(math.MaxInt32)}
	x.terms = make([]term, number(len(all)))
	x.stems = make(map[string]int32, len(x.terms))
	packed := make([][]byte, len(x.terms))
	for i := range x.terms {
		x.terms[i] = term{stem: text(), idf: math.Float32frombits(uint32(number(math.MaxInt32)))}
		n := number(len(postings))
		x.stems[x.terms[i].stem], packed[i], postings = int32(i), postings[:n], postings[n:]
	}
	list := make([]spelling, number(len(all)))
	x.words = make(map[string]int32, len(list))
	for i := range list {
		word := text()
		list[i] = spelling{word, int32(number(len(x.terms) - 1)), letterSet(word)}
		x.words[word] = list[i].term
	}
	x.spellings = func() []spelling { return list }
	if damaged {
		return nil, errDamaged
	}
	return &Lookup{x, packed}, nil
}

func (l *Lookup) postingsOf(id int32) []posting {
	if l.packed == nil {
		return l.index.terms[id].postings
	}
	var postings []posting
	for data, doc := l.packed[id], uint64(0); len(data) > 0; {
		gap, n := binary.Uvarint(data)
		doc += gap
		if n <= 0 || len(data) < n+2 || doc >= uint64(l.index.size) {
			break
		}
		postings = append(postings, posting{int32(doc), float32(data[n]) / scoreSteps, float32(data[n+1]) / scoreSteps})
		data = data[n+2:]
	}
	return postings
}
