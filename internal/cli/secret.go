package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/config/keychain"
)

// maxSecret holds a private key with its certificates. A keychain may allow less.
const maxSecret = 64 << 10

func (a *app) secretCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "secret",
		Short: "Keep keys in the system's keychain, for ${keychain:NAME}",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "set NAME",
		Short:   "Store a secret, typed unseen or read from standard input",
		Example: "  mcpack secret set github\n  gh auth token | mcpack secret set github",
		Args:    secretName,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.setSecret(cmd.Context(), args[0]) },
	}, &cobra.Command{
		Use:   "remove NAME",
		Short: "Delete a secret",
		Args:  secretName,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := keychain.Remove(cmd.Context(), args[0]); err != nil {
				return fmt.Errorf("nothing was removed: %w", err)
			}
			_, err := fmt.Fprintf(a.stdout, "Removed %s from the keychain.\n", args[0])
			return err
		},
	})
	return cmd
}

func secretName(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usageErrorf("give the secret's name alone; a value is never an argument, which other programs could see")
	}
	return keychain.CheckName(args[0])
}

func (a *app) setSecret(ctx context.Context, name string) error {
	if err := keychain.Check(ctx); err != nil { // before the user has typed anything
		return fmt.Errorf("nothing was stored: %w", err)
	}
	raw, err := a.readSecret(ctx, name)
	if err != nil {
		return fmt.Errorf("nothing was stored: %w", err)
	}
	text := config.Text(raw)
	value := strings.TrimRight(string(text), "\r\n")
	switch {
	case len(raw) > maxSecret:
		return usageErrorf("nothing was stored: the value is over %d KB; keep it in a private file", maxSecret>>10)
	case strings.TrimSpace(value) == "":
		return usageErrorf("nothing was stored: the value is empty; type it, or pipe it in")
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return usageErrorf("nothing was stored: the value is not text; encode it first, as with base64")
	}
	if err := keychain.Set(ctx, name, value); err != nil {
		return fmt.Errorf("nothing was stored: %w", err)
	}
	_, err = fmt.Fprintf(a.stdout, "Stored %s in the keychain. In a config, write %s\n", name, keychain.Reference(name))
	return err
}

// readSecret gives up at an interrupt, and then leaves the terminal showing what is typed.
func (a *app) readSecret(ctx context.Context, name string) ([]byte, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(a.stdin, maxSecret+1)) }
	if isTerminal(a.stdin) {
		fd := int(a.stdin.(*os.File).Fd())
		state, err := term.GetState(fd)
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(a.stderr, "Value of %s (not shown): ", name)
		defer fmt.Fprintln(a.stderr)
		defer func() { _ = term.Restore(fd, state) }()
		read = func() ([]byte, error) { return term.ReadPassword(fd) }
	}
	var value []byte
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
