// Package pdfium reads what is drawn on a PDF's pages. PDFium runs inside a
// WebAssembly sandbox that has no access to files or the network.
package pdfium

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tetratelabs/wazero"

	"github.com/mcpack-dev/mcpack/internal/document/pdf/layout"
)

// Why a PDF cannot be opened. Each message says what to do instead.
var (
	ErrEncrypted = errors.New("the PDF is encrypted and needs a password; save a copy without one (qpdf --decrypt) and pack that")
	ErrBroken    = errors.New("the PDF is broken or cut short; download or export it again")
)

// Options say how PDFium is run.
type Options struct {
	// CacheDir keeps the compiled reader, which otherwise takes seconds to
	// build on every call. It is created if need be, and may be empty.
	CacheDir string
	// Runtime is nil for the compiler. The interpreter starts ten times sooner, and reads far more slowly.
	Runtime wazero.RuntimeConfig
}

// Document is an open PDF. It is not safe for concurrent use.
type Document struct {
	*module
	sandbox sandbox
	handle  uint32
	form    uint32 // zero until a page with a field is read
}

// Open starts a sandbox for one PDF, which works until ctx ends. It must be closed.
func Open(ctx context.Context, data string, opts Options) (*Document, error) {
	select {
	case sandboxes <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	box, err := newSandbox(ctx, opts)
	if err != nil {
		<-sandboxes
		return nil, fmt.Errorf("cannot start the PDF reader: %w", err)
	}
	d := &Document{sandbox: box}
	d.module, err = newModule(ctx, box.instance)
	if err == nil {
		err = d.load(data)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Document) load(data string) error {
	const errPassword, errSecurity = 4, 5
	address := d.allocate(len(data) + 1)
	if d.err == nil {
		d.memory.WriteString(address, data)
	}
	d.handle = d.call("FPDF_LoadMemDocument", address, uint32(len(data)), 0)
	if d.handle != 0 {
		return nil
	}
	if cause := d.call("FPDF_GetLastError"); cause == errPassword || cause == errSecurity {
		return ErrEncrypted
	}
	return ErrBroken
}

// Close drops the sandbox, and all that is in it.
func (d *Document) Close() {
	d.sandbox.close()
	<-sandboxes
}

// Pages returns the number of pages.
func (d *Document) Pages() int { return int(d.count("FPDF_GetPageCount", d.handle)) }

// Title returns the title in the file's properties, if any.
func (d *Document) Title() string {
	return oneLine(d.text("FPDF_GetMetaText", d.handle, d.key("Title")))
}

// Page reads a page, counting from 1. One that cannot be read comes back as damaged.
func (d *Document) Page(number int) layout.Page {
	d.err = nil
	handle := d.call("FPDF_LoadPage", d.handle, uint32(number-1))
	if handle == 0 {
		return layout.Page{Damaged: true}
	}
	d.call("FPDF_GetPageBoundingBox", handle, d.out)
	page := layout.Page{Box: d.box(), Words: d.words(handle)}
	d.readGraphics(handle, &page)
	d.readAnnotations(handle, &page)
	page.Damaged, d.err = d.err != nil, nil
	d.call("FPDF_ClosePage", handle)
	return page
}

func oneLine(text string) string { return strings.Join(strings.Fields(cleanText([]rune(text))), " ") }
