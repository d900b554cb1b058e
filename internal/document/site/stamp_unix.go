//go:build unix

package site

import (
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"
)

// stamp includes the time of the last change of any kind, which a copy that keeps times cannot set back.
func stamp(file string, info fs.FileInfo) string {
	var status unix.Stat_t
	_ = unix.Stat(file, &status) // size and time still tell most changes
	return fmt.Sprintf("%x %x %x", info.Size(), info.ModTime().UnixNano(), status.Ctim.Nano())
}
