package edit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/safefile"
	"github.com/mcpack-dev/mcpack/internal/config"
)

const lockTimeout = 10 * time.Second

// AddToken appends token to auth.tokens in the file at path, which need not exist, and
// returns the new config. It changes nothing unless that config is valid.
func AddToken(ctx context.Context, path string, token config.Token) (*config.Config, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		if _, linkErr := os.Lstat(path); linkErr == nil {
			return nil, fmt.Errorf("%s is a broken link; repair or remove it", path)
		}
		target = path
	}
	// Two commands at once would each print a token, and only one be in the file.
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	var cfg *config.Config
	err = safefile.Locked(ctx, filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".lock"), func() error {
		cfg, err = addToken(path, target, token)
		return err
	})
	return cfg, err
}

func addToken(path, target string, token config.Token) (*config.Config, error) {
	raw, err := os.ReadFile(target)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	raw, cfg, err := withToken(path, raw, token)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(target); err == nil && info.Mode().Perm()&0o200 == 0 {
		return nil, fmt.Errorf("%s is read-only", target)
	}
	return cfg, safefile.Write(target, raw, safefile.Options{Theirs: true})
}

// withToken returns the bytes of a file with token added, and what they mean.
func withToken(path string, raw []byte, token config.Token) ([]byte, *config.Config, error) {
	if _, err := config.Parse(path, config.Text(raw)); err != nil {
		return nil, nil, err
	}
	raw, err := rewrite(raw, func(text string) (string, error) { return insertToken(text, TokenEntry(token), LayoutOf(text)) })
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	cfg, err := config.Parse(path, config.Text(raw))
	if err != nil {
		return nil, nil, err
	}
	if !slices.Contains(cfg.Auth.Tokens, token) {
		return nil, nil, fmt.Errorf("%s would not give the token back as it was written", path)
	}
	return raw, cfg, nil
}
