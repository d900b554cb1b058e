package office

import (
	"fmt"
	"testing"
)

const wordStyles = `<w:styles>
<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>
<w:style w:styleId="Clause"><w:name w:val="Clause"/><w:basedOn w:val="berschrift1"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
<w:style w:styleId="Sub"><w:name w:val="Sub"/><w:basedOn w:val="Clause"/><w:pPr><w:outlineLvl w:val="9"/></w:pPr></w:style>
<w:style w:styleId="Gone"><w:basedOn w:val="Gone"/><w:rPr><w:strike/></w:rPr></w:style>
<w:style w:styleId="Code"><w:name w:val="Source Code"/></w:style></w:styles>`

const wordNumbering = `<w:numbering><w:abstractNum w:abstractNumId="7">
<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>
<w:lvl w:ilvl="1"><w:start w:val="1"/><w:pStyle w:val="Sub"/><w:numFmt w:val="lowerRoman"/><w:lvlText w:val="%1(%2)"/></w:lvl>
<w:lvl w:ilvl="2"><w:numFmt w:val="bullet"/><w:lvlText w:val="o"/></w:lvl></w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="7"/></w:num>
<w:num w:numId="3"><w:abstractNumId w:val="7"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="8"/></w:lvlOverride></w:num></w:numbering>`

func word(t *testing.T, body string, more parts) string {
	return archive(t, "word/document.xml", parts{
		"word/document.xml": "<w:document><w:body>" + body + "</w:body></w:document>",
		"word/_rels/document.xml.rels": related("styles", "styles.xml", "numbering", "numbering.xml", "footnotes", "footnotes.xml",
			"comments", "comments.xml", "header", "header.xml", "footer", "footer.xml", "hyperlink", "https://example.com/a"),
		"word/styles.xml": wordStyles, "word/numbering.xml": wordNumbering,
	}, more)
}

func r(props, text string) string {
	return "<w:r><w:rPr>" + props + "</w:rPr><w:t>" + text + "</w:t></w:r>"
}
func p(text string) string { return para("", r("", text)) }
func para(props, runs string) string {
	return "<w:p><w:pPr>" + props + "</w:pPr>" + runs + "</w:p>"
}
func styled(id, text string) string { return para(`<w:pStyle w:val="`+id+`"/>`, r("", text)) }
func item(list, level int, text string) string {
	return para(fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, level, list), r("", text))
}
func tc(props, content string) string {
	return "<w:tc><w:tcPr>" + props + "</w:tcPr>" + content + "</w:tc>"
}
func mark(kind string) string  { return `<w:r><w:fldChar w:fldCharType="` + kind + `"/></w:r>` }
func instr(code string) string { return "<w:r><w:instrText>" + code + "</w:instrText></w:r>" }

func TestWord(t *testing.T) {
	box := "<w:txbxContent>" + p("Boxed") + "</w:txbxContent>"
	m := func(text string) string { return "<m:r><m:t>" + text + "</m:t></m:r>" }
	for name, c := range map[string]struct{ body, want string }{
		"inherited headings and numbers": {
			styled("Clause", "Scope") + styled("Sub", "One") + styled("Sub", "Two") + styled("Clause", "Term") + styled("Sub", "Three"),
			"# 1. Scope\n\n- 1(i) One\n- 1(ii) Two\n\n# 2. Term\n\n- 2(i) Three",
		},
		"lists go on and restart": {
			item(1, 0, "a") + item(1, 2, "dot") + p("Break") + item(2, 0, "b") + item(3, 0, "c") + item(3, 0, "d") + item(0, 0, "plain"),
			"1. a\n   - dot\n\nBreak\n\n2. b\n\n8. c\n9. d\n\nplain",
		},
		"runs": {
			para("", r("<w:b/>", "Power")+r("<w:b/>", "Point")+r(`<w:b w:val="0"/>`, " 10")+r(`<w:vertAlign w:val="superscript"/>`, "6")+r("", " ")+r(`<w:rStyle w:val="Gone"/>`, "$20")),
			"**PowerPoint** 10<sup>6</sup> ~~$20~~",
		},
		"text stays text": {p("&lt;b&gt;*a*"), `\<b>\*a\*`},
		"symbols": {
			para("", r("", "5 ")+r(`<w:rFonts w:ascii="Symbol"/>`, "m")+r("", "g ")+`<w:r><w:sym w:font="Symbol" w:char="F0B3"/><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>`),
			"5 μg ≥✓",
		},
		"links": {
			para("", `<w:hyperlink r:id="https://example.com/a" w:anchor="b">`+r("", "one")+"</w:hyperlink>"+r("", " ")+
				mark("begin")+instr(` HYPERLINK "https://exam`)+instr(`ple.com/c" \o "a tip"`)+mark("separate")+r("", "two")+mark("end")+r("", ".")),
			"[one](https://example.com/a#b) [two](https://example.com/c).",
		},
		"a field inside an instruction": {
			para("", mark("begin")+instr("IF ")+mark("begin")+instr("REF x")+mark("separate")+r("", "1")+mark("end")+mark("separate")+r("", "Yes")+mark("end")),
			"Yes",
		},
		"forms": {
			"<w:sdt><w:sdtPr/><w:sdtContent>" + para("", `<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>`+
				mark("end")+"<w:sdt><w:sdtContent>"+r("", " Typed")+"</w:sdtContent></w:sdt>") + "</w:sdtContent></w:sdt>",
			"☒ Typed",
		},
		"a text box once": {
			para("", r("", "Anchor")+"<w:r><mc:AlternateContent><mc:Choice><w:drawing>"+box+"</w:drawing></mc:Choice><mc:Fallback><w:pict>"+box+"</w:pict></mc:Fallback></mc:AlternateContent></w:r>"),
			"Anchor\n\nBoxed",
		},
		"merged and nested cells": {
			"<w:tbl><w:tr>" + tc("", p("A")) + tc(`<w:gridSpan w:val="2"/>`, p("B")) + "</w:tr><w:tr>" + tc(`<w:vMerge w:val="restart"/>`, p("x")) + tc("", p("1")) + tc("", "") +
				"</w:tr><w:tr>" + tc("<w:vMerge/>", p("")) + tc("", p("2")) + tc("", "<w:tbl><w:tr>"+tc("", p("i"))+tc("", p("j"))+"</w:tr></w:tbl>") + "</w:tr></w:tbl>",
			"| A | B | B |\n| --- | --- | --- |\n| x | 1 | |\n| x | 2 | i \\| j |",
		},
		"code": {styled("Code", "if a:") + styled("Code", "  b()"), "```\nif a:\n  b()\n```"},
		"equation": {
			para("", "<m:oMathPara><m:oMath><m:nary><m:naryPr><m:chr m:val='∑'/></m:naryPr><m:sub>"+m("i")+"</m:sub><m:sup/><m:e><m:f><m:num><m:sSup><m:e>"+m("𝑥")+"</m:e><m:sup>"+m("2")+
				"</m:sup></m:sSup></m:num><m:den><m:rad><m:deg/><m:e><m:d><m:e>"+m("5%")+"</m:e></m:d></m:e></m:rad></m:den></m:f></m:e></m:nary></m:oMath></m:oMathPara>"),
			`$$\sum_{i} \frac{x^{2}}{\sqrt{(5\%)}}$$`,
		},
	} {
		t.Run(name, func(t *testing.T) { check(t, word(t, c.body, nil), Options{}, c.want) })
	}
}

func TestTrackedChangesAreAccepted(t *testing.T) {
	body := para("<w:rPr><w:del/></w:rPr>", r("", "Pay ")+"<w:del><w:r><w:delText>30</w:delText></w:r></w:del>") +
		para("", "<w:ins>"+r("", "45")+"</w:ins><w:moveFrom>"+r("", " moved")+"</w:moveFrom>") +
		"<w:tbl><w:tr><w:trPr><w:del/></w:trPr>" + tc("", p("gone")) + "</w:tr></w:tbl>"
	check(t, word(t, body, nil), Options{}, "Pay 45", "tracked changes")
}

func TestHiddenText(t *testing.T) {
	data := word(t, para("", r("", "Shown")+r("<w:vanish/>", " secret")), nil)
	check(t, data, Options{}, "Shown", "left out")
	check(t, data, Options{Full: true}, "Shown secret", "included")
}

func TestNotesAndMargins(t *testing.T) {
	section := `<w:sectPr><w:headerReference r:id="header.xml"/><w:footerReference r:id="footer.xml"/></w:sectPr>`
	data := word(t, para(section, r("", "It costs 5")+`<w:r><w:footnoteReference w:id="4"/></w:r><w:r><w:commentReference w:id="4"/></w:r>`)+section, parts{
		"word/footnotes.xml": `<w:footnotes><w:footnote w:id="3">` + p("Uncited") + `</w:footnote><w:footnote w:id="4">` + p("Net.") + p("Of tax.") + "</w:footnote></w:footnotes>",
		"word/comments.xml":  `<w:comments><w:comment w:id="4" w:author="Editor">` + p("Sure?") + "</w:comment></w:comments>",
		"word/header.xml":    "<w:hdr>" + p("Draft") + "</w:hdr>",
		"word/footer.xml":    "<w:ftr>" + p("2") + "</w:ftr>",
	})
	check(t, data, Options{}, "It costs 5[^1][^comment1]\n\n**Page header**\n\nDraft\n\n[^1]: Net.\n\n    Of tax.\n\n[^comment1]: Editor: Sure?")
}
