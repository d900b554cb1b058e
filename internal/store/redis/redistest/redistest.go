// Package redistest runs a real redis-server, from PATH, on loopback for a test.
package redistest

import (
	"bufio"
	"io"
	"net"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const startTimeout = 20 * time.Second

// A Server is one redis-server, which ends with its test. It keeps nothing on
// disk unless its arguments say so, such as "--appendonly", "yes".
type Server struct {
	// Addr is its host and port, and URL the value for "store". A restart keeps both.
	Addr, URL string

	t    testing.TB
	args []string
	cmd  *exec.Cmd
}

// Start starts a server on a free port, with further arguments if any.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	addr := free.Addr().String()
	free.Close()
	host, port, _ := net.SplitHostPort(addr)
	s := &Server{Addr: addr, URL: "redis://" + addr, t: t}
	s.args = append([]string{"--bind", host, "--port", port, "--dir", t.TempDir(), "--save", ""}, args...)
	t.Cleanup(s.Stop)
	s.Restart()
	return s
}

// Stop kills the server, if it runs.
func (s *Server) Stop() {
	if s.cmd != nil {
		_ = s.cmd.Process.Kill()
		_ = s.cmd.Wait()
		s.cmd = nil
	}
}

// Restart stops the server if it runs, and returns when a new one accepts connections.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	cmd := exec.Command("redis-server", s.args...)
	out, err := cmd.StdoutPipe()
	if err == nil {
		cmd.Stderr = cmd.Stdout
		err = cmd.Start()
	}
	if err != nil {
		s.t.Fatalf("cannot start redis-server; install it: %v", err)
	}
	s.cmd = cmd
	defer time.AfterFunc(startTimeout, func() { _ = cmd.Process.Kill() }).Stop()
	var log strings.Builder
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if strings.Contains(lines.Text(), "Ready to accept connections") {
			go func() { _, _ = io.Copy(io.Discard, out) }()
			return
		}
		log.WriteString(lines.Text() + "\n")
	}
	s.t.Fatalf("redis-server did not start:\n%s", log.String())
}
