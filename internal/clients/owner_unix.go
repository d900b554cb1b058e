//go:build unix

package clients

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner stops a run under sudo from taking a file away from its user.
func keepOwner(f *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = f.Chown(int(stat.Uid), int(stat.Gid)) // only root may, and only root needs to
	}
}
