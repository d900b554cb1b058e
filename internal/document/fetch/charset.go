package fetch

import (
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const (
	sniffBytes = 4 << 10

	// metaBytes is how far a meta element is looked for. Browsers honour one
	// that comes late, after scripts and styles, so pages have them there.
	metaBytes = 256 << 10

	// A declared charset is wrong when it fails on more than one in this many
	// of the characters outside ASCII.
	misfitRatio = 10
)

// Text returns the body as UTF-8, without copying one that is UTF-8 already.
// The charset comes from a byte order mark, the header, a meta element, or else
// detection. A declaration is passed over only when the bytes refute it.
func (r *Resource) Text() (string, error) {
	body := r.Body
	if wide, skip := wideEncoding(body, r.Charset); wide != nil {
		body = decode(wide, body[skip:])
	}
	body, marked := strings.CutPrefix(body, "\ufeff")
	if kind := binaryKind(body); kind != "" {
		return "", binaryError(kind)
	}
	if utf8.ValidString(body) {
		// Text in another charset is next to never valid UTF-8, unless it has seven bits.
		if strings.Contains(body, "\x1b$B") || strings.Contains(body, "\x1b$@") {
			return decode(japanese.ISO2022JP, body), nil
		}
		return body, nil
	}
	valid, invalid := countNonASCII(body)
	if marked || valid > invalid*misfitRatio {
		return repairUTF8(body), nil
	}
	for _, label := range []string{r.Charset, metaCharset(body)} {
		if text, ok := decodeAs(label, body); ok {
			return text, nil
		}
	}
	if valid >= invalid {
		return repairUTF8(body), nil
	}
	return decodeDetected(body), nil
}

// wideEncoding recognises UTF-16 and UTF-32, and gives the length of the byte order mark.
func wideEncoding(body, label string) (enc encoding.Encoding, skip int) {
	little, big := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	switch {
	case strings.HasPrefix(body, "\xff\xfe\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), 4
	case strings.HasPrefix(body, "\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), 4
	case strings.HasPrefix(body, "\xff\xfe"):
		return little, 2
	case strings.HasPrefix(body, "\xfe\xff"):
		return big, 2
	}
	// Without a mark, ASCII characters give it away: every other byte is zero.
	head := body[:min(len(body), sniffBytes)]
	var zeros [2]int
	for i := range len(head) {
		if head[i] == 0 {
			zeros[i%2]++
		}
	}
	enough := len(head)/16 + 1
	label = strings.ToLower(label)
	declared := strings.HasPrefix(label, "utf-16") && zeros[0]+zeros[1] > 0
	switch {
	case zeros[0] > enough && zeros[0] > 8*zeros[1]:
		return big, 0
	case zeros[1] > enough && zeros[1] > 8*zeros[0]:
		return little, 0
	case declared && label == "utf-16be":
		return big, 0
	case declared:
		return little, 0
	}
	return nil, 0
}

// binaryKind names what a body is if it is not text, and is empty if it is.
func binaryKind(body string) string {
	head := body[:min(len(body), sniffBytes)]
	controls := 0
	for i := range len(head) {
		if c := head[i]; c < ' ' && !strings.ContainsRune("\a\b\t\n\v\f\r\x1a\x1b", rune(c)) {
			controls++
		}
	}
	if controls == 0 {
		return ""
	}
	sniffed, _, _ := strings.Cut(http.DetectContentType([]byte(head)), ";")
	switch {
	case sniffed == "text/html", sniffed == "text/xml":
		return ""
	case sniffed != "application/octet-stream" && sniffed != "text/plain":
		return sniffed
	case controls*32 > len(head): // a stray control character does not spoil a text; random bytes have 9%
		return "binary data"
	}
	return ""
}

func binaryError(kind string) error {
	return failf(BadInput, "the content is not text (%.60s); convert it to HTML, Markdown, plain text or PDF first", kind)
}

// decodeAs decodes body, which is not UTF-8, if label names a charset that fits it.
func decodeAs(label, body string) (string, bool) {
	enc, err := htmlindex.Get(label)
	if err != nil || enc == encoding.Replacement || strings.Contains(strings.ToLower(label), "ascii") {
		return "", false
	}
	if name, _ := htmlindex.Name(enc); strings.HasPrefix(name, "utf-") {
		return "", false
	}
	text := decode(enc, body)
	decoded, _ := countNonASCII(text)
	misfits := strings.Count(text, "\ufffd")
	if enc == charmap.Windows1252 && misfits > 0 {
		// Many servers claim this for every file, and it fails on only five bytes.
		return text, mostlyLatin(textSample(body))
	}
	return text, misfits*misfitRatio <= decoded
}

// decode cannot fail: decoders write U+FFFD for what they cannot read.
func decode(enc encoding.Encoding, body string) string {
	var out strings.Builder
	out.Grow(len(body) + len(body)/8)
	_, _ = io.Copy(&out, enc.NewDecoder().Reader(strings.NewReader(body)))
	return out.String()
}

// countNonASCII counts the UTF-8 characters outside ASCII, and the bytes that form none.
func countNonASCII(s string) (valid, invalid int) {
	for i, r := range s {
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(s[i:], "\ufffd"):
			invalid++
		case r >= utf8.RuneSelf:
			valid++
		}
	}
	return valid, invalid
}

// repairUTF8 reads stray bytes as Windows-1252, which is what gets pasted into UTF-8 pages.
func repairUTF8(s string) string {
	var out strings.Builder
	out.Grow(len(s) + len(s)/64)
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], "\ufffd") {
			r = charmap.Windows1252.DecodeByte(s[i])
		}
		out.WriteRune(r)
	}
	return out.String()
}

// metaCharset returns the label that a page's meta element or XML declaration gives.
func metaCharset(body string) string {
	for rest := body[:min(len(body), metaBytes)]; ; {
		_, rest, _ = strings.Cut(rest, "<")
		if len(rest) < len("meta ") {
			return ""
		}
		var attribute string
		switch strings.ToLower(rest[:4]) {
		case "meta":
			attribute = "charset"
		case "?xml":
			attribute = "encoding"
		default:
			if strings.HasPrefix(rest, "!--") {
				_, rest, _ = strings.Cut(rest, "-->")
			}
			continue
		}
		var tag string
		tag, rest, _ = strings.Cut(rest, ">")
		if label := labelAfter(strings.ToLower(tag), attribute); label != "" && !strings.HasPrefix(label, "utf") {
			return label
		}
	}
}

// labelAfter returns the value in `name = "value"`, however it is quoted.
func labelAfter(s, name string) string {
	_, s, _ = strings.Cut(s, name)
	s, found := strings.CutPrefix(strings.TrimSpace(s), "=")
	if !found {
		return ""
	}
	s = strings.TrimLeft(s, " \t\r\n\"'")
	if end := strings.IndexAny(s, " \t\r\n\"';,/?"); end >= 0 {
		return s[:end]
	}
	return s
}
