package script

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/worker"
)

const kind worker.Kind = "--script-worker-1"

// An op says what a message is. The prelude has the same words.
type op string

// From the worker. The first three are answered under their number.
const (
	opCall   op = "call"   // the tool's name as a JSON string, a line end, and the arguments
	opStored op = "stored" // a result's id
	opSleep  op = "sleep"  // milliseconds
	opPrint  op = "print"  // a line
	opReturn op = "return" // the value as text
	opThrow  op = "throw"  // the error; the number is the script's line, or 0
	opMemory op = "memory" // the script ran out of it; any words to put before saying so
)

// To the worker.
const (
	opStart op = "start" // a start, as JSON
	opJSON  op = "json"
	opText  op = "text"
	opError op = "error"
)

// A start is the first message.
type start struct {
	Code    string
	Tools   string // a name a line, which few scripts take apart
	Timeout time.Duration
	Memory  uint64
}

// A message is a line "op number size", and then a body of that size, which
// therefore needs no escaping however big it is.
type message struct {
	op     op
	number int
	body   string
}

func (m message) write(w *bufio.Writer) error {
	fmt.Fprintf(w, "%s %d %d\n", m.op, m.number, len(m.body))
	_, _ = w.WriteString(m.body) // Flush has the error
	return w.Flush()
}

// readMessage refuses a body of more than limit bytes with [worker.ErrMemory].
func readMessage(r *bufio.Reader, limit uint64) (message, error) {
	line, err := r.ReadSlice('\n')
	if err != nil {
		return message{}, err
	}
	fields := strings.Fields(string(line))
	if len(fields) != 3 {
		return message{}, io.ErrUnexpectedEOF
	}
	number, _ := strconv.Atoi(fields[1])
	size, err := strconv.ParseUint(fields[2], 10, 31)
	if err != nil || size > limit {
		return message{}, worker.ErrMemory
	}
	var body strings.Builder
	body.Grow(int(size))
	for left := int(size); left > 0; {
		part, err := r.Peek(min(left, r.Size()))
		if err != nil {
			return message{}, err
		}
		body.Write(part)
		left -= len(part)
		_, _ = r.Discard(len(part)) // it is buffered
	}
	return message{op(fields[0]), number, body.String()}, nil
}
