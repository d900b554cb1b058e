package pdfium

import (
	"cmp"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/pdf/layout"
)

// PDFium's kinds of annotation and of field, and the flags that matter here.
const (
	annotationLink, annotationFreeText, annotationStrikeOut, annotationWidget = 2, 3, 12, 20

	fieldButton, fieldCheckBox, fieldRadio, fieldCombo, fieldList, fieldSignature = 1, 2, 3, 4, 5, 7

	flagsUnseen  = 1<<1 | 1<<5 // hidden, or not for viewing
	flagPassword = 1 << 13
)

// maxAnnotations bounds the work on one page, where each is matched against all the words.
const maxAnnotations = 5000

// readAnnotations adds what lies over the page: links, the values of fields, typed text and strokes through text.
func (d *Document) readAnnotations(handle uint32, page *layout.Page) {
	turn := int(d.count("FPDFPage_GetRotation", handle))
	for i := range min(d.count("FPDFPage_GetAnnotCount", handle), maxAnnotations) {
		a := d.call("FPDFPage_GetAnnot", handle, i)
		kind := d.call("FPDFAnnot_GetSubtype", a)
		seen := d.call("FPDFAnnot_GetFlags", a)&flagsUnseen == 0
		d.call("FPDFAnnot_GetRect", a, d.out)
		box := d.box()
		switch {
		case !seen:
		case kind == annotationLink:
			if target := d.linkTarget(a); target != "" {
				page.MarkLink(d.areas(a, box), target)
			}
		case kind == annotationStrikeOut:
			page.MarkStruck(d.areas(a, box))
		case kind == annotationFreeText:
			page.AddTyped(box, turn, oneLine(d.entry(a, "Contents")))
		case kind == annotationWidget:
			page.AddTyped(box, turn, oneLine(d.fieldValue(a)))
		}
		d.call("FPDFPage_CloseAnnot", a)
	}
}

func (d *Document) entry(annotation uint32, key string) string {
	return d.text("FPDFAnnot_GetStringValue", annotation, d.key(key))
}

// areas returns a box for each line of text that an annotation marks, or else the box around it.
func (d *Document) areas(annotation uint32, around layout.Box) []layout.Box {
	var boxes []layout.Box
	for i := range min(d.count("FPDFAnnot_CountAttachmentPoints", annotation), maxAnnotations) {
		d.call("FPDFAnnot_GetAttachmentPoints", annotation, i, d.out)
		boxes = append(boxes, d.box().Union(pointBox(d.float(4), d.float(5))).Union(pointBox(d.float(6), d.float(7))))
	}
	if len(boxes) == 0 {
		return []layout.Box{around}
	}
	return boxes
}

// linkTarget returns the address that a link opens, and nothing for a jump within the file.
func (d *Document) linkTarget(annotation uint32) string {
	action := d.call("FPDFLink_GetAction", d.call("FPDFAnnot_GetLink", annotation))
	if action == 0 {
		return ""
	}
	return oneLine(string(d.bytes("FPDFAction_GetURIPath", d.handle, action)))
}

// fieldValue returns what a field shows.
func (d *Document) fieldValue(widget uint32) string {
	form := d.formHandle()
	value := cmp.Or(d.text("FPDFAnnot_GetFormFieldValue", form, widget), d.entry(widget, "V"))
	state := d.entry(widget, "AS")
	switch kind := int32(d.call("FPDFAnnot_GetFormFieldType", form, widget)); {
	case kind == fieldButton, kind == fieldSignature:
		return ""
	case kind == fieldCheckBox, kind == fieldRadio, kind < 0 && state != "":
		if state == "" && value == d.text("FPDFAnnot_GetFormFieldExportValue", form, widget) {
			state = value
		}
		if state == "" || state == "Off" {
			return "[ ]"
		}
		return "[x]"
	case kind == fieldCombo, kind == fieldList:
		return cmp.Or(d.chosenLabels(form, widget), value)
	case d.count("FPDFAnnot_GetFormFieldFlags", form, widget)&flagPassword != 0:
		return ""
	}
	return value
}

// chosenLabels returns the chosen options as they are shown, since their values may be codes.
func (d *Document) chosenLabels(form, widget uint32) string {
	var labels []string
	for i := range min(d.count("FPDFAnnot_GetOptionCount", form, widget), maxAnnotations) {
		if d.call("FPDFAnnot_IsOptionSelected", form, widget, i) != 0 {
			labels = append(labels, d.text("FPDFAnnot_GetOptionLabel", form, widget, i))
		}
	}
	return strings.Join(labels, ", ")
}

// formHandle sets up PDFium's view of the form, which knows the values that fields inherit.
func (d *Document) formHandle() uint32 {
	const infoBytes, version = 256, 1 // an FPDF_FORMFILLINFO without callbacks
	if d.form != 0 {
		return d.form
	}
	if info := d.allocate(infoBytes); info != 0 {
		d.memory.Write(info, make([]byte, infoBytes))
		d.memory.WriteUint32Le(info, version)
		d.form = d.call("FPDFDOC_InitFormFillEnvironment", d.handle, info)
	}
	return d.form
}
