package pdf

import (
	"context"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/document/pdf/layout"
	"github.com/mcpack-dev/mcpack/internal/document/pdf/pdfium"
)

const (
	// pageTimeout ends a page that makes PDFium loop. readTimeout is ample for ten thousand pages.
	pageTimeout, readTimeout = time.Minute, 10 * time.Minute
	// keptSheets is enough for the sample and a page's neighbours, and keeps memory flat over a long file.
	keptSheets = 24
	// readAhead is how many pages more are converted when a sandbox had to be started again, which costs as much as ten.
	readAhead = 16
)

// Reader converts the pages of a File. It starts a sandbox when it first needs one, and must be closed.
type Reader struct {
	*File
	ctx      context.Context
	cancel   func()
	watchdog *time.Timer
	ahead    int

	doc      *pdfium.Document
	sheets   map[int]*layout.Sheet
	arranged map[int]*layout.Arrangement
}

// Resume returns a Reader that works until ctx ends. It waits for the one before to be closed.
func (f *File) Resume(ctx context.Context) *Reader {
	f.mu.Lock()
	ctx, stop := context.WithTimeout(ctx, readTimeout)
	ctx, fail := context.WithCancelCause(ctx)
	watchdog := time.AfterFunc(readTimeout, func() { fail(context.DeadlineExceeded) })
	return &Reader{
		File: f, ctx: ctx, cancel: stop, watchdog: watchdog, ahead: readAhead,
		sheets: map[int]*layout.Sheet{}, arranged: map[int]*layout.Arrangement{},
	}
}

// Close gives up the sandbox. The File stays usable.
func (r *Reader) Close() {
	if r.doc != nil {
		r.doc.Close()
	}
	r.watchdog.Stop()
	r.cancel()
	r.mu.Unlock()
}

func (r *Reader) start() (err error) {
	if r.doc == nil {
		r.watchdog.Reset(2 * pageTimeout) // the first start compiles PDFium
		r.doc, err = pdfium.Open(r.ctx, r.data, r.opts.Options)
	}
	return r.failure(err)
}

// failure prefers the context's error, since a stopped sandbox looks like a damaged file.
func (r *Reader) failure(err error) error {
	switch cause := context.Cause(r.ctx); {
	case cause == context.DeadlineExceeded: //nolint:errorlint // It is the watchdog's own value.
		return cause
	case cause != nil:
		return r.ctx.Err()
	}
	return err
}

// Bookmarks returns the upper levels of the file's table of contents.
func (r *Reader) Bookmarks() ([]Bookmark, error) {
	if err := r.start(); err != nil {
		return nil, err
	}
	bookmarks := r.doc.Bookmarks()
	return bookmarks, r.failure(nil)
}

// Text returns all the pages that were asked for.
func (r *Reader) Text() (string, error) {
	var whole strings.Builder
	for number := r.Pages.From; number <= r.Pages.To; number++ {
		text, err := r.Page(number)
		if err != nil {
			return "", err
		}
		whole.WriteString(text)
	}
	return whole.String(), nil
}

// Page returns the Markdown of a page, from its marker on.
func (r *Reader) Page(number int) (string, error) {
	if text, known := r.texts[number]; known {
		return text, nil
	}
	if err := r.start(); err != nil {
		return "", err
	}
	for n := number; n <= min(number+r.ahead, r.Pages.To); n++ {
		text := r.convert(n)
		if err := r.failure(nil); err != nil {
			return "", err
		}
		r.texts[n] = text
	}
	r.ahead = 0
	return r.texts[number], nil
}

func (r *Reader) convert(number int) string {
	open := r.openTable(number - 1)
	text := r.marker(number) + r.arrange(number).Continue(open).Markdown(r.style, r.opts.NoLinks)
	if number == r.Pages.To {
		return strings.TrimSuffix(text, "\n")
	}
	return text
}

func (r *Reader) marker(number int) string {
	s := r.sheet(number)
	note := s.Unread()
	if (!s.HasText() || number == r.Pages.From) && r.isCutShort() {
		note = "the file is cut short, so text may be missing; download or export it again"
	}
	if note != "" {
		note = ": " + note
	}
	return MarkerPrefix + strconv.Itoa(number) + note + " -->\n\n"
}

// openTable returns the table at the foot of a page, with its header, which may be many pages back.
func (r *Reader) openTable(number int) *layout.OpenTable {
	first := number
	for ; first > 0 && r.ctx.Err() == nil; first-- {
		if _, known := r.open[first]; known || !r.arrange(first).IsMidTable() {
			break
		}
	}
	for n := max(first, 1); n <= number; n++ {
		if _, known := r.open[n]; known {
			continue
		}
		a := r.arrange(n)
		if a.IsMidTable() {
			a = a.Continue(r.open[n-1])
		}
		if r.ctx.Err() != nil {
			return nil
		}
		r.open[n] = a.OpenTable()
	}
	return r.open[number]
}

func (r *Reader) arrange(number int) *layout.Arrangement {
	if a := r.arranged[number]; a != nil {
		return a
	}
	near := make([]*layout.Sheet, 0, 2*layout.Reach+1)
	for n := number - layout.Reach; n <= number+layout.Reach; n++ {
		near = append(near, r.sheet(n))
	}
	r.arranged[number] = near[layout.Reach].Arrange(number, near, r.opts.Full)
	return r.arranged[number]
}

// sheet returns nil for a page that does not exist.
func (r *Reader) sheet(number int) *layout.Sheet {
	if s := r.sheets[number]; s != nil || number < 1 || number > r.count {
		return s
	}
	if len(r.sheets) >= keptSheets {
		isFar := func(n int) bool { return max(n-number, number-n) > 3*layout.Reach }
		maps.DeleteFunc(r.sheets, func(n int, _ *layout.Sheet) bool { return isFar(n) })
		maps.DeleteFunc(r.arranged, func(n int, _ *layout.Arrangement) bool { return isFar(n) })
	}
	r.watchdog.Reset(pageTimeout)
	r.sheets[number] = layout.NewSheet(r.doc.Page(number))
	return r.sheets[number]
}
