package config

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// longestRest bounds how late a change is seen that inotify does not report, as when a folder above is renamed.
const longestRest = 30 * time.Second

// restWhileQuiet returns when something may have happened to the file, so that an
// idle gateway need not poll. It returns at once where inotify would miss changes,
// or if unchanged fails once the watch is set.
func restWhileQuiet(ctx context.Context, path string, unchanged func() bool) {
	path, _ = filepath.Abs(path)
	events := uint32(unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_MOVE_SELF) // to be removed or replaced changes its count of links
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		path, events = filepath.Dir(path), unix.IN_CREATE|unix.IN_MOVED_TO|unix.IN_MOVE_SELF
	}
	if target, _ := filepath.EvalSymlinks(path); target != path || !isLocal(path) {
		return
	}
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return
	}
	watch := os.NewFile(uintptr(fd), "inotify")
	defer watch.Close()
	if _, err := unix.InotifyAddWatch(fd, path, events); err != nil || !unchanged() || watch.SetReadDeadline(time.Now().Add(longestRest)) != nil {
		return
	}
	defer context.AfterFunc(ctx, func() { watch.Close() })()
	_, _ = watch.Read(make([]byte, unix.SizeofInotifyEvent+unix.NAME_MAX+1)) // however it ends, the file is looked at
}

// isLocal reports whether every change to path passes through this kernel.
func isLocal(path string) bool {
	var info unix.Statfs_t
	if unix.Statfs(path, &info) != nil {
		return false
	}
	switch uint32(info.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	}
	return false
}
