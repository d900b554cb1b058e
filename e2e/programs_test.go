//go:build integration && linux

package e2e

import (
	"net"
	"os/exec"
	"testing"
)

// installed finds a program that .ci/run installs. A missing one is a failure.
func installed(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%v; .ci/run installs it", err)
	}
	return path
}

// output runs a program to its end, and returns all that it printed.
func (h *home) output(name string, args ...string) (string, bool) {
	h.t.Helper()
	p := h.command(name, args...)
	p.Stdout = &p.stderr
	if p.start(h.t); !p.exitsWithin(3 * patience) {
		h.t.Fatalf("%s did not end", name)
	}
	return p.stderr.String(), p.ProcessState.Success()
}

func freeAddress(t testing.TB) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return l.Addr().String()
}

func awaitListening(t testing.TB, address string) {
	eventually(t, address+" is open", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}
