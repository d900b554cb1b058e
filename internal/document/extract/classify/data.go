package classify

import (
	"strings"

	"github.com/tidwall/gjson"
)

// The kinds of text that a page's structured data holds.
const (
	ofSubject = iota // the description or the body of what the page is about
	ofItems          // the names of products and of the entries of lists
	ofRemarks        // reviews, questions and answers
	dataKinds
)

// maxData bounds the bytes of each kind that are read, and so how full its set of phrases gets.
const maxData = 8000

// phraseSet is a Bloom filter of pairs of words.
type phraseSet [512]uint64

func (s *phraseSet) bit(first, second uint32) (word *uint64, mask uint64) {
	h := mix(first*31, second)
	h ^= h >> 15
	return &s[h>>6%uint32(len(s))], 1 << (h % 64)
}

// share returns how many of the pairs of neighbours among words are in the set, from 0 to 1.
func (s *phraseSet) share(words []uint32) float32 {
	var hits float32
	for i := 1; i < len(words); i++ {
		if word, mask := s.bit(words[i-1], words[i]); *word&mask != 0 {
			hits++
		}
	}
	return hits / float32(max(len(words)-1, 1))
}

// pageData is what a page's JSON-LD and description say, by which the blocks that say the same are known.
type pageData struct {
	phrases [dataKinds]phraseSet
	size    [dataKinds]int
	items   int
	reader  segmenter
}

func readData(meta *Meta) *pageData {
	d := &pageData{reader: segmenter{Page: &Page{}, sample: maxData}}
	d.add(ofSubject, meta.Description)
	for _, script := range meta.LinkedData {
		d.walk(gjson.Parse(script), ofSubject, 0)
	}
	return d
}

func (d *pageData) add(kind int, text string) {
	text = text[:min(len(text), maxData-d.size[kind])]
	d.size[kind] += len(text)
	d.reader.words = d.reader.words[:0]
	d.reader.count(text)
	for i := 1; i < len(d.reader.words); i++ {
		word, mask := d.phrases[kind].bit(d.reader.words[i-1], d.reader.words[i])
		*word |= mask
	}
}

func (d *pageData) walk(v gjson.Result, kind, depth int) {
	const maxDepth = 7
	if v.Type != gjson.JSON || depth > maxDepth {
		return
	}
	var schema, name string
	v.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "@type":
			schema = value.Raw
		case "name":
			name = value.Str
		case "description", "articleBody", "text", "reviewBody":
			d.add(kind, value.Str)
		case "review", "reviews", "comment", "acceptedAnswer", "suggestedAnswer":
			d.walk(value, ofRemarks, depth+1)
		case "itemListElement", "item", "hasPart":
			if !strings.Contains(schema, "Breadcrumb") {
				d.walk(value, ofItems, depth+1)
			}
		case "", "@graph", "mainEntity":
			d.walk(value, kind, depth+1)
		}
		return true
	})
	switch {
	case name == "":
	case strings.Contains(schema, "Question"):
		d.add(ofRemarks, name)
	case kind == ofItems || strings.Contains(schema, "Product"):
		d.items++
		d.add(ofItems, name)
	}
}
