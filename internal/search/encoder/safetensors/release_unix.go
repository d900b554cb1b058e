//go:build unix

package safetensors

import "golang.org/x/sys/unix"

// Release takes the file's pages out of the process's resident set. They stay in the system's
// cache for as long as it has room, and come back when they are next read.
func (f *File) Release() {
	_ = unix.Madvise(f.mapped, unix.MADV_DONTNEED) // if it fails, they stay
}
