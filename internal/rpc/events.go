package rpc

import (
	"bytes"
	"io"
	"strconv"
	"time"
)

// An EventReader reads a stream of server-sent events.
type EventReader struct {
	lines *LineReader
	// LastID is the id of the last whole event, to resume the stream from, and
	// Retry how long the server wants a client to wait first.
	LastID string
	Retry  time.Duration

	started bool
	// id becomes LastID when its event ends. Any sooner, and resuming a stream
	// that broke inside an event would skip that event.
	id    string
	event event
}

// An event is the fields that have come since the last blank line.
type event struct {
	name    string
	data    []byte
	hasData bool
	// tooLarge says that the event was reported, and the rest of its data is dropped.
	tooLarge bool
}

// NewEventReader returns a reader of events of up to [MaxMessage] bytes.
func NewEventReader(r io.Reader) *EventReader { return newEventReader(r, MaxMessage) }

func newEventReader(r io.Reader, limit int) *EventReader {
	return &EventReader{lines: NewLineReader(&lineFeeds{r: r}, limit+len("data: "))}
}

// Next returns the next event that has data. After a [*TooLargeError] it can be called again.
func (e *EventReader) Next() (name string, data []byte, err error) {
	for {
		line, err := e.lines.Next()
		if !e.started {
			line, e.started = bytes.TrimPrefix(line, []byte("\uFEFF")), true
		}
		if err == nil && len(line) > 0 {
			err = e.read(line)
		}
		if err != nil {
			e.event = event{tooLarge: true}
			return "", nil, err
		}
		if len(line) > 0 {
			continue
		}
		whole := e.event
		e.LastID, e.event = e.id, event{}
		if len(whole.data) > 0 {
			return whole.name, whole.data, nil
		}
	}
}

func (e *EventReader) read(line []byte) error {
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch string(field) {
	case "event":
		e.event.name = string(value)
	case "id":
		if bytes.IndexByte(value, 0) < 0 {
			e.id = string(value)
		}
	case "retry":
		if ms, err := strconv.ParseUint(string(value), 10, 32); err == nil {
			e.Retry = time.Duration(ms) * time.Millisecond
		}
	case "data":
		e.event.add(value)
		if len("data: ")+len(e.event.data) > e.lines.limit {
			return &TooLargeError{}
		}
	}
	return nil
}

func (e *event) add(line []byte) {
	switch {
	case e.tooLarge:
	case e.hasData:
		e.data = append(append(e.data, '\n'), line...)
	default:
		e.data, e.hasData = line, true
	}
}

// lineFeeds turns the other line endings of an event stream, CR and CRLF, into LF.
type lineFeeds struct {
	r       io.Reader
	afterCR bool
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	out := p[:0]
	for _, c := range p[:n] {
		if c == '\r' {
			out = append(out, '\n')
		} else if c != '\n' || !l.afterCR {
			out = append(out, c)
		}
		l.afterCR = c == '\r'
	}
	return len(out), err
}

// WriteEvent writes m as one event.
func WriteEvent(w io.Writer, m *Message) error { return WriteEventData(w, m.Line()) }

// WriteEventData writes one line of JSON, with its line break, as an event.
func WriteEventData(w io.Writer, line []byte) error {
	for _, part := range [][]byte{[]byte("event: message\ndata: "), line, []byte("\n")} {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}
