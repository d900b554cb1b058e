// Package vault fetches the secrets that a server's entry refers to, from the
// keychain or a command, at the moment that they are needed.
package vault

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/config/keychain"
	"github.com/mcpack-dev/mcpack/internal/config/secrets"
	"github.com/mcpack-dev/mcpack/internal/relay/process"
)

// ForStart returns def with the secrets that starting it needs, which masker learns.
// They are fetched anew each time, so a server that starts again gets a rotated key.
func ForStart(ctx context.Context, def config.Server, masker *secrets.Masker) (config.Server, error) {
	def.OAuth.ClientID, def.OAuth.ClientSecret = "", "" // only a login uses these
	return Fill(ctx, def, masker)
}

// Fill returns def with all of its secrets, which masker learns.
func Fill(ctx context.Context, def config.Server, masker *secrets.Masker) (config.Server, error) {
	if !def.HasSecrets() {
		return def, nil
	}
	filled, err := def.WithSecrets(func(ref config.Reference) (string, error) {
		if ref.Keychain != "" {
			return keychain.Get(ctx, ref.Keychain)
		}
		return run(ctx, ref.Command)
	})
	if err != nil {
		return config.Server{}, err
	}
	masker.Learn(filled)
	return filled, nil
}

// run names only the program in its errors, since the rest of the line may hold a key.
func run(ctx context.Context, line string) (string, error) {
	output, err := process.Output(ctx, line)
	value := strings.TrimRight(string(config.Text(output)), "\r\n")
	if err == nil && strings.TrimSpace(value) == "" {
		err = errors.New("it printed nothing")
	} else if err == nil && strings.Contains(value, "\x00") {
		err = errors.New("what it printed is not text")
	}
	if err != nil {
		program, _, _ := strings.Cut(strings.Fields(line)[0], "=")
		return "", fmt.Errorf("the command for a secret (%s) failed: %w; run it in a terminal, and mend what it reports", program, err)
	}
	return value, nil
}
