//go:build integration && linux

// Package wine runs Windows programs in tests, under Debian's wine64.
package wine

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	// Loader runs a Windows program, given the environment of a [Prefix].
	Loader    = "/usr/lib/wine/wine64"
	server    = "/usr/lib/wine/wineserver64"
	libraries = "/usr/lib/x86_64-linux-gnu/wine/x86_64-windows"
)

// A Prefix is a Windows of the test's own. All that runs in it ends with the test.
type Prefix struct {
	// Env is what the Loader needs.
	Env []string
	dir string
}

// New makes a prefix. Wine's own way copies hundreds of megabytes and registers
// each part, and a console program needs only to find the libraries.
func New(t *testing.T) *Prefix {
	t.Helper()
	p := &Prefix{dir: t.TempDir()}
	p.Env = []string{"WINEPREFIX=" + p.dir, "WINESERVER=" + server, "WINEDEBUG=-all", "WINEDLLOVERRIDES=winedbg.exe=d",
		"LANG=C.UTF-8", "USER=user", "TMPDIR=" + t.TempDir()}
	entries, err := os.ReadDir(libraries)
	if err != nil {
		t.Fatalf("install Debian's wine64: %v", err)
	}
	system := p.Path(`C:\windows\system32`)
	errs := []error{os.MkdirAll(system, 0o700), os.WriteFile(filepath.Join(p.dir, ".update-timestamp"), []byte("disable\n"), 0o600)}
	drives := filepath.Join(p.dir, "dosdevices")
	errs = append(errs, os.Mkdir(drives, 0o700), os.Symlink("../drive_c", filepath.Join(drives, "c:")), os.Symlink("/", filepath.Join(drives, "z:")))
	for _, e := range entries {
		errs = append(errs, os.Symlink(filepath.Join(libraries, e.Name()), filepath.Join(system, e.Name())))
	}
	// Go's runtime needs this library, which Wine 8 lacks.
	random := filepath.Join(system, "bcryptprimitives.dll")
	if _, err := os.Stat(random); err != nil {
		errs = append(errs, os.WriteFile(random, forwardingDLL("ProcessPrng", "advapi32.SystemFunction036"), 0o600))
	}
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = p.run(server, "--kill") // it finds its own by the prefix, and may have ended
		_ = p.run(server, "--wait")
	})
	// Left to a test's first program, Wine's services would inherit its pipes and hold them open.
	if err := errors.Join(p.run(server, "--persistent=300"), p.run(Loader, "cmd", "/c", "exit")); err != nil {
		t.Fatalf("Wine does not start: %v", err)
	}
	return p
}

func (p *Prefix) run(name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Env = p.Env
	return cmd.Run()
}

// Path returns where a path on the drive C: is.
func (p *Prefix) Path(windows string) string {
	return filepath.Join(p.dir, "drive_c", strings.ReplaceAll(strings.TrimPrefix(windows, "C:"), `\`, "/"))
}
