package process

import (
	"errors"
	"os"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A family is a job object, which Windows ends when its last handle is closed,
// however mcpack ends.
type family struct {
	child *os.Process
	job   windows.Handle
}

func startFamily(cmd *exec.Cmd) (*family, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	f := &family{job: job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		// It waits until it is in the job, or what it starts first would be outside.
		cmd.SysProcAttr.CreationFlags = windows.CREATE_NO_WINDOW | windows.CREATE_SUSPENDED
		err = cmd.Start()
	}
	if err != nil {
		f.end()
		return nil, err
	}
	f.child = cmd.Process
	var resumeErr error
	err = cmd.Process.WithHandle(func(handle uintptr) {
		// If the child cannot join the job it still runs, and Stop still ends it.
		_ = windows.AssignProcessToJobObject(job, windows.Handle(handle))
		resumeErr = resume(handle)
	})
	if err := errors.Join(err, resumeErr); err != nil {
		f.kill()
		_ = cmd.Wait()
		f.end()
		return nil, err
	}
	return f, nil
}

// resume goes by the process, since os/exec does not keep the handle of its thread.
func resume(process uintptr) error {
	proc := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
	if err := proc.Find(); err != nil {
		return err
	}
	if status, _, _ := proc.Call(process); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// terminate is kill: Windows has no way to ask a program without a console.
func (f *family) terminate() { f.kill() }

func (f *family) kill() { _ = f.child.Kill() } // end follows, once the child is reaped

func (f *family) end() { _ = windows.CloseHandle(f.job) }
