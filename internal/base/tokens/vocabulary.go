package tokens

import (
	_ "embed" // for the vocabulary
	"math"
	"sync"
)

//go:generate go run gen.go

// packed is OpenAI's o200k_base vocabulary (MIT licence): a header, then each
// token in order of rank, as a length byte and the token's bytes. A token's
// offset therefore orders it as its rank does, and stands in for the rank.
//
//go:embed o200k_base.bin
var packed string

const (
	header = "o200k_base/1\n"

	// A slot holds a token's offset in its low bits, and above them some bits
	// of its hash, which settle most misses without reading the token.
	offsetBits = 21
	offsetMask = 1<<offsetBits - 1

	// slotBits keeps the table 38% full: 2 MB, for short probes.
	slotBits = 19
	slotMask = 1<<slotBits - 1

	noRank = math.MaxUint32
)

// vocabulary is a hash table over packed. It is built in a few milliseconds and
// holds no pointers, so that the garbage collector never walks it.
type vocabulary struct {
	slots [1 << slotBits]uint32
	pairs [1 << 16]uint32 // ranks of two-byte tokens, which every merge starts from
}

var loadVocabulary = sync.OnceValue(func() *vocabulary {
	v := new(vocabulary)
	for i := range v.pairs {
		v.pairs[i] = noRank
	}
	for at := uint32(len(header)); int(at) < len(packed); at += 1 + uint32(packed[at]) {
		token := tokenAt(at)
		slot, tag := hash(token)
		for v.slots[slot] != 0 {
			slot = (slot + 1) & slotMask
		}
		v.slots[slot] = tag | at
		if len(token) == 2 {
			v.pairs[pairIndex(token)] = at
		}
	}
	return v
})

// rank returns a number that orders tokens as their ranks do, or noRank.
func (v *vocabulary) rank(token string) uint32 {
	if len(token) == 2 {
		return v.pairs[pairIndex(token)]
	}
	for slot, tag := hash(token); v.slots[slot] != 0; slot = (slot + 1) & slotMask {
		if entry := v.slots[slot]; entry&^offsetMask == tag && tokenAt(entry&offsetMask) == token {
			return entry & offsetMask
		}
	}
	return noRank
}

func tokenAt(at uint32) string { return packed[at+1 : at+1+uint32(packed[at])] }

func pairIndex(token string) uint16 { return uint16(token[0])<<8 | uint16(token[1]) }

func hash(token string) (slot, tag uint32) {
	const golden = 0x9E3779B97F4A7C15
	h := uint64(len(token))
	for ; len(token) >= 4; token = token[4:] {
		word := uint32(token[0]) | uint32(token[1])<<8 | uint32(token[2])<<16 | uint32(token[3])<<24
		h = (h ^ h>>32 ^ uint64(word)<<8) * golden
	}
	var rest uint64
	for i := range len(token) {
		rest = rest<<8 | uint64(token[i])
	}
	h = (h ^ h>>32 ^ rest<<8) * golden
	return uint32(h >> (64 - slotBits)), uint32(h>>slotBits>>(offsetBits-8)) << offsetBits
}
