//go:build unix

package safefile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner stops a run under sudo, or by a server's operator, from taking a file away from its user.
func keepOwner(f *os.File, old fs.FileInfo) error {
	stat, ok := old.Sys().(*syscall.Stat_t)
	if !ok || f.Chown(int(stat.Uid), int(stat.Gid)) == nil || int(stat.Uid) == os.Getuid() {
		return nil
	}
	return f.Chown(-1, int(stat.Gid)) // only root can give a file away
}
