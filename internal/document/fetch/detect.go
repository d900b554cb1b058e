package fetch

import (
	"strings"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/text/encoding/charmap"
)

// detectBytes is as much as the detector reads.
const detectBytes = 8000

// decodeDetected decodes a body that is not UTF-8 and declares nothing true.
func decodeDetected(body string) string {
	sample := textSample(body)
	guesses, _ := chardet.NewTextDetector().DetectAll(sample) // no guess leaves the default
	latin := mostlyLatin(sample)
	for _, guess := range guesses {
		label := strings.Replace(guess.Charset, "GB-18030", "gb18030", 1)
		if isLatinCharset(label) != latin {
			continue
		}
		// A few words say little, and most undeclared Latin text is Western.
		if latin && guess.Confidence < 20 {
			break
		}
		if text, ok := decodeAs(label, body); ok {
			return text
		}
	}
	return decode(charmap.Windows1252, body)
}

// textSample gathers the stretches of text that hold bytes outside ASCII.
// Markup and scripts would drown them.
func textSample(body string) []byte {
	var sample []byte
	for stretch := range strings.FieldsFuncSeq(body, func(r rune) bool { return r == '<' || r == '>' || r == '\n' }) {
		first := strings.IndexFunc(stretch, func(r rune) bool { return r >= utf8.RuneSelf })
		if first < 0 {
			continue
		}
		stretch = stretch[max(0, first-200):]
		sample = append(append(sample, stretch[:min(len(stretch), detectBytes)]...), ' ')
		if len(sample) >= detectBytes {
			break
		}
	}
	return sample
}

// mostlyLatin reports whether high bytes stand alone or in pairs among ASCII
// letters, as accents do. Other scripts fill whole words with them.
func mostlyLatin(sample []byte) bool {
	high, inRuns := 0, 0
	for i, c := range sample {
		if c < utf8.RuneSelf {
			continue
		}
		high++
		// Shift_JIS and Big5 may have ASCII in every second byte.
		if i >= 4 && sample[i-2] >= utf8.RuneSelf && sample[i-4] >= utf8.RuneSelf {
			inRuns++
		}
	}
	return inRuns*5 < high
}

func isLatinCharset(label string) bool {
	switch strings.ToLower(label) {
	case "iso-8859-1", "iso-8859-2", "iso-8859-9", "windows-1250", "windows-1252", "windows-1254":
		return true
	}
	return false
}
