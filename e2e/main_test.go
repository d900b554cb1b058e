// Package e2e tests mcpack as clients see it: a real process, over real pipes
// and sockets, in front of real server processes.
package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/cli"
	"github.com/mcpack-dev/mcpack/internal/results"
	"github.com/mcpack-dev/mcpack/internal/testkit/testserver"
)

// patience bounds every wait. It is not a speed target, only the end of a test that would hang.
const patience = 90 * time.Second

// binDir holds this test binary under the names mcpack and testserver, so that
// both run as processes of their own and under the race detector.
var binDir string

func TestMain(m *testing.M) {
	results.ServeJQ()
	switch strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") {
	case "mcpack":
		os.Exit(cli.Main())
	case testserver.Name:
		testserver.Main()
	}
	if err := linkPrograms(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(binDir)
	_ = flag.Set("test.parallel", "6") // these tests mostly wait; the command line still overrides it
	m.Run()
}

func linkPrograms() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if binDir, err = os.MkdirTemp("", "e2e"); err != nil {
		return err
	}
	for _, name := range []string{"mcpack", testserver.Name} {
		if os.Link(self, program(name)) != nil {
			if err := os.Symlink(self, program(name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func program(name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(binDir, name)
}

// obj is a JSON object to send.
type obj = map[string]any

// faulty is the config entry of a test server.
func faulty(args ...string) obj { return obj{"command": program(testserver.Name), "args": args} }

func with(o obj, key string, value any) obj {
	o[key] = value
	return o
}

// A home is a scratch MCPACK_HOME with a config.
type home struct {
	t      testing.TB
	dir    string
	env    []string
	binary string
}

func newHome(t testing.TB, config obj) *home {
	h := &home{t: t, dir: t.TempDir(), binary: program("mcpack")}
	h.configure(config)
	return h
}

func (h *home) path(name string) string { return filepath.Join(h.dir, name) }

func (h *home) write(name, content string) string {
	h.t.Helper()
	if err := os.WriteFile(h.path(name), []byte(content), 0o600); err != nil {
		h.t.Fatal(err)
	}
	return h.path(name)
}

func (h *home) read(name string) string {
	data, _ := os.ReadFile(h.path(name))
	return string(data)
}

func (h *home) configure(config obj) {
	data, _ := json.Marshal(config)
	h.write("config.json", string(data))
}

// A process is a program that a test started. It is killed when the test ends.
type process struct {
	*exec.Cmd
	stderr lockedBuffer
	exited chan struct{}
}

func (h *home) command(name string, args ...string) *process {
	p := &process{Cmd: exec.Command(name, args...), exited: make(chan struct{})}
	p.Dir, p.Stderr, p.WaitDelay = h.dir, &p.stderr, time.Second
	p.Env = append([]string{"MCPACK_HOME=" + h.dir, "HOME=" + h.dir, "USERPROFILE=" + h.dir, "PATH=" + os.Getenv("PATH"),
		"SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "GORACE=atexit_sleep_ms=0"}, h.env...)
	return p
}

func (p *process) start(t testing.TB) {
	t.Helper()
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		if p.Process.Signal(os.Interrupt) != nil || !p.exitsWithin(10*time.Second) {
			_ = p.Process.Kill()
		}
		<-p.exited
		if log := p.stderr.String(); strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
			t.Errorf("%s failed:\n%s", filepath.Base(p.Path), log)
		} else if t.Failed() {
			t.Logf("stderr of %s:\n%s", filepath.Base(p.Path), log[max(len(log)-3000, 0):])
		}
	})
}

func (p *process) exitsWithin(limit time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

// run runs mcpack to its end, and returns its output and exit status.
func (h *home) run(args ...string) (stdout, stderr string, status int) {
	h.t.Helper()
	var out bytes.Buffer
	p := h.command(h.binary, args...)
	p.Stdout = &out
	if p.start(h.t); !p.exitsWithin(patience) {
		h.t.Fatalf("mcpack %v did not end", args)
	}
	return out.String(), p.stderr.String(), p.ProcessState.ExitCode()
}

type lockedBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}

// eventually waits for something that another process does.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %.1500s", part, text)
		}
	}
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q must not be in: %.1500s", part, text)
		}
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %.1500v\nwant %.1500v", fmt.Sprint(got), fmt.Sprint(want))
	}
}
