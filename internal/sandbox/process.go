package sandbox

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// stopGrace is how long a process has to clean up before it is killed.
const stopGrace = time.Second

// A Process is a shell command together with all that it has started.
type Process struct {
	pid    int
	output capture
	pipe   *os.File
	kill   func()

	exitCode int
	// exited is closed once the shell has ended and all that it wrote is in output.
	exited chan struct{}
	// over is closed once, besides, no process holds the output pipe any more.
	over chan struct{}
	stop sync.Once
}

func newProcess(cmd *exec.Cmd, pipe *os.File, kill func()) *Process {
	p := &Process{pid: cmd.Process.Pid, pipe: pipe, kill: kill, exited: make(chan struct{}), over: make(chan struct{})}
	waited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the exit code says it all
		p.exitCode = exitCode(cmd.ProcessState)
		interruptRead(pipe)
		close(waited)
	}()
	go p.collect(waited)
	return p
}

// collect reads the output. A survivor such as "server &" can hold the pipe open
// for good, so the end of the shell interrupts the reading, and what the pipe
// holds at that moment is the rest of the shell's own output.
func (p *Process) collect(waited <-chan struct{}) {
	defer p.pipe.Close()
	_, err := io.Copy(&p.output, p.pipe)
	<-waited
	if !errors.Is(err, os.ErrDeadlineExceeded) || drain(p.pipe, &p.output) {
		close(p.over)
		close(p.exited)
		return
	}
	close(p.exited)
	_, _ = io.Copy(&p.output, p.pipe)
	close(p.over)
}

// Exited is closed when the shell has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Over is closed when the shell and all that it started have ended.
func (p *Process) Over() <-chan struct{} { return p.over }

// Running reports whether the shell, or something that it started, still runs.
func (p *Process) Running() bool { return !isClosed(p.over) }

// ExitCode waits for the shell and returns its exit code: 128 plus the signal's
// number if a signal ended it.
func (p *Process) ExitCode() int {
	<-p.exited
	return p.exitCode
}

// Take returns the output since the last call, less the middle of a flood.
func (p *Process) Take() []byte { return p.output.take() }

// Stop asks all processes to end, kills those that do not, and waits for the shell.
func (p *Process) Stop() {
	p.stop.Do(func() {
		if !p.Running() {
			return
		}
		terminate(p.pid)
		WaitFor(context.Background(), p.over, stopGrace)
		p.kill()
		if !WaitFor(context.Background(), p.over, stopGrace) {
			_ = p.pipe.Close() // held by something out of reach
		}
	})
	<-p.exited
}

// ExplainExit says what an exit code means where its number would mislead, and else returns "".
func ExplainExit(code int) string {
	const brokenPipe = 141
	if code == brokenPipe {
		return "a command was cut short because its reader, such as head, had enough"
	}
	return ""
}
