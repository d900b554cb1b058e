package office

import (
	"html"
	"strings"
)

// look is how a run of text is set.
type look struct {
	link                 string
	bold, italic, strike bool
	script               string // "sup", "sub" or none
}

// tags lists the elements of a look from the outside in, with "" for those that it lacks.
func (l look) tags() [5]string {
	tags := [5]string{4: l.script}
	if l.link != "" {
		tags[0] = `a href="` + html.EscapeString(l.link) + `"`
	}
	for i, on := range [...]bool{l.strike, l.bold, l.italic} {
		if on {
			tags[i+1] = "sbi"[i : i+1]
		}
	}
	return tags
}

// scriptOf reads the vertAlign of Word and Excel.
func scriptOf(align string) string {
	if align == "superscript" || align == "subscript" {
		return align[:len("sup")]
	}
	return ""
}

// line gathers the HTML of a paragraph. Office cuts runs anywhere, even inside
// a word, so an element stays open for as long as the runs share it.
type line struct {
	*file
	out  strings.Builder
	look look
}

func (l *line) text(text string, how look) {
	if text == "" {
		return
	}
	l.set(how)
	l.raw(strings.ReplaceAll(html.EscapeString(text), "\n", "<br>"))
}

// markup adds HTML that takes no look.
func (l *line) markup(markup string) {
	l.set(look{})
	l.raw(markup)
}

func (l *line) raw(markup string) {
	if l.spend(len(markup)) {
		l.out.WriteString(markup)
	}
}

func (l *line) set(how look) {
	if how == l.look {
		return
	}
	before, after := l.look.tags(), how.tags()
	shared := 0
	for shared < len(before) && before[shared] == after[shared] {
		shared++
	}
	for i := len(before) - 1; i >= shared; i-- {
		if name, _, _ := strings.Cut(before[i], " "); name != "" {
			l.raw("</" + name + ">")
		}
	}
	for _, tag := range after[shared:] {
		if tag != "" {
			l.raw("<" + tag + ">")
		}
	}
	l.look = how
}

// take returns the HTML, and starts a new paragraph.
func (l *line) take() string {
	l.set(look{})
	markup := l.out.String()
	l.out.Reset()
	return strings.TrimSpace(markup)
}
