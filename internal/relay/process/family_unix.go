//go:build unix

package process

import (
	"crypto/rand"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// markVariable starts the name of a variable that all of a server's descendants inherit.
const markVariable = "MCPACK_FAMILY_"

// watchdogScript waits for the end of its input, which comes however mcpack
// ends, SIGKILL included. It then kills the descendants that left the process
// group, where /proc can tell them by their mark, and last the group itself.
const watchdogScript = `trap '' HUP INT TERM
read -r _
for f in $(grep -lsF "$1" /proc/[0-9]*/environ); do f=${f#/proc/}; kill -KILL "${f%/*}"; done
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

func startFamily(cmd *exec.Cmd) (*family, error) {
	f, mark := &family{}, markVariable+rand.Text()
	f.startWatchdog(mark)
	cmd.Env = append(cmd.Env, mark+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: f.group}
	if f.watchdog == nil {
		dieWithParent(cmd.SysProcAttr)
	}
	if err := cmd.Start(); err != nil {
		f.end()
		return nil, err
	}
	if f.child = cmd.Process; f.watchdog == nil {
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
