//go:build unix

package sandbox

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"tenon/internal/sandbox/procfs"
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

// groupLives finds the children that closed every descriptor, as Python's do.
func groupLives(group int) bool { return member(group) != nil }

// member returns a test of whether one living member of the group still is one, or nil
// if it has none. A zombie does not count, as in a container nothing may collect it.
func member(group int) (lives func() bool) {
	signalled := func() bool { return syscall.Kill(-group, 0) == nil }
	if !signalled() {
		return nil
	}
	if !procfs.Present() {
		return signalled
	}
	for _, pid := range slices.Backward(procfs.Pids("/proc")) {
		if procfs.Member(pid, group) {
			return func() bool { return procfs.Member(pid, group) }
		}
	}
	return nil
}

// awaitGroup polls, as no system tells when a group becomes empty.
func awaitGroup(group int) {
	const longestPause = 100 * time.Millisecond
	pause := time.Millisecond
	for lives := member(group); lives != nil; lives = member(group) {
		for ; lives(); pause = min(2*pause, longestPause) {
			<-time.After(pause)
		}
	}
}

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
