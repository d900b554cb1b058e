package compress

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/tinylib/msgp/msgp"
)

const (
	// maxFrameText is the most text in one frame, which bounds the memory of both
	// ends. A longer message travels unconverted, over several frames.
	maxFrameText = 1 << 20
	// maxPayload bounds a frame before and after decompression. MessagePack can be
	// longer than its JSON, but never by this much.
	maxPayload = 3 * maxFrameText
)

var errFrameSize = fmt.Errorf("a frame holds more than %d bytes", maxFrameText)

// A frameWriter encodes a body. Each Flush ends a frame. Frames do not depend on
// one another, so an idle stream holds no compressor.
type frameWriter struct {
	dst    io.Writer
	coding Coding
	format format
	text   []byte
	// started says that a frame has gone, and midLine that it ended inside a line.
	started, midLine bool
}

func (w *frameWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if len(w.text) == maxFrameText {
			if err := w.Flush(); err != nil {
				return len(p) - len(rest), err
			}
		}
		n := min(len(rest), maxFrameText-len(w.text))
		w.text, rest = append(w.text, rest[:n]...), rest[n:]
	}
	return len(p), nil
}

// Flush writes what is waiting as one frame.
func (w *frameWriter) Flush() error {
	if len(w.text) == 0 {
		return nil
	}
	_, err := w.dst.Write(w.frame())
	return err
}

func (w *frameWriter) frame() []byte {
	c := w.coding.borrow()
	defer c.release()
	if w.coding == MessagePack {
		c.payload = w.pack(c.payload[:0])
	} else {
		c.payload = append(c.payload[:0], w.text...)
	}
	// The text is spent, so its memory takes the frame, after room for the length.
	var room [binary.MaxVarintLen32]byte
	frame := c.compress(append(w.text[:0], room[:]...), c.payload)
	length := binary.AppendUvarint(room[:0], uint64(len(frame)-len(room)))
	frame, w.text = frame[len(room)-len(length):], nil
	copy(frame, length)
	return frame
}

// pack appends the waiting text as MessagePack.
func (w *frameWriter) pack(out []byte) []byte {
	first, atLineStart := !w.started, !w.midLine
	w.started, w.midLine = true, w.text[len(w.text)-1] != '\n'
	if w.format == eventFormat {
		return appendEvents(out, w.text, atLineStart)
	}
	// Later parts of a body may look like JSON and yet be inside a string.
	if first {
		if out, ok := appendValue(out, w.text); ok {
			return out
		}
	}
	return msgp.AppendBytes(out, w.text)
}

// appendEvents appends part of an event stream: the JSON of whole data lines as
// values, and all that lies between them as bytes.
func appendEvents(out, text []byte, atLineStart bool) []byte {
	const field = "data: "
	done, offset := 0, 0
	for line := range bytes.Lines(text) {
		data, isData := bytes.CutPrefix(line, []byte(field))
		data, whole := bytes.CutSuffix(data, []byte("\n"))
		data = bytes.TrimSuffix(data, []byte("\r"))
		// A lone carriage return also ends a line, though JSON takes it for white space.
		if isData && whole && (offset > 0 || atLineStart) && bytes.IndexByte(data, '\r') < 0 && len(data) > 0 {
			if value, ok := appendValue(make([]byte, 0, len(data)), data); ok {
				start := offset + len(field)
				out, done = append(msgp.AppendBytes(out, text[done:start]), value...), start+len(data)
			}
		}
		offset += len(line)
	}
	return msgp.AppendBytes(out, text[done:])
}
