package pipe

import (
	"io"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An end is a pipe in non-blocking mode, which the runtime's poller watches.
type end struct{ conn syscall.RawConn }

func endOf(f *os.File) (end, bool) {
	conn, err := f.SyscallConn()
	flags := 0
	if err == nil {
		err = conn.Control(func(fd uintptr) { flags, _ = unix.FcntlInt(fd, unix.F_GETFL, 0) })
	}
	return end{conn}, err == nil && flags > 0 && flags&unix.O_NONBLOCK != 0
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

func (e end) Read(p []byte) (n int, err error) {
	if pollErr := e.conn.Read(func(fd uintptr) bool {
		n, err = transfer(unix.SYS_READ, fd, p)
		return !wouldBlock(err)
	}); pollErr != nil {
		return 0, pollErr
	}
	if n == 0 && err == nil && len(p) > 0 {
		return 0, io.EOF
	}
	return n, err
}

func (e end) Write(p []byte) (int, error) { return e.write(p, true) }

func (e end) TryWrite(p []byte) (int, error) { return e.write(p, false) }

func (e end) write(p []byte, wait bool) (written int, err error) {
	pollErr := e.conn.Write(func(fd uintptr) bool {
		for err = nil; written < len(p) && err == nil; {
			var n int
			n, err = transfer(unix.SYS_WRITE, fd, p[written:])
			written += n
		}
		return !wait || !wouldBlock(err)
	})
	if pollErr != nil || wouldBlock(err) {
		err = pollErr
	}
	return written, err
}

// Standard puts a process's standard streams in non-blocking mode, if they are
// pipes or sockets, until the returned function is called.
func Standard(in io.Reader, out io.Writer) (io.Reader, io.Writer, func()) {
	var changed []int
	if f := unblock(in, &changed); f != nil {
		in = NewReader(f)
	}
	if f := unblock(out, &changed); f != nil {
		out = NewWriter(f)
	}
	return in, out, func() {
		for _, fd := range changed {
			_ = unix.SetNonblock(fd, false) // the process is ending
		}
	}
}

// unblock returns a second handle on a stream, or nil if it is to be left alone.
// The mode is shared by all who hold a pipe, so standard error's is never changed.
func unblock(stream any, changed *[]int) *os.File {
	f, isFile := stream.(*os.File)
	if !isFile {
		return nil
	}
	info, err := f.Stat()
	logs, _ := os.Stderr.Stat()
	if err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 || os.SameFile(info, logs) {
		return nil
	}
	fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	if unix.SetNonblock(fd, true) == nil {
		*changed = append(*changed, fd)
	}
	return os.NewFile(uintptr(fd), f.Name())
}
