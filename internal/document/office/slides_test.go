package office

import (
	"errors"
	"fmt"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/document/pagerange"
)

func slides(t *testing.T, more parts) string {
	return archive(t, "ppt/presentation.xml", parts{
		"ppt/presentation.xml":            `<p:presentation><p:sldIdLst><p:sldId id="256" r:id="b.xml"/><p:sldId id="257" r:id="a.xml"/></p:sldIdLst></p:presentation>`,
		"ppt/_rels/presentation.xml.rels": related("slide", "a.xml", "slide", "b.xml"),
		"ppt/_rels/b.xml.rels":            related("slideLayout", "layout.xml", "notesSlide", "notes.xml", "chart", "chart.xml", "diagramData", "data.xml"),
		"ppt/_rels/layout.xml.rels":       related("slideMaster", "master.xml"),
		"ppt/layout.xml":                  slide(shape(`<p:ph idx="1"/>`, 0, 2, "")),
		"ppt/master.xml":                  `<p:sldMaster><p:txStyles><p:bodyStyle><a:lvl1pPr><a:buChar/></a:lvl1pPr></p:bodyStyle></p:txStyles></p:sldMaster>`,
		"ppt/a.xml":                       `<p:sld show="0"/>`,
	}, more)
}

func slide(shapes string) string {
	return "<p:sld><p:cSld><p:spTree>" + shapes + "</p:spTree></p:cSld></p:sld>"
}

// shape stands at x and y inches, or where its layout says if both are zero.
func shape(placeholder string, x, y int, paragraphs string) string {
	place := ""
	if x+y > 0 {
		place = fmt.Sprintf(`<a:xfrm><a:off x="%d" y="%d"/></a:xfrm>`, x*914400, y*914400)
	}
	return "<p:sp><p:nvSpPr><p:nvPr>" + placeholder + "</p:nvPr></p:nvSpPr><p:spPr>" + place + "</p:spPr><p:txBody>" + paragraphs + "</p:txBody></p:sp>"
}

func ap(props, text string) string {
	return "<a:p>" + props + "<a:r><a:t>" + text + "</a:t></a:r></a:p>"
}

func frame(content string) string {
	return "<p:graphicFrame><a:graphic><a:graphicData>" + content + "</a:graphicData></a:graphic></p:graphicFrame>"
}

func TestSlides(t *testing.T) {
	const numbered = `<a:pPr lvl="1"><a:buAutoNum type="alphaLcParenBoth" startAt="2"/></a:pPr>`
	data := slides(t, parts{
		"ppt/b.xml": slide(shape("", 5, 4, ap("", "Right")) + shape("", 1, 4, ap("", "Left")) +
			shape(`<p:ph idx="1"/>`, 0, 0, ap("", "Point")+ap(numbered, "x")+ap(numbered, "y")+ap("<a:pPr><a:buNone/></a:pPr>", "Plain")) +
			`<p:grpSp><p:grpSpPr><a:xfrm><a:off x="0" y="914400"/></a:xfrm></p:grpSpPr>` + shape("", 9, 9, ap("", "Grouped")) + "</p:grpSp>" +
			shape(`<p:ph type="sldNum" idx="9"/>`, 0, 9, ap("", "1")) + shape(`<p:ph type="ctrTitle"/>`, 0, 8, ap("", "Plan"))),
		"ppt/notes.xml": slide(shape(`<p:ph type="body"/>`, 0, 0, ap("", "Smile."))),
	})
	check(t, data, Options{}, "## Slide 1: Plan\n\nGrouped\n\n- Point\n  - (b) x\n  - (c) y\n\nPlain\n\nLeft\n\nRight\n\n**Speaker notes**\n\nSmile.\n\n## Slide 2 (hidden)")
	check(t, data, Options{Pages: pagerange.Range{From: 2, To: 9}}, "## Slide 2 (hidden)", "slides 2-2 of 2")
	_, err := Convert(t.Context(), data, Options{Pages: pagerange.Range{From: 3}})
	if _, isRange := errors.AsType[pagerange.Error](err); !isRange {
		t.Errorf("a range past the end gave %v", err)
	}
}

func TestGraphics(t *testing.T) {
	cell := func(attributes, text string) string {
		return "<a:tc " + attributes + "><a:txBody>" + ap("", text) + "</a:txBody></a:tc>"
	}
	const years = `<c:cat><c:pt idx="0"><c:v>2023</c:v></c:pt><c:pt idx="1"><c:v>2024</c:v></c:pt></c:cat>`
	data := slides(t, parts{
		"ppt/b.xml": slide(frame(`<c:chart r:id="chart.xml"/>`) + frame(`<dgm:relIds r:dm="data.xml"/>`) +
			frame("<a:tbl><a:tr>"+cell(`gridSpan="2"`, "H")+cell(`hMerge="1"`, "")+"</a:tr><a:tr>"+cell("", "1")+cell("", "2")+"</a:tr></a:tbl>")),
		"ppt/chart.xml": "<c:chartSpace><c:chart><c:title><c:tx><c:rich>" + ap("", "Share") + "</c:rich></c:tx></c:title><c:plotArea>" +
			"<c:ser><c:tx><c:v>North</c:v></c:tx>" + years + `<c:val><c:formatCode>0%</c:formatCode><c:pt idx="1"><c:v>0.25</c:v></c:pt></c:val></c:ser>` +
			"<c:ser>" + years + `<c:val><c:formatCode>General</c:formatCode><c:pt idx="0"><c:v>4.4000000000000004</c:v></c:pt></c:val></c:ser></c:plotArea></c:chart></c:chartSpace>`,
		"ppt/data.xml": `<dgm:dataModel><dgm:ptLst><dgm:pt modelId="0" type="doc"/><dgm:pt modelId="2"><dgm:t>` + ap("", "Team") + `</dgm:t></dgm:pt><dgm:pt modelId="1"><dgm:t>` + ap("", "Head") +
			`</dgm:t></dgm:pt></dgm:ptLst><dgm:cxnLst><dgm:cxn srcId="0" destId="1"/><dgm:cxn srcId="1" destId="2"/><dgm:cxn srcId="2" destId="1"/></dgm:cxnLst></dgm:dataModel>`,
	})
	check(t, data, Options{}, "## Slide 1\n\n**Chart: Share**\n\n| | North | Series 2 |\n| --- | --- | --- |\n| 2023 | | 4.4 |\n| 2024 | 25% | |\n\n"+
		"- Head\n  - Team\n\n| H | H |\n| --- | --- |\n| 1 | 2 |\n\n## Slide 2 (hidden)")
}
