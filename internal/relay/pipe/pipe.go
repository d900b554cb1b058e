// Package pipe reads and writes pipes with as little of Go's scheduler as it can.
//
// A relayed call is two reads and two writes of a few microseconds each. Made
// the ordinary way, each tells the runtime that it may block, which wakes a
// monitor thread that costs more than the call. A pipe in non-blocking mode never
// blocks, so the runtime need only be told when there is something to wait for.
package pipe

import "io"

// A Writer is the writing end of a pipe. It is not safe for concurrent use.
type Writer interface {
	io.Writer
	// TryWrite writes as much as the pipe takes without waiting, which may be nothing.
	TryWrite(p []byte) (int, error)
}

type blockingWriter struct{ io.Writer }

func (blockingWriter) TryWrite([]byte) (int, error) { return 0, nil }
