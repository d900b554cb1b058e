package tokens

import (
	"math"
	"math/rand/v2"
	"unicode/utf8"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

const (
	// sampleAbove is the size from which sampling saves enough to be worth a
	// figure that is not exact.
	sampleAbove = 32 << 10

	// A round counts one window from each of this many equal parts of the text.
	windows     = 256
	windowBytes = 56
	reach       = 16 // how far a window moves, or leads in, to avoid cutting a token

	// Rounds go on until the standard error is this share of the figure, a
	// sixth of the 10% that is promised. Most pages need one.
	targetError = 0.016
	maxRounds   = 64

	// With more bytes to a token than this a text is mostly padding, whose
	// tokens are longer than a window can see.
	sparseBytes = 10
)

// Sample returns the number of tokens in text, quickly. A small text is counted;
// a large one is as a rule estimated from windows spread over it, and estimated
// is then true. The same text always gives the same figure.
func Sample(text string) (count int, estimated bool) {
	if len(text) <= sampleAbove {
		return Count(text), false
	}
	m := merger{vocabulary: loadVocabulary()}
	random := rand.New(rand.NewPCG(1, 1)) // so that rows of one length are not all met at one column
	var tokens, bytes, variance float64
	for round := 1; ; round++ {
		previous := 0.0
		for i := range windows {
			t, b := m.window(text, int((float64(i)+random.Float64())*float64(len(text)-windowBytes)/windows))
			tokens, bytes = tokens+float64(t), bytes+float64(b)
			// Neighbours differ by what chance adds within a part.
			level := float64(t) * windowBytes / float64(max(b, 1))
			if i > 0 {
				variance += (level - previous) * (level - previous) / 2
			}
			previous = level
		}
		switch {
		case tokens*sparseBytes < bytes:
			return Count(text), false
		case math.Sqrt(variance) <= targetError*tokens, round == maxRounds:
			return int(tokens * float64(len(text)) / bytes), true
		case 2*bytes > float64(len(text)):
			return Count(text), false
		}
	}
}

// window counts the tokens of about windowBytes of text from start.
func (m *merger) window(text string, start int) (tokens, bytes int) {
	start, clean := cutNear(text, start)
	end, cleanEnd := cutNear(text, start+windowBytes)
	if clean && cleanEnd {
		return m.count(text[start:end]), end - start
	}
	// A token that is cut in two counts twice. Taking off the cost of a lead-in,
	// which ends in such a cut too, makes up for that on average.
	from := str.Start(text, max(0, start-reach))
	return m.count(text[from:end]) - m.count(text[from:start]), end - start
}

// cutNear looks for the end of a word just after i, which no token spans.
func cutNear(text string, i int) (cut int, clean bool) {
	i = min(i, len(text))
	for j := max(i, 1); j < min(i+reach, len(text)); j++ {
		if c := text[j]; text[j-1]-'a' < 26 && c-'a' >= 26 && c < utf8.RuneSelf && c != '\'' {
			return j, true
		}
	}
	return str.Start(text, i), false
}
