package train

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Marks in a page's text, where elements touch.
const (
	// seam is the edge of an element that a style sheet may set apart.
	seam = "\x00"
	// joint is the edge of a bare span, which reads well both joined and apart.
	joint = "\x01"
)

var numberPatterns = sync.OnceValue(func() (p struct{ number, cents, markup *regexp.Regexp }) {
	p.number = regexp.MustCompile(`\d+(?:[.,]\d+)*`)
	p.cents = regexp.MustCompile(`(\d+(?:[.,]\d{3})*)[\x00\x01]+(\d\d)\b`)
	// Link targets and the language after a fence are not text.
	p.markup = regexp.MustCompile("\\]\\((?:[^()\\s]|\\([^()\\s]*\\))*\\)|```[\\w+#.-]+")
	return p
})

// UnshownNumbers returns the numbers in markdown that the page does not show, each with the words around it.
//
// It reads the page with a parser other than the extractor's. Digits on the two sides of a tag are one number only
// if the tag is plain emphasis, so 10<sup>6</sup> does not show 106. Labels, list numbers and formulas count as shown.
func UnshownNumbers(page, markdown string) ([]string, error) {
	root, err := html.ParseWithOptions(strings.NewReader(page), html.ParseOptionEnableScripting(false))
	if err != nil {
		return nil, fmt.Errorf("read the page: %w", err)
	}
	var r numberReader
	r.read(root)
	shown := r.numbers()
	text := strings.ReplaceAll(numberPatterns().markup.ReplaceAllString(markdown, "] "), "**", "")
	var unshown []string
	for _, at := range numberPatterns().number.FindAllStringIndex(text, -1) {
		if number := text[at[0]:at[1]]; !shown[number] {
			const around = 30
			context := strings.ToValidUTF8(text[max(at[0]-around, 0):min(at[1]+around, len(text))], "")
			unshown = append(unshown, fmt.Sprintf("%s in %q", number, context))
		}
	}
	return unshown, nil
}

// numberReader gathers a page's text, and what it shows by other means.
type numberReader struct {
	text, labels, data strings.Builder
}

func (r *numberReader) read(n *html.Node) {
	switch {
	case n.Type == html.TextNode:
		r.text.WriteString(n.Data)
		return
	case n.Type == html.CommentNode, n.DataAtom == atom.Style:
		return
	case n.DataAtom == atom.Script && n.FirstChild != nil:
		to := &r.data
		if strings.Contains(attribute(n, "type"), "math") {
			to = &r.labels
		}
		to.WriteString(n.FirstChild.Data + " ")
		return
	case n.DataAtom == atom.Ol, n.DataAtom == atom.Ul:
		r.count(n)
	}
	for _, a := range n.Attr {
		switch a.Key {
		case "alt", "alttext", "title", "aria-label", "value", "data-math", "data-tex", "data-latex", "data-content":
			r.labels.WriteString(a.Val + " ")
		case "data-cfemail":
			r.labels.WriteString(decodeProtected(a.Val) + " ")
		}
	}
	edge := edgeOf(n)
	r.text.WriteString(edge)
	for c := range n.ChildNodes() {
		r.read(c)
	}
	r.text.WriteString(edge)
}

// edgeOf returns what stands between the text of element n and that around it.
func edgeOf(n *html.Node) string {
	switch n.DataAtom {
	case atom.B, atom.Strong, atom.I, atom.Em, atom.U, atom.Mark, atom.Wbr, atom.Font, atom.Span:
		if attribute(n, "class") == "" && attribute(n, "role") == "" && !strings.Contains(attribute(n, "style"), "vertical-align") {
			if n.DataAtom == atom.Span {
				return joint
			}
			return ""
		}
	case atom.Sup, atom.Sub, atom.P, atom.Div, atom.Li, atom.Td, atom.Th, atom.Br, atom.Dt, atom.Dd:
		return " "
	}
	return seam
}

// count notes the numbers that a browser gives to the items of a list.
func (r *numberReader) count(list *html.Node) {
	var items []*html.Node
	for n := range list.Descendants() {
		if n.DataAtom == atom.Li {
			items = append(items, n)
		}
	}
	number, step := 1, 1
	if slices.ContainsFunc(list.Attr, func(a html.Attribute) bool { return a.Key == "reversed" }) {
		number, step = len(items), -1
	}
	if start, err := strconv.Atoi(attribute(list, "start")); err == nil {
		number = start
	}
	for _, item := range items {
		if value, err := strconv.Atoi(attribute(item, "value")); err == nil {
			number = value
		}
		fmt.Fprint(&r.labels, number, " ")
		number += step
	}
}

func (r *numberReader) numbers() map[string]bool {
	const sparse = 4000 // letters, under which a page's content may be in its scripts
	p := numberPatterns()
	text := strings.NewReplacer("\u200b", "", "\u00ad", "", "\ufeff", "").Replace(r.text.String())
	sources := []string{text, joinAtPoints(strings.ReplaceAll(text, joint, "")), joinAtPoints(strings.ReplaceAll(text, joint, seam)), r.labels.String()}
	if len(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }), "")) < sparse {
		sources = append(sources, r.data.String())
	}
	shown := map[string]bool{}
	for _, source := range sources {
		for _, number := range p.number.FindAllString(source, -1) {
			shown[number] = true
		}
	}
	for _, m := range p.cents.FindAllStringSubmatch(text, -1) {
		shown[m[1]+"."+m[2]], shown[m[1]+","+m[2]] = true, true
	}
	return shown
}

// joinAtPoints closes the seams that only style the parts of one number: those beside a point or a comma,
// and those between the single digits of a counter.
func joinAtPoints(text string) string {
	var b []byte
	var last string
	for part := range strings.SplitSeq(text, seam) {
		if part == "" {
			continue
		}
		if len(last)+len(part) > 2 && last != "" && unicode.IsDigit(rune(last[len(last)-1])) && unicode.IsDigit(rune(part[0])) {
			b = append(b, ' ')
		}
		b, last = append(b, part...), part
	}
	return string(b)
}

func decodeProtected(encoded string) string {
	b, _ := hex.DecodeString(encoded) // what is decoded before an error serves
	for i := len(b) - 1; i >= 0; i-- {
		b[i] ^= b[0]
	}
	return string(b)
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
