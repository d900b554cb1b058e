package pdf

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/tetratelabs/wazero"
)

// fixture is a PDF with a page for each content stream. Its fonts are R (regular), B (bold), M (monospaced)
// and A, whose letters b, k and L are the Arabic lam, khah and lam-alef, and whose e is past 16 bits.
type fixture struct {
	contents []string
	// Entries to add to the trailer, the catalogue and each page. Page n is object 2n+9, and objects 5 to 10 are extra.
	trailer, catalogue, page string
	extra                    []string
}

func stream(content string) string {
	return fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content)
}

func (f fixture) String() string {
	objects := make([]string, 10)
	objects[0], objects[2] = "<< /Type /Catalog /Pages 2 0 R "+f.catalogue+" >>", "<< /Title (Field  guide) >>"
	objects[3] = stream("1 begincodespacerange <00> <FF> endcodespacerange 4 beginbfchar <65> <D835DC65> <62> <0644> <6B> <062E> <4C> <06440627> endbfchar")
	copy(objects[4:], f.extra)
	font := func(name string) string {
		return "<< /Type /Font /Subtype /Type1 /Encoding /WinAnsiEncoding /BaseFont /" + name + " >>"
	}
	kids := ""
	for _, content := range f.contents {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents %d 0 R %s >>", len(objects)+2, f.page),
			stream(content))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d /Resources << /Font << /R %s /B %s /M %s /A %s >> >> >>",
		kids, len(f.contents), font("Helvetica"), font("Helvetica-Bold"), font("Courier"), font("Helvetica /ToUnicode 4 0 R"))
	var out, xref strings.Builder
	out.WriteString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(&xref, "%010d 00000 n \n", out.Len())
		fmt.Fprintf(&out, "%d 0 obj\n%s\nendobj\n", i+1, cmp.Or(object, "null"))
	}
	return fmt.Sprintf("%sxref\n0 %d\n0000000000 65535 f \n%strailer\n<< /Size %[2]d /Root 1 0 R /Info 3 0 R %[4]s >>\nstartxref\n%d\n%%%%EOF\n",
		out.String(), len(objects)+1, xref.String(), f.trailer, out.Len())
}

func build(trailer string, contents ...string) string {
	return fixture{trailer: trailer, contents: contents}.String()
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
	"<!-- page 2: unread, no text (scanned or a picture); OCR can read it -->\n\n<!-- page 3 -->\n\n\\# of birds seen: four.\n\n<!-- page 4 -->\n\nThe end.\n"

// interpreter runs the same PDFium as the compiler does, and is ready in a tenth of the time.
var interpreter = sync.OnceValue(func() wazero.RuntimeConfig {
	return wazero.NewRuntimeConfigInterpreter().WithCompilationCache(wazero.NewCompilationCache())
})

func interpreted(opts Options) Options {
	opts.Runtime = interpreter()
	return opts
}

func convert(ctx context.Context, data string, opts Options) (string, error) {
	r, err := Open(ctx, data, opts)
	if err != nil {
		return "", err
	}
	defer r.Close()
	return r.Text()
}
