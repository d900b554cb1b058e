package fetch

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

const (
	// metaBytes is how far a declaration is looked for. Browsers honour one
	// that comes late, after scripts and styles, so pages have them there.
	metaBytes = 256 << 10
	// sampleBytes is as much as the detector reads.
	sampleBytes = 8 << 10
	// minConfidence, out of 100, is above what the detector gives to a chance match in a few words.
	minConfidence = 30

	shiftToJIS = "\x1b$B"
)

var declaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:<meta[^>]*charset|<\?xml[^>]*encoding)\s*=\s*["']?([\w-]+)`)
})

// Text returns the body as UTF-8, without copying one that is UTF-8 already. The
// charset comes from a byte order mark, the header, the markup, or else the detector.
func (r *Resource) Text() (string, error) {
	text := r.Body
	// UTF-16 and ISO-2022-JP can pass for UTF-8.
	if !utf8.ValidString(text) || str.ContainsAny(text, "\x00", shiftToJIS) {
		text, _, _ = transform.String(unicode.BOMOverride(r.encoding().NewDecoder()), text) // what it cannot read becomes U+FFFD
	}
	// A stray control character does not spoil a text; random bytes have 9%.
	head := text[:min(len(text), sampleBytes)]
	controls := count(head, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\a\b\t\n\v\f\r\x1a\x1b", r) })
	kind := http.DetectContentType([]byte(r.Body[:min(len(r.Body), sampleBytes)]))
	if controls > 1+len(head)/32 || controls > 0 && kind != "application/octet-stream" && !strings.HasPrefix(kind, "text/") {
		return "", binaryError(strings.Replace(kind, "application/octet-stream", "binary data", 1))
	}
	return strings.TrimPrefix(text, "\ufeff"), nil
}

func (r *Resource) encoding() encoding.Encoding {
	labels := []string{r.Charset}
	if found := declaration().FindStringSubmatch(r.Body[:min(len(r.Body), metaBytes)]); found != nil && !strings.HasPrefix(strings.ToLower(found[1]), "utf") {
		labels = append(labels, found[1])
	}
	// One stray byte must not garble the rest of a text in UTF-8.
	invalid := count(r.Body, func(r rune) bool { return r == utf8.RuneError })
	if count(r.Body, isNotASCII) > 2*invalid {
		return unicode.UTF8
	}
	if guess, err := chardet.NewTextDetector().DetectBest(sample(r.Body)); err == nil && guess.Confidence >= minConfidence {
		labels = append(labels, guess.Charset)
	}
	for _, label := range labels {
		if enc, err := htmlindex.Get(label); err == nil && enc != unicode.UTF8 && enc != encoding.Replacement {
			return enc
		}
	}
	return charmap.Windows1252
}

// sample fills the detector with the lines that tell charsets apart, which markup and scripts would drown.
func sample(body string) []byte {
	var text []byte
	for line := range strings.FieldsFuncSeq(body, func(r rune) bool { return r == '<' || r == '>' || r == '\n' }) {
		if len(text) < sampleBytes && (strings.ContainsFunc(line, isNotASCII) || strings.Contains(line, shiftToJIS)) {
			text = append(append(text, line...), ' ')
		}
	}
	return bytes.Repeat(text, sampleBytes/(len(text)+1)+1)
}

func isNotASCII(r rune) bool { return r >= utf8.RuneSelf }

func count(text string, match func(rune) bool) (n int) {
	for _, r := range text {
		if match(r) {
			n++
		}
	}
	return n
}

func binaryError(kind string) error {
	return failf(BadInput, "the content is not text (%.60s); download it again if it was cut short, or convert it to HTML, text, PDF, DOCX, XLSX or PPTX", kind)
}
