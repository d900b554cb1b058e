package clients

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/mcpack-dev/mcpack/internal/base/safefile"
	"github.com/mcpack-dev/mcpack/internal/config/edit"
)

// Configs, and so their backups, hold keys.
const (
	privateFile = 0o600
	privateDir  = 0o700
)

// A file is a config as it was read, and the document that edits turn it into.
type file struct {
	*document
	existed  bool
	raw      []byte
	original string
	encoding encoding.Encoding
}

// readFile reads a config. One that is missing is empty.
func readFile(path, section string) (*file, error) {
	raw, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && exists(path) {
		return nil, fmt.Errorf("%s: is a link to a file that does not exist; repair or remove the link", path)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: cannot be read: %w", path, cause(err))
	}
	f := &file{existed: err == nil, raw: raw, encoding: edit.Encoding(raw)}
	decoded, err := f.encoding.NewDecoder().Bytes(raw)
	if again, _ := f.encoding.NewEncoder().Bytes(decoded); err != nil || !bytes.Equal(again, raw) || !utf8.Valid(decoded) {
		line := 1 + bytes.Count(decoded[:max(bytes.IndexRune(decoded, utf8.RuneError), 0)], []byte("\n"))
		return nil, fmt.Errorf("%s:%d: is not UTF-8 text; save it as UTF-8", path, line)
	}
	f.original = string(decoded)
	f.document, err = parseDocument(path, section, f.original)
	return f, err
}

func (f *file) edited() bool { return f.text != f.original }

func (f *file) save() error {
	data, err := f.encoding.NewEncoder().Bytes([]byte(f.text))
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return writeFile(f.path, data)
}

// checkWritable refuses a file that its owner made read-only, which a rename would replace all the same.
func (f *file) checkWritable() error {
	info, err := os.Stat(f.path)
	if err != nil {
		return nil
	}
	if info.Mode().Perm()&0o200 != 0 {
		var probe *os.File
		if probe, err = os.OpenFile(f.path, os.O_WRONLY, 0); err == nil {
			return probe.Close()
		}
	}
	why := "is read-only"
	if err != nil {
		why += " (" + cause(err).Error() + ")"
	}
	return fmt.Errorf("%s: %s; make it writable and run this again, or edit it by hand", f.path, why)
}

// writeFile is [safefile.Write] with errors worded for the user.
func writeFile(path string, data []byte) error {
	if err := safefile.Write(path, data, safefile.Options{Theirs: true}); errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%s: cannot be replaced: %w; its folder must be writable too", path, cause(err))
	} else if err != nil {
		return fmt.Errorf("%s: cannot be written: %w", path, cause(err))
	}
	return nil
}

// cause drops the operation and path, which the message around it has already.
func cause(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}
