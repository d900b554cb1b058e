package rank

import (
	"runtime"
	"slices"
	"sync"
)

// Reading is most of the cost of an index, and the first search waits for it, so
// it is shared out: to maxShards at most, each with minShard documents or more.
const (
	maxShards = 4
	minShard  = 256
)

// A corpus is text as numbers, field after field, document after document. A
// word of the kind extra is stored as its number's complement.
type corpus struct {
	terms   []int32
	ends    []int32 // where each field's terms end
	lengths []int32 // each field's length in plain words
}

// A shard is a run of documents, numbered by a vocabulary of its own.
type shard struct {
	corpus
	words []string
}

func readShards(fields, size int, text func(doc, field int) string) []shard {
	shards := make([]shard, max(min(runtime.GOMAXPROCS(0), maxShards, size/minShard), 1))
	var all sync.WaitGroup
	for i := range shards {
		all.Go(func() { shards[i].read(fields, i*size/len(shards), (i+1)*size/len(shards), text) })
	}
	all.Wait()
	return shards
}

func (s *shard) read(fields, from, to int, text func(doc, field int) string) {
	numbers := map[string]int32{}
	var length int32
	split := splitter{emit: func(word []byte, kind wordKind) {
		n, ok := numbers[string(word)]
		if !ok {
			n, s.words = int32(len(s.words)), append(s.words, string(word))
			numbers[s.words[n]] = n
		}
		if kind == plain {
			length++
		} else {
			n = ^n
		}
		s.terms = append(s.terms, n)
	}}
	for doc := from; doc < to; doc++ {
		if doc == from+(to-from)/8 { // the first eighth tells about how much room all will need
			s.terms = slices.Grow(s.terms, 8*len(s.terms))
		}
		for field := range fields {
			length = 0
			split.split(text(doc, field))
			s.ends, s.lengths = append(s.ends, int32(len(s.terms))), append(s.lengths, length)
		}
	}
}

// merge builds the vocabulary, and returns all the text in its terms.
func (x *Index) merge(shards []shard) (c corpus) {
	expected := len(shards[0].words) * (len(shards) + 1) / 2
	x.words, x.stems, x.terms = make(map[string]int32, expected), make(map[string]int32, expected), make([]term, 0, expected)
	for i, s := range shards {
		ids := make([]int32, len(s.words))
		for n, word := range s.words {
			ids[n] = x.termOf(word)
		}
		for j, n := range s.terms {
			if n < 0 {
				s.terms[j] = ^ids[^n]
			} else {
				s.terms[j] = ids[n]
			}
		}
		if i == 0 {
			c = s.corpus
			continue
		}
		for _, end := range s.ends {
			c.ends = append(c.ends, int32(len(c.terms))+end)
		}
		c.terms, c.lengths = append(c.terms, s.terms...), append(c.lengths, s.lengths...)
	}
	return c
}

func (x *Index) termOf(word string) int32 {
	if id, ok := x.words[word]; ok {
		return id
	}
	root := stem(word)
	id, ok := x.stems[root]
	if !ok {
		id, x.terms = int32(len(x.terms)), append(x.terms, term{stem: root})
		x.stems[root] = id
	}
	x.words[word] = id
	return id
}
