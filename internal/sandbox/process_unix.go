//go:build unix

package sandbox

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// presenceFD is a spare descriptor, above those that scripts use.
const presenceFD = 19

// detach gives the command a session of its own, so that it has no terminal to
// ask at. It also gets its output pipe as presenceFD: the pipe then stays open for
// as long as anything that it started lives, wherever that sends its output.
func detach(cmd *exec.Cmd, output *os.File) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.ExtraFiles = append(make([]*os.File, presenceFD-3), output)
}

func terminate(group int) { _ = syscall.Kill(-group, syscall.SIGTERM) }

func exitCode(state *os.ProcessState) int {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

func interruptRead(pipe *os.File) { _ = pipe.SetReadDeadline(time.Now()) }

// drain copies what the pipe holds now, and reports whether it has no writer left.
func drain(pipe *os.File, to io.Writer) (ended bool) {
	const largestPipe = 1 << 20
	_ = pipe.SetReadDeadline(time.Time{})
	conn, err := pipe.SyscallConn()
	if err != nil {
		return true
	}
	buf := make([]byte, 16<<10)
	err = conn.Read(func(fd uintptr) bool {
		for copied := 0; copied <= largestPipe; {
			n, err := syscall.Read(int(fd), buf)
			if errors.Is(err, syscall.EINTR) {
				continue
			}
			if n <= 0 {
				ended = !errors.Is(err, syscall.EAGAIN)
				break
			}
			_, _ = to.Write(buf[:n])
			copied += n
		}
		return true
	})
	return ended || err != nil
}
