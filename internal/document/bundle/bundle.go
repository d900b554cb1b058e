// Package bundle reads a ZIP archive of XML parts, as Office files and EPUB
// books are, within limits of size and memory.
package bundle

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"
)

// MaxUnpacked bounds the bytes of all parts that are read. Pictures and other media never are.
const MaxUnpacked = 256 << 20

// Error is why a file cannot be read, and what to do instead.
type Error string

func (e Error) Error() string { return string(e) }

// Errors that any kind of bundle may give.
const (
	ErrBroken   Error = "the file is damaged, cut short, or not of the kind that its name says; download or save it again, or correct its extension"
	ErrTooLarge Error = "the file holds too much to read at once; split it, or ask for fewer slides or sheets with pages"
	ErrLocked   Error = "the file is encrypted; open it with its password, and save a copy without one"
)

// Bundle is an open archive. After its first failure every part reads as
// empty, so a caller need only check [Bundle.Err] at the end.
type Bundle struct {
	ctx      context.Context
	files    map[string]*zip.File
	unpacked uint64
	err      error
}

// Open reads the archive's list of parts. Reading stops when ctx ends.
func Open(ctx context.Context, data string) *Bundle {
	b := &Bundle{ctx: ctx, files: map[string]*zip.File{}}
	archive, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name is ever used as a path
		b.Fail(ErrBroken)
		return b
	}
	for _, f := range archive.File {
		b.files[key(f.Name)] = f
	}
	return b
}

// key evens out the ways in which writers spell one name.
func key(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
}

// Resolve returns the name of the part that target means inside the part from.
func Resolve(from, target string) string {
	if strings.HasPrefix(target, "/") {
		return target
	}
	return path.Join(path.Dir(from), target)
}

// Fail records err, unless there has been a failure already.
func (b *Bundle) Fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// Err returns the first failure.
func (b *Bundle) Err() error { return b.err }

// Has reports whether there is a part of that name.
func (b *Bundle) Has(name string) bool { return b.files[key(name)] != nil }

// Need is [Bundle.Has] for a part without which the file is broken.
func (b *Bundle) Need(name string) bool {
	if !b.Has(name) {
		b.Fail(ErrBroken)
	}
	return b.err == nil
}

// Bytes returns a part as it is, or nothing if there is none.
func (b *Bundle) Bytes(name string) string {
	var body strings.Builder
	b.read(name, func(r io.Reader) error {
		_, err := io.Copy(&body, r)
		return err
	})
	return body.String()
}

func (b *Bundle) read(name string, use func(io.Reader) error) {
	const encrypted = 1
	f := b.files[key(name)]
	b.Fail(b.ctx.Err())
	switch {
	case f == nil, b.err != nil:
		return
	case f.Flags&encrypted != 0:
		b.Fail(ErrLocked)
		return
	case f.UncompressedSize64 > MaxUnpacked-b.unpacked: // archive/zip holds a part to the size that it declares
		b.Fail(Error(fmt.Sprintf("the file unpacks to more than the limit of %d MB; split it, or ask for fewer slides or sheets with pages", MaxUnpacked>>20)))
		return
	}
	b.unpacked += f.UncompressedSize64
	r, err := f.Open()
	if err == nil {
		defer r.Close()
		err = use(r)
	}
	if err != nil {
		b.Fail(ErrBroken)
	}
}
