package shell

import (
	"errors"
	"os"
	"os/exec"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// errNotAProgram is the system's refusal to run a file.
const errNotAProgram = windows.ERROR_BAD_EXE_FORMAT

// processes are the programs of a run, and all their descendants. They share a
// job object, which kills them when it is closed, even by Coldstart's own death.
type processes struct {
	mu     sync.Mutex
	killed bool
	job    windows.Handle // 0 until the first program
}

func (p *processes) start(cmd *exec.Cmd) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.killed {
		return os.ErrProcessDone
	}
	if p.job == 0 {
		job, err := newJob()
		if err != nil {
			return err
		}
		p.job = job
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	// A process that has already exited cannot join, and needs no killing.
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(p.job, windows.Handle(process))
	})
	return nil
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return 0, errors.Join(err, windows.CloseHandle(job))
	}
	return job, nil
}

// exited is told of each program's end. The job object needs no telling.
func (*processes) exited() {}

// killAll kills what is left, and lets no more start.
func (p *processes) killAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.killed = true
	if p.job != 0 {
		_, _ = windows.TerminateJobObject(p.job, 1), windows.CloseHandle(p.job)
	}
}
