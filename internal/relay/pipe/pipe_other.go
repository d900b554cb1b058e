//go:build !linux

package pipe

import (
	"context"
	"io"
	"os"
)

// NewReader returns f: only Linux has a stable way around the runtime.
func NewReader(f *os.File) io.Reader { return f }

// NewWriter returns f as a Writer.
func NewWriter(f *os.File) Writer { return blockingWriter{f} }

// Standard returns the streams as they are.
func Standard(in io.Reader, out io.Writer) (io.Reader, io.Writer, func()) { return in, out, func() {} }

// AdaptProcessors does nothing, since these streams cannot tell it of work.
func AdaptProcessors(context.Context, io.Reader) {}
