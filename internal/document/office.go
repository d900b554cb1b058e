package document

import (
	"context"
	"errors"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/bundle"
	"github.com/mcpack-dev/mcpack/internal/document/epub"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/document/markdown"
	"github.com/mcpack-dev/mcpack/internal/document/notebook"
	"github.com/mcpack-dev/mcpack/internal/document/office"
)

const officeMedia = "application/vnd.openxmlformats-officedocument."

var (
	wordFormat = entry{
		name: "a Word file", extensions: []string{".docx", ".docm", ".dotx", ".dotm"}, mediaTypes: []string{officeMedia + "wordprocessingml.document"},
		signed:  func(body string, _ bool) bool { return office.KindOf(body) == office.Word },
		convert: fromOffice, openable: true,
	}
	excelFormat = entry{
		name: "a workbook", extensions: []string{".xlsx", ".xlsm", ".xltx", ".xltm"}, mediaTypes: []string{officeMedia + "spreadsheetml.sheet"},
		signed:  func(body string, _ bool) bool { return office.KindOf(body) == office.Excel },
		convert: fromOffice, paged: true, openable: true,
	}
	powerPointFormat = entry{
		name: "a presentation", extensions: []string{".pptx", ".pptm", ".potx", ".potm", ".ppsx", ".ppsm"}, mediaTypes: []string{officeMedia + "presentationml.presentation"},
		signed:  func(body string, _ bool) bool { return office.KindOf(body) == office.PowerPoint },
		convert: fromOffice, paged: true, openable: true,
	}
	// It has no extensions, since programs also give .doc and .xls to HTML and CSV, which can be read.
	compoundFormat = entry{
		name:    "an old Office file",
		signed:  func(body string, _ bool) bool { return strings.HasPrefix(body, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1") },
		convert: refuseCompound, paged: true,
	}
	epubFormat = entry{
		name: "an EPUB book", extensions: []string{".epub"}, mediaTypes: []string{"application/epub+zip"},
		signed:  func(body string, _ bool) bool { return epub.Is(body) },
		convert: fromEPUB, openable: true,
	}
	notebookFormat = entry{
		name: "a notebook", extensions: []string{".ipynb"}, mediaTypes: []string{"application/x-ipynb+json"},
		convert: fromNotebook, openable: true,
	}
)

func fromOffice(ctx context.Context, res *fetch.Resource, opts Options) (Result, error) {
	doc, err := office.Convert(ctx, res.Body, office.Options{Pages: opts.Pages, Full: opts.Full, NoLinks: opts.NoLinks})
	return Result{Title: doc.Title, Markdown: doc.Markdown, Notes: doc.Notes}, blameFile(err)
}

// refuseCompound explains the container that held Office files until 2007, and still holds encrypted ones.
func refuseCompound(_ context.Context, res *fetch.Resource, _ Options) (Result, error) {
	if stream := strings.Join(strings.Split("EncryptedPackage", ""), "\x00"); strings.Contains(res.Body, stream) {
		return Result{}, blameFile(bundle.ErrLocked)
	}
	return Result{}, refuse("this is an old binary Office file (.doc, .xls or .ppt), which cannot be read; " +
		"save it as .docx, .xlsx or .pptx (soffice --convert-to docx), and pack that")
}

func fromEPUB(ctx context.Context, res *fetch.Resource, opts Options) (Result, error) {
	book, err := epub.Convert(ctx, res.Body, markdown.Options{NoLinks: opts.NoLinks})
	return Result{Title: book.Title, Markdown: book.Markdown, Notes: book.Notes}, blameFile(err)
}

func fromNotebook(_ context.Context, res *fetch.Resource, opts Options) (Result, error) {
	doc, err := notebook.Convert(res.Body, markdown.Options{NoLinks: opts.NoLinks})
	if err != nil {
		return Result{}, refuse("%v", err)
	}
	return Result{Markdown: doc.Markdown, Markup: res.Body, Notes: doc.Notes}, nil
}

func blameFile(err error) error {
	if _, isBad := errors.AsType[bundle.Error](err); isBad {
		return refuse("%v", err)
	}
	return err
}
