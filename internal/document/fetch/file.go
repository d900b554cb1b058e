package fetch

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/mcpack-dev/mcpack/internal/base/netguard"
)

// Permit returns the real path of a regular file. check, unless nil, is given
// that path, and refuses the file by returning an error.
func Permit(path string, check func(path string) error) (string, fs.FileInfo, error) {
	resolved, err := resolve(path)
	if check != nil {
		// A refusal comes first, so that it does not tell whether the file exists.
		if err := check(resolved); err != nil {
			return "", nil, failf(BadInput, "cannot open %s: %v", netguard.Redact(path), err)
		}
	}
	if err != nil {
		return "", nil, fileError(path, err)
	}
	// Merely opening a device can act on it, so look first.
	info, err := os.Lstat(resolved)
	switch {
	case err != nil:
		return "", nil, fileError(path, err)
	case info.IsDir():
		return "", nil, failf(BadInput, "%s is a folder; name a file in it", path)
	case !info.Mode().IsRegular():
		return "", nil, failf(BadInput, "%s is a device, pipe or socket; save its content to a file, or pass it on standard input", path)
	}
	return resolved, info, nil
}

// File reads a file that [Permit] accepts.
func File(path string, check func(path string) error) (*Resource, error) {
	resolved, named, err := Permit(path, check)
	if err != nil {
		return nil, err
	}
	// Should the name be swapped meanwhile, a pipe must not block, and another file must not be read.
	f, err := os.OpenFile(resolved, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer f.Close()
	if opened, err := f.Stat(); err != nil || !os.SameFile(named, opened) {
		return nil, failf(Temporary, "%s was replaced while it was being opened; try again", path)
	}
	body, err := readAll(f, named.Size(), MaxFile)
	if err != nil {
		return nil, fileError(path, err)
	}
	return &Resource{Body: body, Path: filepath.ToSlash(resolved)}, nil
}

// Stream reads r to its end, within the limit for a file.
func Stream(r io.Reader) (*Resource, error) {
	body, err := readAll(r, 0, MaxFile)
	if err != nil {
		return nil, fileError("the input", err)
	}
	return &Resource{Body: body, Handed: true}, nil
}

// String wraps content that is already in memory, within the limit for a file.
func String(content string) (*Resource, error) {
	if len(content) > MaxFile {
		return nil, fileError("the content", errTooLarge)
	}
	return &Resource{Body: content, Handed: true}, nil
}

// resolve returns the real path or, with an error, the real path of the part
// that exists followed by the rest.
func resolve(path string) (string, error) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved // before Abs, which would drop "link/.." without following it
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return path, err
	}
	resolved, err := filepath.EvalSymlinks(abs)
	if err == nil {
		return resolved, nil
	}
	for dir := filepath.Dir(abs); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if found, dirErr := filepath.EvalSymlinks(dir); dirErr == nil {
			return filepath.Join(found, abs[len(dir):]), err
		}
	}
	return abs, err
}

func fileError(path string, err error) error {
	path = netguard.Redact(path)
	switch {
	case isTooLarge(err):
		return failf(BadInput, "%s is over the limit of %d MB; split it and pack the parts", path, MaxFile>>20)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return failf(BadInput, "no such file: %s; check the path, or start a web address with https://", path)
	case errors.Is(err, fs.ErrPermission):
		return failf(BadInput, "no permission to read %s; change its mode or pack a copy", path)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return failf(BadInput, "cannot read %s: %v; check that it is a readable file", path, err)
}
