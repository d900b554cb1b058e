package office

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
)

// maxFields bounds the nesting of fields, all of which each run consults.
const maxFields = 32

// field is an instruction, such as HYPERLINK, followed by its last result. It may span paragraphs.
type field struct {
	code     []byte
	inResult bool
	link     string
}

func (s *story) inline(parent *bundle.Node, paragraph *style, link string) {
	for n := range s.content(parent) {
		switch n.Name {
		case "r":
			s.run(n, paragraph, link)
		case "hyperlink":
			s.inline(n, paragraph, s.link(n, n.Attr("anchor")))
		case "fldSimple":
			s.inline(n, paragraph, cmp.Or(fieldLink(n.Attr("instr")), link))
		case "oMath", "oMathPara":
			if n.Find("ins") != nil || n.Find("del") != nil {
				s.note(trackedNote)
			}
			s.line.markup(formula(n))
		}
	}
}

func (s *story) run(r *bundle.Node, paragraph *style, link string) {
	own := r.Child("rPr")
	character := s.styles.byID[own.Child("rStyle").Attr("val")]
	// Emphasis on a whole style of paragraph is decoration; the rest changes the meaning.
	emphasis := func(name string) *bundle.Node { return cmp.Or(own.Child(name), character.prop("rPr", name)) }
	prop := func(name string) *bundle.Node { return cmp.Or(emphasis(name), paragraph.prop("rPr", name)) }
	how := look{
		link: link, bold: isOn(emphasis("b")), italic: isOn(emphasis("i")),
		strike: isOn(prop("strike")) || isOn(prop("dstrike")), script: scriptOf(prop("vertAlign").Attr("val")),
	}
	if own.Child("rPrChange") != nil {
		s.note(trackedNote)
	}
	hidden := isOn(prop("vanish"))
	for _, n := range r.Children {
		switch n.Name {
		case "rPr":
		case "fldChar":
			s.fieldMark(n, how)
		case "instrText":
			if last := len(s.fields) - 1; last >= 0 {
				s.fields[last].code = append(s.fields[last].code, n.Text...)
			}
		case "footnoteReference", "endnoteReference", "commentReference":
			s.line.markup(s.remarks.cite(n))
		case "drawing", "pict", "object":
			if s.shows(hidden) {
				s.drawing(n)
			}
		case "ruby":
			s.inline(n.Child("rubyBase"), paragraph, link)
			s.line.text("("+n.Child("rt").Join("t")+")", how)
		default:
			if text := runText(n, prop("rFonts").Attr("ascii")); text != "" && s.shows(hidden) {
				s.text(text, how)
			}
		}
	}
}

func runText(n *bundle.Node, font string) string {
	switch n.Name {
	case "t":
		return inFont(strings.ReplaceAll(n.Text, "\n", " "), font)
	case "tab", "ptab":
		return "\t"
	case "br", "cr":
		return "\n"
	case "noBreakHyphen":
		return "-"
	case "sym", "symEx":
		code, _ := strconv.ParseInt(n.Attr("char"), 16, 32)
		return inFont(string(rune(code)), n.Attr("font"))
	}
	return ""
}

func (s *story) text(text string, how look) {
	for i, f := range s.fields {
		if !f.inResult && i < len(s.fields)-1 { // the result of an inner field is part of this one's instruction
			s.fields[i].code = append(f.code, text...)
			return
		}
		how.link = cmp.Or(f.link, how.link)
	}
	s.line.text(text, how)
}

func (s *story) fieldMark(mark *bundle.Node, how look) {
	last := len(s.fields) - 1
	switch kind := mark.Attr("fldCharType"); {
	case kind == "begin" && len(s.fields) < maxFields:
		s.text(formValue(mark.Child("ffData")), how)
		s.fields = append(s.fields, field{})
	case last < 0:
	case kind == "separate":
		s.fields[last].inResult, s.fields[last].link = true, fieldLink(string(s.fields[last].code))
	case kind == "end":
		ended := s.fields[last]
		s.fields = s.fields[:last]
		// A button shows the end of its instruction, and has no result.
		if words := strings.Fields(string(ended.code)); len(words) > 2 && words[0] == "MACROBUTTON" && !ended.inResult {
			s.text(strings.Join(words[2:], " "), how)
		}
	}
}

// formValue returns the state of a check box or a drop-down list, which have no text of their own.
func formValue(form *bundle.Node) string {
	if box := form.Child("checkBox"); box != nil {
		if isOn(cmp.Or(box.Child("checked"), box.Child("default"))) {
			return "☒"
		}
		return "☐"
	}
	menu := form.Child("ddList")
	entries := slices.Collect(menu.Each("listEntry"))
	if chosen := cmp.Or(menu.Child("result"), menu.Child("default")).Int("val", 0); chosen >= 0 && chosen < len(entries) {
		return entries[chosen].Attr("val")
	}
	return ""
}

// fieldLink returns the address in an instruction such as HYPERLINK "address" \l "fragment" \o "tip".
func fieldLink(code string) string {
	var words []string
	for i, piece := range strings.Split(code, `"`) {
		if i%2 == 1 {
			words = append(words, piece)
		} else {
			words = append(words, strings.Fields(piece)...)
		}
	}
	if len(words) == 0 || !strings.EqualFold(words[0], "HYPERLINK") {
		return ""
	}
	var address, fragment string
	for i := 1; i < len(words); i++ {
		switch before := words[i-1]; {
		case before == `\l`:
			fragment = words[i]
		case before != `\o` && before != `\t` && address == "" && len(words[i]) > len(`\h`):
			address = strings.ReplaceAll(words[i], `\\`, `\`)
		}
	}
	return withFragment(address, fragment)
}
