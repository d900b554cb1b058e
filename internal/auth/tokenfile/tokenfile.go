// Package tokenfile adds a static token's entry to a config file, and leaves
// every other byte of it as it was.
package tokenfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/mcpack-dev/mcpack/internal/config"
)

const lockTimeout = 10 * time.Second

// Add appends token to auth.tokens in the file at path, which need not exist, and
// returns the new config. It changes nothing unless that config is valid.
func Add(ctx context.Context, path string, token config.Token) (*config.Config, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		if _, linkErr := os.Lstat(path); linkErr == nil {
			return nil, fmt.Errorf("%s is a broken link; repair or remove it", path)
		}
		target = path
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return nil, err
	}
	// Two commands at once would each print a token, and only one be in the file.
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	lock := flock.New(filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	defer lock.Close()

	raw, err := os.ReadFile(target)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	charset := charsetOf(raw)
	text, err := charset.NewDecoder().Bytes(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if _, err := config.Parse(path, text); err != nil {
		return nil, err
	}
	if text, err = insert(text, Entry(token)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	cfg, err := config.Parse(path, text)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(cfg.Auth.Tokens, token) {
		return nil, fmt.Errorf("%s would not give the token back as it was written", path)
	}
	if raw, err = charset.NewEncoder().Bytes(text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return cfg, replace(target, raw)
}

func charsetOf(raw []byte) encoding.Encoding {
	for mark, charset := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM),
	} {
		if bytes.HasPrefix(raw, []byte(mark)) {
			return charset
		}
	}
	return encoding.Nop
}

// replace keeps the mode and owner, since the server often runs as another user than its operator.
func replace(path string, data []byte) error {
	old, statErr := os.Stat(path)
	if statErr == nil && old.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%s is read-only", path)
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if _, err = temp.Write(data); err == nil && statErr == nil {
		err = errors.Join(copyOwner(temp, old), temp.Chmod(old.Mode().Perm()))
	}
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
