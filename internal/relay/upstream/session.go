package upstream

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

const (
	// pingTimeout bounds the question of whether a session still stands.
	pingTimeout = 5 * time.Second
	// Requests that are on their way when a session is lost get lossGrace to be
	// turned away too, which makes them safe to send again.
	lossGrace, lossStep = time.Second, 5 * time.Millisecond
)

var errSessionLost = errors.New("it lost the session")

// refused tells a call why its request got no good response, or returns why the
// connection must end. A call that was turned away unread is marked as not sent.
func (t *streamableTransport) refused(ctx context.Context, c *call, err error) (cause error) {
	refusal, answered := errors.AsType[*statusError](err)
	if !answered {
		c.fail(err)
		if errors.As(err, new(unsentError)) {
			t.conn.end(errors.Unwrap(err))
		}
		return nil
	}
	m, parseErr := rpc.Parse(bytes.TrimSpace(refusal.body))
	ours := parseErr == nil && m.Error != nil && t.conn.pending(m.ID) == c
	switch {
	case refusal.status == http.StatusUnauthorized:
		c.sent.Store(false)
		return err
	case t.sessionIsGone(ctx, refusal.status, ours):
		// A server that says 500, or has other words for this very call, may have run it.
		unread := refusal.status != http.StatusInternalServerError && (!ours || str.ContainsAny(strings.ToLower(m.Error.Message), "session", "initialized"))
		if unread || c.Method != rpc.CallTool {
			c.sent.Store(false)
		} else if ours {
			c.push(event{message: m})
		}
		return errSessionLost
	case ours:
		c.push(event{message: m})
	default:
		c.fail(err)
	}
	return nil
}

// sessionIsGone reads a refusal. The specification has 404 for a lost session,
// but servers also say 400 or 500, in any words, and a tool's own error can look
// the same. Only a lost session has a ping refused in the same way.
func (t *streamableTransport) sessionIsGone(ctx context.Context, status int, namesCall bool) bool {
	if t.session.Load() == nil || !slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusGone, http.StatusInternalServerError}, status) {
		return false
	}
	if status == http.StatusNotFound && !namesCall {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	resp, err := t.do(ctx, http.MethodPost, (&rpc.Message{ID: rawjson.Quote("ping " + rand.Text()), Method: rpc.Ping}).Line(), nil)
	if err == nil {
		resp.Body.Close()
	}
	refusal, refused := errors.AsType[*statusError](err)
	if !refused || refusal.status != status {
		return false
	}
	m, parseErr := rpc.Parse(bytes.TrimSpace(refusal.body))
	return parseErr != nil || m.Error == nil || m.Error.Code != rpc.CodeMethodNotFound
}

// lose ends a connection that the server no longer honours.
func (t *streamableTransport) lose(cause error) {
	t.lost.Store(true)
	for end := time.Now().Add(lossGrace); t.unheard.Load() > 0 && time.Now().Before(end) && sleep(t.conn.ctx, lossStep); {
	}
	t.conn.end(cause)
}
