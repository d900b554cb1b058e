package pipe

import (
	"io"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An end is a pipe in non-blocking mode, which the runtime's poller watches.
// It holds the state of its one operation at a time, so that none allocates.
type end struct {
	conn              syscall.RawConn
	tryRead, tryWrite func(fd uintptr) bool

	data  []byte
	wait  bool
	moved int
	err   error
}

func endOf(f *os.File) (*end, bool) {
	conn, err := f.SyscallConn()
	flags := 0
	if err == nil {
		err = conn.Control(func(fd uintptr) { flags, _ = unix.FcntlInt(fd, unix.F_GETFL, 0) })
	}
	e := &end{conn: conn}
	e.tryRead, e.tryWrite = e.read, e.write
	return e, err == nil && flags > 0 && flags&unix.O_NONBLOCK != 0
}

// NewReader returns a reader of f, which is f itself unless it is in non-blocking mode.
func NewReader(f *os.File) io.Reader {
	if e, ok := endOf(f); ok {
		return e
	}
	return f
}

// NewWriter returns a Writer of f.
func NewWriter(f *os.File) Writer {
	if e, ok := endOf(f); ok {
		return e
	}
	return blockingWriter{f}
}

func transfer(call, fd uintptr, p []byte) (int, error) {
	for {
		n, _, errno := unix.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
		if errno == 0 {
			return int(n), nil
		} else if errno != unix.EINTR {
			return 0, errno
		}
	}
}

func wouldBlock(err error) bool { return err == unix.EAGAIN } //nolint:errorlint // transfer does not wrap

func (e *end) Read(p []byte) (int, error) {
	n, err := e.run(e.conn.Read, e.tryRead, p, true)
	stir()
	if n == 0 && err == nil && len(p) > 0 {
		return 0, io.EOF
	}
	return n, err
}

func (e *end) Write(p []byte) (int, error) { return e.run(e.conn.Write, e.tryWrite, p, true) }

func (e *end) TryWrite(p []byte) (int, error) { return e.run(e.conn.Write, e.tryWrite, p, false) }

// run has the poller call try until it is done.
func (e *end) run(poll func(func(uintptr) bool) error, try func(uintptr) bool, p []byte, wait bool) (int, error) {
	e.data, e.wait, e.moved, e.err = p, wait, 0, nil
	err := poll(try)
	if e.data = nil; err == nil && !wouldBlock(e.err) {
		err = e.err
	}
	return e.moved, err
}

func (e *end) read(fd uintptr) (done bool) {
	e.moved, e.err = transfer(unix.SYS_READ, fd, e.data)
	return !wouldBlock(e.err)
}

func (e *end) write(fd uintptr) (done bool) {
	for e.err = nil; e.moved < len(e.data) && e.err == nil; {
		var n int
		n, e.err = transfer(unix.SYS_WRITE, fd, e.data[e.moved:])
		e.moved += n
	}
	return !e.wait || !wouldBlock(e.err)
}

// Standard puts a process's standard streams in non-blocking mode, if they are
// pipes or sockets, until the returned function ends their use.
func Standard(in io.Reader, out io.Writer) (io.Reader, io.Writer, func()) {
	ownIn, restoreIn := unblock(in)
	if ownIn != nil {
		in = NewReader(ownIn)
	}
	ownOut, restoreOut := unblock(out)
	if ownOut != nil {
		out = NewWriter(ownOut)
	}
	return in, out, func() {
		// Both are closed first, as they may be one socket. A raw call that blocks
		// would hold up the garbage collector, and with it the whole process.
		_, _ = ownIn.Close(), ownOut.Close() // a nil file only reports that it is
		restoreIn()
		restoreOut()
	}
}

// unblock returns a second handle on a stream, or nil if it is to be left alone.
// The mode is shared by all who hold a pipe, so standard error's is never changed.
func unblock(stream any) (own *os.File, restore func()) {
	f, isFile := stream.(*os.File)
	if !isFile {
		return nil, func() {}
	}
	info, err := f.Stat()
	logs, _ := os.Stderr.Stat()
	if err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 || os.SameFile(info, logs) {
		return nil, func() {}
	}
	original := f.Fd()
	fd, err := unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, func() {}
	}
	_ = unix.SetNonblock(fd, true) // if it fails, the handle is used as any blocking file
	return os.NewFile(uintptr(fd), f.Name()), func() {
		_ = unix.SetNonblock(int(original), false) // the process is ending
	}
}
