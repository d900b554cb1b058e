//go:build integration && linux

package e2e

import (
	"net"
	"os"
	"os/exec"
	"strings"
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

const isolatedVariable = "MCPACK_TEST_ISOLATED"

// isolated runs the test again in a network namespace that has only loopback,
// with an empty environment but for PATH. It reports whether this is that run.
func isolated(t *testing.T) bool {
	t.Helper()
	if os.Getenv(isolatedVariable) != "" {
		return true
	}
	self, _ := os.Executable()
	cmd := exec.Command(installed(t, "unshare"), "--map-root-user", "--net", "sh", "-c", `"$0" link set lo up && exec "$@"`,
		installed(t, "ip"), self, "-test.v", "-test.run", "^"+t.Name()+"$")
	cmd.Env = []string{isolatedVariable + "=1", "PATH=" + os.Getenv("PATH")}
	out, err := cmd.CombinedOutput()
	if t.Logf("%s", out); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("the isolated run failed: %v", err)
	}
	return false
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
