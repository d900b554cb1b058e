package worker

import (
	"errors"
	"io"
	"math"
	"os"
	"runtime"
)

// A Program is the running binary, which an upgrade may remove or replace.
type Program struct {
	path string
	// held keeps the binary's contents where the system has no other way to them.
	held *os.File
	err  error
}

// Self returns this program. Call it at the start, while the binary is in its place.
func Self() *Program {
	if runtime.GOOS == "linux" {
		return &Program{path: "/proc/self/exe"}
	}
	path, err := os.Executable()
	// Windows lets nobody remove a running binary. Holding it open would also stop
	// an upgrade from moving it aside for a newer one, which serves the same kinds.
	if err != nil || runtime.GOOS == "windows" {
		return &Program{path: path, err: err}
	}
	return hold(path)
}

func hold(path string) *Program {
	held, _ := os.Open(path) // one that cannot be read can still be run
	return &Program{path: path, held: held}
}

// locate returns a path to run, and what to call once it has run.
func (p *Program) locate() (path string, release func(), err error) {
	if p.held == nil || p.inPlace() {
		return p.path, func() {}, p.err
	}
	spare, err := os.CreateTemp("", "mcpack-worker-")
	if err != nil {
		return "", nil, err
	}
	release = func() { os.Remove(spare.Name()) }
	_, err = io.Copy(spare, io.NewSectionReader(p.held, 0, math.MaxInt64))
	if err := errors.Join(err, spare.Chmod(0o700), spare.Close()); err != nil {
		release()
		return "", nil, err
	}
	return spare.Name(), release, nil
}

func (p *Program) inPlace() bool {
	ours, err := p.held.Stat()
	there, missing := os.Stat(p.path)
	return err == nil && missing == nil && os.SameFile(ours, there)
}
