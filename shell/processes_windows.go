package shell

import (
	"errors"
	"os"
	"os/exec"
	"sync"
	"syscall"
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
	// It waits until it is in the job, or a quick child would escape. Its console is its own, and hidden.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
	if err := adaptBatchFile(cmd); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := p.admit(cmd.Process); err != nil {
		_, _ = cmd.Process.Kill(), cmd.Wait() // it never ran
		return err
	}
	return nil
}

// admit puts a suspended process in the job, and lets it run.
func (p *processes) admit(process *os.Process) (err error) {
	gone := process.WithHandle(func(handle uintptr) {
		if err = windows.AssignProcessToJobObject(p.job, windows.Handle(handle)); err != nil {
			return
		}
		// ResumeThread needs a handle that os.StartProcess does not keep.
		resume := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
		if status, _, _ := resume.Call(handle); status != 0 {
			err = windows.NTStatus(status) //nolint:gosec // a status has 32 bits
		}
	})
	return errors.Join(gone, err)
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
