// Package keychain keeps named secrets in the system's keychain: Keychain on macOS,
// Credential Manager on Windows, and the Secret Service elsewhere.
package keychain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/zalando/go-keyring"
)

const (
	service = "mcpack"
	// patience leaves time to answer a dialog that unlocks the keychain.
	patience      = time.Minute
	maxNameLength = 128
)

var (
	// ErrUnavailable means that there is no keychain, or that it stayed locked.
	ErrUnavailable = errors.New("the system's keychain cannot be used")
	// ErrNotFound means that the keychain works, and holds no such secret.
	ErrNotFound = errors.New("the keychain has no secret")
)

// turn keeps to one request at a time, since the library cannot tell two dialogs' answers apart.
var turn sync.Mutex

// Reference returns the text that stands for a secret in a config.
func Reference(name string) string { return "${keychain:" + name + "}" }

// CheckName returns an error unless name can name a secret.
func CheckName(name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./"
	if name == "" || len(name) > maxNameLength || name[0] == '-' || strings.Trim(name, allowed) != "" {
		// The name is not quoted: it may be NAME=value.
		return fmt.Errorf("a secret's name has up to %d letters, digits and _ - . /, and does not start with -", maxNameLength)
	}
	return nil
}

// Get returns a secret.
func Get(ctx context.Context, name string) (string, error) {
	value, err := ask(ctx, name, func() (string, error) { return keyring.Get(service, name) })
	if errors.Is(err, ErrNotFound) {
		return "", fmt.Errorf("%w; run: mcpack secret set %s", err, name)
	}
	return value, err
}

// Set stores a secret, in place of any of that name. It succeeds only if the value
// can be read back, since the library takes a dismissed dialog for success.
func Set(ctx context.Context, name, value string) error {
	stored, err := ask(ctx, name, func() (string, error) {
		if err := keyring.Set(service, name, value); err != nil {
			return "", err
		}
		return keyring.Get(service, name)
	})
	if errors.Is(err, ErrNotFound) || err == nil && stored != value {
		return unavailable("it did not keep the value")
	}
	return err
}

// Remove deletes a secret.
func Remove(ctx context.Context, name string) error {
	_, err := ask(ctx, name, func() (string, error) {
		if err := keyring.Delete(service, name); err != nil {
			return "", err
		}
		if _, err := keyring.Get(service, name); err == nil {
			return "", errors.New("it kept the secret")
		}
		return "", nil
	})
	return err
}

// Check returns [ErrUnavailable], with the cause, unless there is a keychain that opens. It changes nothing.
func Check(ctx context.Context) error {
	if _, err := Get(ctx, "check"); !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}

// ask bounds a request, which would wait for ever on a dialog that no one sees.
func ask(ctx context.Context, name string, request func() (string, error)) (string, error) {
	if err := CheckName(name); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var value string
	done := make(chan error, 1)
	go func() {
		turn.Lock()
		defer turn.Unlock()
		err := cmp.Or(ctx.Err(), reachable())
		if err == nil {
			value, err = request()
		}
		done <- err
	}()
	select {
	case err := <-done:
		return value, explain(name, err)
	case <-ctx.Done():
		return "", unavailable("it did not answer, and may be waiting to be unlocked")
	}
}

func explain(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, keyring.ErrNotFound):
		return fmt.Errorf("%w %q", ErrNotFound, name)
	case errors.Is(err, keyring.ErrSetDataTooBig):
		return errors.New("the value is too long for the system's keychain; keep it in a private file, and name that as the server's envFile")
	case strings.Contains(err.Error(), "failed to unlock"): // the library has no value for this
		return unavailable("it is locked")
	}
	return unavailable(err.Error())
}

func unavailable(cause string) error {
	return fmt.Errorf("%w (%s); start or unlock it, or keep the key in an environment variable", ErrUnavailable, cause)
}
