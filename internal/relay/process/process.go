// Package process runs a server's program so that nothing it starts outlives
// mcpack, and finds programs that a desktop client's minimal PATH hides.
package process

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// A server gets stopGrace to exit after its input ends, and again after being
// asked to. Clients themselves wait about two seconds before they kill mcpack.
const stopGrace = 750 * time.Millisecond

// A Command is a program to run. No shell reads it.
type Command struct {
	Name string
	Args []string
	// Env is added to mcpack's own environment, less the variables in Unset.
	Unset  []string
	Env    map[string]string
	Dir    string
	Stderr io.Writer

	line string // in place of Args, what a shell is to run
}

// A Process is a running program and everything that it started.
type Process struct {
	Stdin  *os.File
	Stdout *os.File

	family    *family
	exited    chan struct{}
	status    string
	succeeded bool
	stop      sync.Once
}

// Start runs c.
func Start(c Command) (*Process, error) {
	if info, err := os.Stat(c.Dir); c.Dir != "" && (err != nil || !info.IsDir()) {
		return nil, fmt.Errorf("its cwd %s is not a folder; correct it in the config", c.Dir)
	}
	path, env, err := resolve(c)
	if err != nil {
		return nil, err
	}
	cmd, err := command(path, env, c)
	if err != nil {
		return nil, err
	}

	// With pipes of our own, Wait returns when the child exits, even if a grandchild holds them open.
	inRead, inWrite, errIn := os.Pipe()
	outRead, outWrite, errOut := os.Pipe()
	errRead, errWrite, errErr := os.Pipe()
	defer closeAll(inRead, outWrite, errWrite)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = inRead, outWrite, errWrite
	p := &Process{Stdin: inWrite, Stdout: outRead, exited: make(chan struct{})}
	if err = errors.Join(errIn, errOut, errErr); err == nil {
		p.family, err = startFamily(cmd)
	}
	if err != nil {
		closeAll(inWrite, outRead, errRead)
		return nil, err
	}
	go p.watch(cmd, errRead, c.Stderr)
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // nothing was written that could be lost
	}
}

func (p *Process) watch(cmd *exec.Cmd, stderr *os.File, sink io.Writer) {
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		_, _ = io.Copy(sink, stderr) // it ends when the pipe does
	}()
	_ = cmd.Wait() // the state says more than the error
	p.status, p.succeeded = cmd.ProcessState.String(), cmd.ProcessState.Success()
	p.family.end()
	wait(copied, stopGrace)
	closeAll(stderr)
	close(p.exited)
}

func wait(done <-chan struct{}, limit time.Duration) bool {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-done:
		return true
	case <-timer.C:
		return false
	}
}

// Exited is closed once the program and its family are gone and its stderr has been copied.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Status says how the program ended, once it has.
func (p *Process) Status() string {
	<-p.exited
	return p.status
}

// Stop ends the program: by closing its input, then by asking, then by force.
// It returns when the program is gone.
func (p *Process) Stop() {
	p.stop.Do(func() {
		go p.Stdin.Close() // on Windows it waits for a blocked write
		if wait(p.exited, stopGrace) {
			return
		}
		if p.family.terminate(); !wait(p.exited, stopGrace) {
			p.family.kill()
		}
	})
	<-p.exited
}
