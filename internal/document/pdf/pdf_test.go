package pdf

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klippa-app/go-pdfium"
	"github.com/tetratelabs/wazero"
)

// build writes a PDF with a page for each content stream. Its fonts are R (regular), B (bold) and M (monospaced).
func build(trailer string, contents ...string) string {
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Title (Field  guide) >>"}
	font := func(name string) string {
		return "<< /Type /Font /Subtype /Type1 /Encoding /WinAnsiEncoding /BaseFont /" + name + " >>"
	}
	kids := ""
	for _, content := range contents {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents %d 0 R /Resources << /Font << /R %s /B %s /M %s >> >> >>",
				len(objects)+2, font("Helvetica"), font("Helvetica-Bold"), font("Courier")),
			fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d >>", kids, len(contents))
	out, xref := "%PDF-1.4\n", fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		xref += fmt.Sprintf("%010d 00000 n \n", len(out))
		out += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%s%strailer\n<< /Size %d /Root 1 0 R /Info 3 0 R %s >>\nstartxref\n%d\n%%%%EOF\n", out, xref, len(objects)+1, trailer, len(out))
}

func text(font string, size, x, y int, s string) string {
	return fmt.Sprintf("BT /%s 1 Tf %d 0 0 %d %d %d Tm (%s) Tj ET\n", font, size, size, x, y, s)
}

const picture = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"

func guide() string {
	return build("",
		text("B", 20, 72, 690, "Herons")+
			text("R", 10, 72, 660, `Herons stand still in shallow water for a long time, and are easy to over-`)+
			text("R", 10, 72, 648, `look from the caf\351 on the bank.`)+
			text("R", 10, 72, 624, "They nest in trees.")+
			text("B", 14, 72, 590, "Counting")+
			text("R", 10, 72, 570, `\225 Count at dawn.`)+
			text("M", 10, 72, 540, "if tall {")+text("M", 10, 96, 528, "herons++")+text("M", 10, 72, 516, "}")+
			text("R", 10, 300, 40, "1"),
		picture,
		text("R", 10, 72, 660, "# of birds seen: four.")+text("R", 10, 300, 40, "3"),
		text("R", 10, 72, 660, "The end.")+text("R", 10, 300, 40, "4"))
}

const guideMarkdown = "<!-- page 1 -->\n\n# Herons\n\n" +
	"Herons stand still in shallow water for a long time, and are easy to overlook from the café on the bank.\n\n" +
	"They nest in trees.\n\n## Counting\n\n- Count at dawn.\n\n```\nif tall {\n    herons++\n}\n```\n\n" +
	"<!-- page 2: no text (blank or scanned) -->\n\n<!-- page 3 -->\n\n\\# of birds seen: four.\n\n<!-- page 4 -->\n\nThe end.\n"

// The interpreter runs the same PDFium, and starts in a tenth of the compiler's time.
func TestConvert(t *testing.T) {
	key := "<" + strings.Repeat("ab", 32) + ">"
	err := withPDFium(t.Context(), wazero.NewRuntimeConfigInterpreter(), "", func(lib pdfium.Pdfium) error {
		doc, err := convert(t.Context(), lib, guide(), false)
		if diff := cmp.Diff(Document{Title: "Field guide", Markdown: guideMarkdown}, doc); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		for name, c := range map[string]struct {
			data string
			want error
		}{
			"scanned":   {build("", picture), ErrScanned},
			"encrypted": {build("/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O "+key+" /U "+key+" >>", picture), ErrEncrypted},
			"cut short": {guide()[:60], ErrBroken},
			"no pages":  {build(""), ErrBroken},
			"empty":     {"", ErrBroken},
		} {
			if _, err := convert(t.Context(), lib, c.data, false); !errors.Is(err, c.want) {
				t.Errorf("%s: got %v, want %v", name, err, c.want)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
