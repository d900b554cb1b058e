package upstream

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/safefile"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// A State is where a server is in its life.
type State string

// The states of a server.
const (
	Stopped    State = "stopped"
	Starting   State = "starting"
	Running    State = "running"
	Down       State = "down"
	NeedsLogin State = "needs login"
)

// Status is a server at one moment.
type Status struct {
	State State
	// Listing is nil until the server has listed its tools, in this run or an earlier one.
	Listing *Listing
	// Failure is why the server is down or needs a login.
	Failure *Failure
}

// A Failure is a request that the server did not answer. Its text is free of secrets.
type Failure struct {
	Server string
	Cause  string
	// Stderr is the end of what the server's program wrote there.
	Stderr string
	// At is when it happened. It is zero for a fault in the server's entry.
	At time.Time

	Unauthorized, TimedOut bool
}

func (f *Failure) Error() string {
	text := "server " + f.Server + ": " + f.Cause
	if f.Stderr != "" {
		text += "\nThe end of its stderr:\n" + f.Stderr
	}
	return text
}

// explain makes a Failure. c is the connection that it happened on, or nil.
func (t *target) explain(c *conn, err error) *Failure {
	f := &Failure{Server: t.Name, Cause: t.masker.Mask(err.Error()), Unauthorized: statusOf(err) == http.StatusUnauthorized}
	f.At, f.TimedOut = time.Now().UTC(), errors.Is(err, errTimedOut)
	if f.Unauthorized {
		f.Cause = "it answered HTTP 401; run: mcpack login " + t.opts.LoginName + " (or correct the token in its headers)"
	}
	if c != nil {
		if stdio, ok := c.transport.(*stdioTransport); ok {
			f.Stderr = stdio.stderr.String()
		}
	}
	return f
}

func (t *target) maskError(e *rpc.Error) *rpc.Error {
	return &rpc.Error{Code: e.Code, Message: rawjson.String(t.masker.MaskJSON(rawjson.Quote(e.Message))), Data: t.masker.MaskJSON(e.Data)}
}

// Health is [Server.Status] for an operator. It counts every caller's process,
// and a death or a failed request that has had no answer after it.
func (s *Server) Health() Status {
	health := Status{State: Stopped, Listing: s.lists.current()}
	for _, sup := range s.supervisors() {
		status := sup.status()
		sup.mu.Lock()
		failure := cmp.Or(status.Failure, sup.trouble)
		sup.mu.Unlock()
		if failure != nil && (health.Failure == nil || failure.At.After(health.Failure.At)) {
			health.Failure = failure
		}
		if status.State == Running || status.State == Starting && health.State == Stopped {
			health.State = status.State
		}
	}
	return health
}

// failureVersion is the format of a file that holds a failure. Any other is ignored.
const failureVersion = 1

type failureFile struct {
	Version      int       `json:"version"`
	Cause        string    `json:"cause"`
	Stderr       string    `json:"stderr,omitempty"`
	At           time.Time `json:"at"`
	Unauthorized bool      `json:"unauthorized,omitempty"`
}

func (t *target) failurePath() string {
	if t.opts.CacheDir == "" {
		return ""
	}
	return filepath.Join(t.opts.CacheDir, "failures", digest(t.opts.Key)+".json")
}

// remember keeps why the server last failed to start or died, for other
// processes to show. Nil forgets it. It is a hint, so errors do not matter.
func (t *target) remember(f *Failure) {
	switch path := t.failurePath(); {
	case path == "":
	case f == nil:
		_ = os.Remove(path)
	default:
		_ = safefile.Write(path, rawjson.Must(failureFile{failureVersion, f.Cause, f.Stderr, f.At, f.Unauthorized}), safefile.Options{})
	}
}

// LastFailure returns why the server is down or, if no process has started it since, why it last was.
func (s *Server) LastFailure() *Failure {
	if f := s.Status().Failure; f != nil {
		return f
	}
	var file failureFile
	if data, err := os.ReadFile(s.failurePath()); err != nil || json.Unmarshal(data, &file) != nil || file.Version != failureVersion {
		return nil
	}
	return &Failure{Server: s.Name, Cause: file.Cause, Stderr: file.Stderr, At: file.At, Unauthorized: file.Unauthorized}
}
