package unigram

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"math/bits"
	"slices"
	"strconv"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// A vocabulary is a hash table of pieces. A quarter of a million take 7 MB, a third of what a
// map would, and hold no pointers for the garbage collector to follow.
type vocabulary struct {
	text    []byte    // the pieces, in order of id
	starts  []int32   // where each starts in text, and where the last ends
	scores  []float32 // logarithms of probabilities
	slots   []int32   // an id plus one, or 0 if empty
	seed    maphash.Seed
	longest int // in bytes
	lowest  float32
}

// parseVocabulary reads a JSON array of pairs: a piece and its score.
func parseVocabulary(data []byte) (*vocabulary, error) {
	entries, err := rawjson.ParseArray(data)
	if err != nil {
		return nil, fmt.Errorf("vocab: %w", err)
	}
	v := &vocabulary{
		starts: make([]int32, 1, len(entries)+1), scores: make([]float32, len(entries)),
		slots: make([]int32, 1<<bits.Len(uint(len(entries)*3/2))), seed: maphash.MakeSeed(),
	}
	for id, entry := range entries {
		comma := max(bytes.LastIndexByte(entry, ','), 1)
		piece, rest := bytes.TrimSpace(entry[1:comma]), bytes.Trim(entry[comma:], ",] \t\r\n")
		score, err := strconv.ParseFloat(string(rest), 32)
		if err != nil || !rawjson.IsString(piece) {
			return nil, fmt.Errorf("vocab: entry %d is not a piece and its score", id)
		}
		v.text = rawjson.AppendText(v.text, piece)
		v.starts, v.scores[id] = append(v.starts, int32(len(v.text))), float32(score)
		piece = v.text[v.starts[id]:]
		v.longest, v.lowest = max(v.longest, len(piece)), min(v.lowest, v.scores[id])
		*v.slot(piece) = int32(id) + 1
	}
	v.text = slices.Clone(v.text) // without the room to grow
	return v, nil
}

// slot returns the slot that holds piece, or else the one that would.
func (v *vocabulary) slot(piece []byte) *int32 {
	for at := maphash.Bytes(v.seed, piece); ; at++ {
		slot := &v.slots[at&uint64(len(v.slots)-1)]
		if *slot == 0 || bytes.Equal(v.text[v.starts[*slot-1]:v.starts[*slot]], piece) {
			return slot
		}
	}
}

// find returns the id of piece, or -1.
func (v *vocabulary) find(piece []byte) int32 { return *v.slot(piece) - 1 }
