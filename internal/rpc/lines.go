package rpc

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// MaxMessage is the size of the largest message that passes, in bytes.
const MaxMessage = 64 << 20

const (
	// readBuffer matches a pipe's capacity, so one read empties it.
	readBuffer = 64 << 10
	// edge is how much of each end of an oversized message is searched for its id.
	edge = 512
)

// A TooLargeError reports a message that was skipped. The stream is still good.
type TooLargeError struct {
	// ID is the message's id, if one could be found.
	ID json.RawMessage
	// Request tells that the message is known to be a request, not a response.
	Request bool
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("the message is over the limit of %d MB; ask for less at a time", MaxMessage>>20)
}

// A LineReader reads newline-delimited messages of bounded size.
type LineReader struct {
	r        *bufio.Reader
	limit    int
	skipping bool // in the rest of a line that was already reported
}

// NewLineReader returns a reader of lines of up to limit bytes.
func NewLineReader(r io.Reader, limit int) *LineReader {
	return &LineReader{r: bufio.NewReaderSize(r, readBuffer), limit: limit}
}

// Next returns the next line, without its line break, in memory of its own.
// After a [*TooLargeError] it can be called again.
func (l *LineReader) Next() ([]byte, error) {
	if l.skipping {
		if _, err := l.skipLine(nil); err != nil {
			return nil, err
		}
	}
	// Gathering the pieces and joining them once beats growing one buffer.
	var pieces [][]byte
	for size := 0; ; {
		piece, err := l.r.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !more && size+len(piece) == 0 {
			return nil, err
		}
		if more && piece[len(piece)-1] == '\r' {
			// It may be half of the line's ending, so it waits for the next piece.
			_ = l.r.UnreadByte()
			piece = piece[:len(piece)-1]
		}
		if !more {
			piece = bytes.TrimSuffix(bytes.TrimSuffix(piece, []byte("\n")), []byte("\r"))
		}
		if size += len(piece); size > l.limit {
			return nil, l.tooLarge(append(pieces, piece), more)
		}
		if !more {
			return bytes.Join(append(pieces, piece), nil), nil
		}
		pieces = append(pieces, bytes.Clone(piece))
	}
}

// tooLarge looks for the id at the start of the line, and failing that reads on
// to its end, where the TypeScript SDK puts it.
func (l *LineReader) tooLarge(pieces [][]byte, more bool) *TooLargeError {
	head := pieces[0][:min(edge, len(pieces[0]))]
	e := &TooLargeError{ID: findID(patterns().head, head), Request: patterns().request.Match(head)}
	if l.skipping = more; e.ID != nil {
		return e
	}
	tail := bytes.Join(pieces[max(len(pieces)-2, 0):], nil)
	if more {
		tail, _ = l.skipLine(tail) // a read error shows again on the next call
	}
	e.ID = findID(patterns().tail, tail[max(len(tail)-edge, 0):])
	return e
}

// skipLine discards the rest of a line and returns the end of tail and that rest.
func (l *LineReader) skipLine(tail []byte) ([]byte, error) {
	for l.skipping = false; ; {
		piece, err := l.r.ReadSlice('\n')
		tail = append(tail[max(len(tail)-edge, 0):], piece[max(len(piece)-edge, 0):]...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return tail, err
		}
	}
}

// SalvageID returns the id of a response that is not valid JSON, such as one
// that holds NaN, so that its call can fail at once. It returns nil if there is none.
func SalvageID(b []byte) json.RawMessage {
	head := b[:min(edge, len(b))]
	if !bytes.Contains(b, []byte(`"jsonrpc"`)) || patterns().request.Match(head) {
		return nil
	}
	if id := findID(patterns().head, head); id != nil {
		return id
	}
	return findID(patterns().tail, b[max(len(b)-edge, 0):])
}

type edgePatterns struct{ head, tail, request *regexp.Regexp }

var patterns = sync.OnceValue(func() edgePatterns {
	const (
		scalar = `"(?:[^"\\]|\\.)*"|-?\d+`
		member = `\s*"\w+"\s*:\s*(?:` + scalar + `)\s*`
		id     = `\s*"id"\s*:\s*(` + scalar + `)\s*`
		start  = `^(?:data:)?\s*\{(?:` + member + `,)*`
	)
	return edgePatterns{
		head:    regexp.MustCompile(start + id + `,`),
		tail:    regexp.MustCompile(`,` + id + `(?:,` + member + `)*\}\s*$`),
		request: regexp.MustCompile(start + `\s*"(?:method|params)"`),
	}
})

func findID(pattern *regexp.Regexp, b []byte) json.RawMessage {
	if match := pattern.FindSubmatch(b); match != nil && rawjson.Valid(match[1]) {
		return bytes.Clone(match[1])
	}
	return nil
}
