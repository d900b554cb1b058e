package compress

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// A frameReader decodes a body, a frame at a time and only as it is read.
type frameReader struct {
	src *bufio.Reader
	io.Closer
	// limit bounds the text of a body, or of each line of an event stream. 0 is no limit.
	limit, size int64
	coding      Coding
	format      format
	text        []byte
	err         error
}

func newFrameReader(body io.ReadCloser, coding Coding, format format, limit int64) *frameReader {
	const smallFrame = 1024
	return &frameReader{src: bufio.NewReaderSize(body, smallFrame), Closer: body, coding: coding, format: format, limit: limit}
}

func (r *frameReader) Read(p []byte) (int, error) {
	if len(r.text) == 0 && r.err == nil {
		r.text, r.err = r.next()
	}
	if len(r.text) == 0 {
		return 0, r.err
	}
	n := copy(p, r.text)
	if r.text = r.text[n:]; len(r.text) == 0 {
		r.text = nil // An idle stream should not hold its last frame.
	}
	return n, nil
}

func (r *frameReader) next() ([]byte, error) {
	length, err := binary.ReadUvarint(r.src)
	if err != nil {
		return nil, err
	}
	if length > maxPayload {
		return nil, r.invalid(errFrameSize)
	}
	frame, err := r.read(int(length))
	if errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	text, err := r.coding.textOf(frame)
	if err != nil {
		return nil, r.invalid(err)
	}
	if err := r.count(text); err != nil {
		return nil, err
	}
	return text, nil
}

func (c Coding) textOf(frame []byte) (text []byte, err error) {
	coder := c.borrow()
	defer coder.release()
	payload, err := coder.decompress(frame)
	switch {
	case err != nil:
		return nil, err
	case c == MessagePack:
		if text, err = unpack(make([]byte, 0, len(payload)+len(payload)/4), payload); err != nil {
			return nil, err
		}
	case len(payload) > maxFrameText:
		return nil, errFrameSize
	default:
		text = bytes.Clone(payload)
	}
	// Otherwise a body could cost work without ever reaching its limit.
	if len(text) == 0 || len(payload) > 3*len(text)+payloadSlack {
		return nil, errors.New("a frame holds next to nothing")
	}
	return text, nil
}

// read returns the next n bytes, which last until the next read. Its memory grows
// only as bytes arrive, so a false length costs nothing.
func (r *frameReader) read(n int) ([]byte, error) {
	if n <= r.src.Size() {
		frame, err := r.src.Peek(n)
		if err == nil {
			_, err = r.src.Discard(n)
		}
		return frame, err
	}
	var frame bytes.Buffer
	_, err := io.CopyN(&frame, r.src, int64(n))
	return frame.Bytes(), err
}

// payloadSlack is for the headers in a payload of very little text.
const payloadSlack = 16

func (r *frameReader) count(text []byte) error {
	if r.limit <= 0 {
		return nil
	}
	for line := range bytes.Lines(text) {
		if r.size += int64(len(line)); r.size > r.limit {
			return &http.MaxBytesError{Limit: r.limit}
		}
		if r.format == eventFormat && line[len(line)-1] == '\n' {
			r.size = 0
		}
	}
	return nil
}

func (r *frameReader) invalid(err error) error {
	return fmt.Errorf("the body is not valid %s: %w", r.coding, err)
}
