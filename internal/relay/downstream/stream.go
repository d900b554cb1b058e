package downstream

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// keepAlive is well under the minute after which proxies drop a silent response.
const keepAlive = 15 * time.Second

var errStreamEnded = errors.New("the response is over")

// A stream is one HTTP response. It is plain JSON if the result is all there is
// to send, and turns into an event stream once anything must go before that.
type stream struct {
	mu     sync.Mutex
	w      http.ResponseWriter
	events bool
	ended  bool
	timer  *time.Timer
}

// newStream starts a response. tick, if set, is called with each keep-alive.
func newStream(w http.ResponseWriter, tick func()) *stream {
	s := &stream{w: w}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer = time.AfterFunc(keepAlive, func() {
		if s.comment() == nil {
			if s.timer.Reset(keepAlive); tick != nil {
				tick()
			}
		}
	})
	return s
}

func (s *stream) send(m *rpc.Message) error {
	return s.write(func() error { return rpc.WriteEvent(s.w, m) })
}

func (s *stream) comment() error {
	return s.write(func() error {
		_, err := io.WriteString(s.w, ": keep-alive\n\n")
		return err
	})
}

func (s *stream) write(body func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return errStreamEnded
	}
	if h := s.w.Header(); !s.events {
		s.events = true
		h.Set("Content-Type", "text/event-stream")
		h.Set("Cache-Control", "no-cache, no-transform")
		h.Set("X-Accel-Buffering", "no")
	}
	err := body()
	if err == nil {
		err = http.NewResponseController(s.w).Flush()
	}
	s.ended = err != nil
	return err
}

// finish ends the response with a last line of JSON, or with nothing.
func (s *stream) finish(status int, line []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer.Stop()
	switch {
	case s.ended:
	case s.events && line != nil:
		_ = rpc.WriteEventData(s.w, line) // there is no one left to tell
	case line != nil:
		writeJSON(s.w, status, line)
	case !s.events:
		s.w.WriteHeader(http.StatusAccepted)
	}
	s.ended = true
}

func writeJSON(w http.ResponseWriter, status int, line []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(line)))
	w.WriteHeader(status)
	_, _ = w.Write(line) // there is no one left to tell
}

// Refuse answers an HTTP request with a JSON-RPC error that has no id.
func Refuse(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, (&rpc.Message{Error: &rpc.Error{Code: rpc.CodeInvalidRequest, Message: message}}).Line())
}
