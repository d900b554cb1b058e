package clients

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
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
	f := &file{existed: err == nil, raw: raw, encoding: encodingOf(raw)}
	decoded, err := f.encoding.NewDecoder().Bytes(raw)
	if again, _ := f.encoding.NewEncoder().Bytes(decoded); err != nil || !bytes.Equal(again, raw) || !utf8.Valid(decoded) {
		line := 1 + bytes.Count(decoded[:max(bytes.IndexRune(decoded, utf8.RuneError), 0)], []byte("\n"))
		return nil, fmt.Errorf("%s:%d: is not UTF-8 text; save it as UTF-8", path, line)
	}
	f.original = string(decoded)
	f.document, err = parseDocument(path, section, f.original)
	return f, err
}

func encodingOf(raw []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(raw, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)
	}
	return encoding.Nop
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

// writeFile replaces a file in one step. It writes through links and keeps the
// mode and owner; a new file is private.
func writeFile(path string, data []byte) error {
	if err := replaceFile(path, data); errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%s: cannot be replaced: %w; its folder must be writable too", path, cause(err))
	} else if err != nil {
		return fmt.Errorf("%s: cannot be written: %w", path, cause(err))
	}
	return nil
}

func replaceFile(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), privateDir); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+strings.TrimPrefix(filepath.Base(path), ".")+".*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if old, statErr := os.Stat(path); statErr == nil && err == nil {
		keepOwner(temp, old)
		err = temp.Chmod(old.Mode().Perm())
	}
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// cause drops the operation and path, which the message around it has already.
func cause(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}
