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
	// LastID is the id to resume the stream from, and Retry how long the server
	// wants a client to wait first.
	LastID string
	Retry  time.Duration
}

// NewEventReader returns a reader of events of up to [MaxMessage] bytes.
func NewEventReader(r io.Reader) *EventReader {
	return &EventReader{lines: NewLineReader(r, MaxMessage+len("data: "))}
}

// Next returns the next event that has data. After a [*TooLargeError] it can be called again.
func (e *EventReader) Next() (name string, data []byte, err error) {
	for {
		line, err := e.lines.Next()
		if err != nil {
			return "", nil, err
		}
		if len(line) == 0 {
			if len(data) > 0 {
				return name, data, nil
			}
			name = ""
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		switch value = bytes.TrimPrefix(value, []byte(" ")); string(field) {
		case "event":
			name = string(value)
		case "id":
			e.LastID = string(value)
		case "retry":
			if ms, err := strconv.Atoi(string(value)); err == nil {
				e.Retry = time.Duration(ms) * time.Millisecond
			}
		case "data":
			if len(data) == 0 {
				data = value
			} else if data = append(append(data, '\n'), value...); len(data) > MaxMessage {
				return "", nil, &TooLargeError{}
			}
		}
	}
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
