//go:build unix

package tokenfile

import (
	"io/fs"
	"os"
	"syscall"
)

func copyOwner(to *os.File, from fs.FileInfo) error {
	stat, ok := from.Sys().(*syscall.Stat_t)
	if !ok || to.Chown(int(stat.Uid), int(stat.Gid)) == nil || int(stat.Uid) == os.Getuid() {
		return nil
	}
	return to.Chown(-1, int(stat.Gid)) // only root can give a file away
}
