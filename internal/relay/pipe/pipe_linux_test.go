package pipe

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestRestoredStreamsAreNoLongerRead(t *testing.T) {
	var fds [2]int
	if err := unix.Pipe2(fds[:], unix.O_CLOEXEC); err != nil {
		t.Fatal(err)
	}
	r, w := os.NewFile(uintptr(fds[0]), "in"), os.NewFile(uintptr(fds[1]), "out")
	defer r.Close()
	defer w.Close()
	in, out, restore := Standard(r, w)
	if _, err := out.Write([]byte("ab")); err != nil {
		t.Fatal(err)
	}
	if n, err := in.Read(make([]byte, 1)); n != 1 {
		t.Fatal(err)
	}
	restore()
	if n, err := in.Read(make([]byte, 1)); err == nil {
		t.Errorf("read %d bytes in blocking mode, where an empty pipe would stop the process", n)
	}
	for _, fd := range fds {
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0); err != nil || flags&unix.O_NONBLOCK != 0 {
			t.Errorf("the mode was not restored: %x, %v", flags, err)
		}
	}
}
