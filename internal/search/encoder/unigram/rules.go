package unigram

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode"
	"unicode/utf8"
)

// rules are SentencePiece's compiled normalisation, much like NFKC: a trie of what is replaced,
// in the double array of the Darts-clone library, and the replacements, each ended by a zero.
type rules struct{ trie, replacements []byte }

func parseRules(data []byte) (rules, error) {
	if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
		return rules{}, errors.New("precompiled_charsmap is cut short")
	}
	size := 4 + int(binary.LittleEndian.Uint32(data))
	return rules{data[4:size], data[size:]}, nil
}

// shortCluster is the most bytes of a cluster that are looked up whole.
const shortCluster = 5

// apply appends the normal form of a cluster. It follows Hugging Face's tokenizers, which the
// models were trained with, where that differs from SentencePiece: the shortest rule that
// matches the start of a short cluster replaces all of it.
func (r rules) apply(dst []byte, cluster string) []byte {
	if len(cluster) <= shortCluster {
		if replacement, ok := r.match(cluster); ok {
			return append(dst, replacement...)
		}
	}
	for _, char := range cluster {
		if replacement, ok := r.match(string(char)); ok {
			dst = append(dst, replacement...)
		} else {
			dst = utf8.AppendRune(dst, char)
		}
	}
	return dst
}

func (r rules) match(text string) (replacement []byte, ok bool) {
	const leafBit, valueBit = 1 << 8, 1 << 31
	offset := func(unit uint32) uint32 { return unit >> 10 << (unit & (1 << 9) >> 6) }
	at := offset(r.unit(0))
	for i := 0; i < len(text) && text[i] != 0; i++ {
		at ^= uint32(text[i])
		unit := r.unit(at)
		if unit&(valueBit|0xFF) != uint32(text[i]) {
			break
		}
		at ^= offset(unit)
		if unit&leafBit != 0 {
			start := min(int(r.unit(at)&^valueBit), len(r.replacements))
			replacement, _, _ = bytes.Cut(r.replacements[start:], []byte{0})
			return replacement, true
		}
	}
	return nil, false
}

// unit is 0, which matches nothing, outside a damaged trie.
func (r rules) unit(at uint32) uint32 {
	if at >= uint32(len(r.trie)/4) {
		return 0
	}
	return binary.LittleEndian.Uint32(r.trie[4*at:])
}

// clusterSize returns the length of the first character of text, with the marks that follow it.
// Unicode's other grapheme clusters, such as flags and Hangul, are too long to be looked up whole.
func clusterSize(text string) int {
	first, size := utf8.DecodeRuneInString(text)
	if !extends(first) && unicode.In(first, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
		return size
	}
	for size < min(len(text), maxWord) {
		r, n := utf8.DecodeRuneInString(text[size:])
		if !extends(r) {
			break
		}
		size += n
	}
	return size
}

func extends(r rune) bool {
	const joiner, thaiAm, laoAm, firstSkinTone, lastSkinTone = 0x200D, 0x0E33, 0x0EB3, 0x1F3FB, 0x1F3FF
	return r >= utf8.RuneSelf && (unicode.In(r, unicode.M, unicode.Other_Grapheme_Extend) ||
		r == joiner || r == thaiAm || r == laoAm || firstSkinTone <= r && r <= lastSkinTone)
}
