package httpserve

import (
	"cmp"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	// minRate is the slowest that a client may send, in bytes a second, once its first timeout is spent.
	minRate = 16 << 10
	// writeChunk is how much a client must take within each timeout.
	writeChunk = 64 << 10
)

// A pacer drops a client that is too slow to send or to receive, without
// limiting how long a call may run or a stream stay open. Errors in setting a
// deadline mean that the connection is gone, which the next read or write reports.
type pacer struct {
	http.ResponseWriter
	control  *http.ResponseController
	timeout  time.Duration
	draining *atomic.Bool
	status   int
}

func pace(w http.ResponseWriter, r *http.Request, timeout time.Duration, draining *atomic.Bool) *pacer {
	p := &pacer{ResponseWriter: w, control: http.NewResponseController(w), timeout: timeout, draining: draining}
	if r.ContentLength != 0 {
		body := &pacedBody{ReadCloser: r.Body, pacer: p, due: time.Now().Add(timeout)}
		_ = p.control.SetReadDeadline(body.due)
		r.Body = body
	}
	return p
}

func (p *pacer) Unwrap() http.ResponseWriter { return p.ResponseWriter }

func (p *pacer) WriteHeader(status int) {
	if p.status != 0 {
		return
	}
	if p.status = status; p.draining.Load() {
		p.Header().Set("Connection", "close")
	}
	p.ResponseWriter.WriteHeader(status)
}

func (p *pacer) Write(data []byte) (written int, err error) {
	p.WriteHeader(http.StatusOK)
	for written < len(data) && err == nil {
		_ = p.control.SetWriteDeadline(time.Now().Add(p.timeout))
		var n int
		n, err = p.ResponseWriter.Write(data[written:min(written+writeChunk, len(data))])
		written += n
	}
	return written, err
}

// FlushError lifts the deadline after sending, since a stream may now be silent for long.
func (p *pacer) FlushError() error {
	p.WriteHeader(http.StatusOK)
	_ = p.control.SetWriteDeadline(time.Now().Add(p.timeout))
	defer func() { _ = p.control.SetWriteDeadline(time.Time{}) }()
	return p.control.Flush()
}

// finish bounds the server's own last flush, and returns the status.
func (p *pacer) finish() int {
	_ = p.control.SetWriteDeadline(time.Now().Add(p.timeout))
	return cmp.Or(p.status, http.StatusOK)
}

type pacedBody struct {
	io.ReadCloser
	pacer *pacer
	due   time.Time
}

func (b *pacedBody) Read(data []byte) (int, error) {
	n, err := b.ReadCloser.Read(data)
	switch err {
	case nil:
		if b.due = b.due.Add(time.Duration(n) * time.Second / minRate); time.Until(b.due) > b.pacer.timeout {
			b.due = time.Now().Add(b.pacer.timeout)
		}
		_ = b.pacer.control.SetReadDeadline(b.due)
	case io.EOF:
		// The server goes on reading to notice a hang-up, and would take a deadline for one.
		_ = b.pacer.control.SetReadDeadline(time.Time{})
	}
	return n, err
}
