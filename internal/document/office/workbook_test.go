package office

import "testing"

func sheet(t *testing.T, content string, more parts) string {
	return archive(t, "xl/workbook.xml", parts{
		"xl/workbook.xml":            `<workbook><sheets><sheet name="Data" r:id="sheet.xml"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": related("worksheet", "sheet.xml", "sharedStrings", "strings.xml", "styles", "styles.xml"),
		"xl/_rels/sheet.xml.rels":    related("hyperlink", "https://example.com/", "comments", "comments.xml"),
		"xl/sheet.xml":               "<worksheet>" + content + "</worksheet>",
		"xl/styles.xml":              `<styleSheet><fonts><font/><font><strike/></font></fonts><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="9" fontId="1"/></cellXfs></styleSheet>`,
		"xl/strings.xml":             `<sst><si><r><t>m</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r><rPh><t>reading</t></rPh></si><si><t>a_x000D_` + "\n" + `b</t></si></sst>`,
	}, more)
}

func text(ref, value string) string { return `<c r="` + ref + `" t="str"><v>` + value + "</v></c>" }

func TestCells(t *testing.T) {
	data := sheet(t, `<dimension ref="A1:XFD1048576"/><cols><col min="3" max="3" hidden="1"/></cols><sheetData>
		<row r="1">`+text("B1", "Report")+`</row>
		<row r="3"><c r="B3" t="s"><v>0</v></c><c t="s"><v>1</v></c><c r="XFD3" t="inlineStr"><is><t>Far</t></is></c></row>
		<row>`+text("B4", "North")+`<c s="1"><v>45000</v></c><c r="XFD4" s="2"><f>1/4</f><v>0.25</v></c></row>
		<row hidden="1"><c r="C5" t="b"><v>1</v></c><c r="XFD5" t="e"><v>#N/A</v></c></row>
		<row><c r="B6"><v>0.30000000000000004</v></c></row><row r="1048576"><c s="1"/></row></sheetData>
		<mergeCells><mergeCell ref="B1:XFD1"/><mergeCell ref="B4:B5"/><mergeCell ref="B6:C6"/></mergeCells>
		<hyperlinks><hyperlink ref="XFD3" r:id="https://example.com/"/></hyperlinks>`,
		parts{"xl/comments.xml": `<comments><authors><author>Clerk</author></authors><commentList><comment ref="B4"><text><t>Clerk: Late</t></text></comment></commentList></comments>`})
	check(t, data, Options{}, `## Sheet 1: Data

Report

| m<sup>2</sup> | a<br>b (hidden column) | [Far](https://example.com/) |
| --- | --- | --- |
| North | 2023-03-15 | ~~25%~~ |
| North (hidden row) | TRUE | #N/A |
| 0.3 | | |

Comment on B4 (North) by Clerk: Late`)
}

func TestHiddenSheetWithDatesFrom1904(t *testing.T) {
	data := sheet(t, `<sheetData><row><c s="1"><v>43538</v></c><c s="1" t="d"><v>2023-03-16T00:00:00</v></c></row></sheetData>`,
		parts{"xl/workbook.xml": `<workbook><workbookPr date1904="1"/><sheets><sheet name="Old" state="veryHidden" r:id="sheet.xml"/></sheets></workbook>`})
	check(t, data, Options{}, "## Sheet 1 (hidden): Old\n\n| 2023-03-15 | 2023-03-16 |\n| --- | --- |")
}

func TestFormulaWithoutAValue(t *testing.T) {
	check(t, sheet(t, "<sheetData><row><c><f>SUM(B:B)</f><v/></c></row></sheetData>", nil), Options{}, "## Sheet 1: Data\n\n(=SUM(B:B))", "without being calculated")
}

func TestNumberFormats(t *testing.T) {
	const accounting = `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`
	const scaled = `[>=1000000]0.0,,"M";[>=1000]0.0,"K";0`
	var n numbers
	defer n.close()
	for _, c := range [][3]string{
		{"General", "1E-12", "1E-12"}, {"General", "123456789012", "123456789012"}, {"0.0", "text", "text"},
		{"0.00", "1.005", "1.01"}, {"0.00%", "0.12345", "12.35%"}, {"0.0#", "-2", "-2.0"}, {"00000", "123", "00123"},
		{accounting, "-1234.5", "$(1,234.50)"}, {accounting, "0", "$-"}, {"+0%;-0%;0%", "0", "0%"},
		{scaled, "1500", "1.5K"}, {scaled, "-15", "-15"}, {`[=1]"Yes";[=0]"No"`, "0", "No"}, {`[=1]"Yes";[=0]"No"`, "2", "2"},
		{`General" kg"`, "3.5", "3.5 kg"}, {`0" a; b"`, "1", "1 a, b"}, {";;;", "5", "5"}, {"# ?/?", "2.5", "2 1/2"},
		{"[$-409]mmmm d, yyyy;@", "45000", "March 15, 2023"}, {"[h]:mm", "1.25", "30:00"},
	} {
		if got := n.show(c[1], numberFormat{code: c[0]}); got != c[2] {
			t.Errorf("%s in %s is %q, want %q", c[1], c[0], got, c[2])
		}
	}
}
