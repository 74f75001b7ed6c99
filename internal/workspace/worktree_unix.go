//go:build unix

package workspace

import (
	"os/exec"
	"syscall"
)

// detach keeps the terminal's signals from a command, and has its context end all that it started.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
