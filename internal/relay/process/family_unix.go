//go:build unix

package process

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
)

// markVariable starts the name of a variable that all of a server's descendants inherit.
const markVariable = "MCPACK_FAMILY_"

// watchdogScript waits for the end of its input, which comes however mcpack
// ends, SIGKILL included. It then kills the descendants that left the process
// group, where /proc can tell them by their mark, and last the group itself. It
// looks again after a kill, for any that were started meanwhile.
const watchdogScript = `trap '' HUP INT TERM
read -r _
for _ in 1 2 3; do
	found=$(grep -lsF "$1" /proc/[0-9]*/environ /proc/[0-9]*/limits)
	[ -n "$found" ] || break
	for f in $found; do f=${f#/proc/}; kill -KILL "${f%/*}"; done
done
kill -KILL 0`

// A family is a process group led by a watchdog. While the watchdog is unreaped
// the group's id cannot be reused, so signals never reach a stranger.
type family struct {
	child    *os.Process
	watchdog *exec.Cmd // nil where there is no shell
	leash    *os.File

	mu    sync.Mutex
	group int // 0 once it has ended
}

// newMark returns a number of 19 digits that no other process has.
func newMark() uint64 { return 1<<62 | rand.Uint64()>>2 }

func startFamily(cmd *exec.Cmd) (*family, error) {
	f, mark := &family{}, newMark()
	digits := strconv.FormatUint(mark, 10)
	f.startWatchdog(digits)
	cmd.Env = append(cmd.Env, markVariable+digits+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: f.group}
	if f.watchdog == nil {
		dieWithParent(cmd.SysProcAttr)
	}
	if err := cmd.Start(); err != nil {
		f.end()
		return nil, err
	}
	brand(cmd.Process.Pid, mark)
	f.child = cmd.Process
	if f.watchdog == nil {
		f.group = cmd.Process.Pid
	}
	return f, nil
}

func (f *family) startWatchdog(mark string) {
	read, write, err := os.Pipe()
	if err != nil {
		return
	}
	defer closeAll(read)
	dog := exec.Command("/bin/sh", "-c", watchdogScript, "watchdog", mark)
	dog.Stdin, dog.Dir, dog.Env = read, "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	dog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if dog.Start() != nil {
		closeAll(write)
		return
	}
	brand(dog.Process.Pid, newMark()) // or, under another mcpack, that one's watchdog would end it before its work is done
	f.watchdog, f.leash, f.group = dog, write, dog.Process.Pid
}

func (f *family) terminate() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.group != 0 {
		_ = syscall.Kill(-f.group, syscall.SIGTERM) // it fails only if all are gone
	}
}

func (f *family) kill() { _ = f.child.Kill() } // end follows, once the child is reaped

// end kills whatever is left of the family.
func (f *family) end() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.watchdog != nil {
		closeAll(f.leash)
		_ = f.watchdog.Wait() // it ends by its own SIGKILL
	}
	if f.group != 0 && (f.watchdog == nil || f.watchdog.ProcessState.Exited()) {
		_ = syscall.Kill(-f.group, syscall.SIGKILL)
	}
	f.group = 0
}
