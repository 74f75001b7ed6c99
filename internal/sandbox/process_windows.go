package sandbox

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

func detach(cmd *exec.Cmd, _ *os.File) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

func terminate(pid int) { _ = exec.Command("taskkill", "/F", "/T", "/PID", strconv.Itoa(pid)).Run() }

func killTree(pid int, _ string) { terminate(pid) }

func exitCode(state *os.ProcessState) int { return state.ExitCode() }

// Windows pipes take no deadline, so there a survivor holds the call until its time limit.
func interruptRead(*os.File) {}

func drain(*os.File, io.Writer) bool { return true }

// Windows has no process groups to outlast the pipe.
func groupLives(int) bool { return false }

func awaitGroup(int) {}

// A reaper is a job object. Windows kills its processes when Tenon's handle closes.
type reaper struct{ job windows.Handle }

func startReaper(string) (*reaper, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return &reaper{job}, err
}

func (r *reaper) watch(pids []int) {
	for _, pid := range pids {
		if process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid)); err == nil {
			_ = windows.AssignProcessToJobObject(r.job, process)
			_ = windows.CloseHandle(process)
		}
	}
}

func (r *reaper) close() error { return windows.CloseHandle(r.job) }
