package process

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

// brand sets a process's limit on file locks to mark. Linux does not enforce that
// limit, shows it in /proc, and hands it down through a new session and a new
// environment alike. Where it cannot be set, the mark in the environment remains.
func brand(pid int, mark uint64) {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) != nil {
		return
	}
	limit.Cur = mark
	_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, &limit, nil)

	// It is already running, and may have been quick to start others.
	lists, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			if pid, err := strconv.Atoi(child); err == nil {
				brand(pid, mark)
			}
		}
	}
}
