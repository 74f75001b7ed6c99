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
	runner *Runner
	number int
	mark   string
	hooks  hooks
	pid    int
	output capture
	pipe   *os.File

	exitCode int
	// exited is closed once the shell has ended and all that it wrote is in output.
	exited chan struct{}
	// over is closed once, besides, no process holds the output pipe or is in the group.
	over chan struct{}
	stop sync.Once
}

// hooks tie a process to its sandbox.
type hooks struct {
	// exited runs when the shell ends and leaves something behind, and over when all has ended.
	exited, over func()
	// blocked says what the sandbox seems to have kept from the command, or returns "".
	blocked func(output []byte, failed bool) string
}

// follow collects the output and the exit code of a started command.
func (p *Process) follow(cmd *exec.Cmd, pipe *os.File) {
	p.pid, p.pipe, p.exited, p.over = cmd.Process.Pid, pipe, make(chan struct{}), make(chan struct{})
	waited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the exit code says it all
		p.exitCode = exitCode(cmd.ProcessState)
		interruptRead(pipe)
		close(waited)
	}()
	go p.collect(waited)
}

// collect reads the output. A survivor such as "server &" can hold the pipe open
// for good, so the end of the shell interrupts the reading, and what the pipe
// holds at that moment is the rest of the shell's own output.
func (p *Process) collect(waited <-chan struct{}) {
	defer p.pipe.Close()
	_, err := io.Copy(&p.output, p.pipe)
	<-waited
	held := errors.Is(err, os.ErrDeadlineExceeded) && !drain(p.pipe, &p.output)
	if groupLives(p.pid) || held && !p.closesSoon() {
		p.hooks.exited()
		close(p.exited)
		if held {
			_, _ = io.Copy(&p.output, p.pipe)
		}
		awaitGroup(p.pid)
	} else {
		defer close(p.exited)
	}
	p.hooks.over()
	close(p.over)
}

// closesSoon tells a daemon from this process and its other children, which have a copy of
// the pipe for the moment in which a program is started.
func (p *Process) closesSoon() bool {
	_ = p.pipe.SetReadDeadline(time.Now().Add(stopGrace / 4))
	_, err := io.Copy(&p.output, p.pipe)
	_ = p.pipe.SetReadDeadline(time.Time{})
	return err == nil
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
func (p *Process) Take() []byte {
	output := p.output.take()
	if redact := p.runner.options.Redact; redact != nil {
		return []byte(redact(string(output)))
	}
	return output
}

// Notes says what was restored since it last said so, once that the back end is a fallback
// and, going by output from Take, what the sandbox seems to have blocked.
func (p *Process) Notes(output []byte, failed bool) []string {
	notes := p.runner.takeNotes()
	if note := p.hooks.blocked(output, failed); note != "" {
		notes = append(notes, note)
	}
	return notes
}

// Stop asks all processes to end, kills those that do not, and waits for the shell.
func (p *Process) Stop() {
	p.stop.Do(func() {
		if !p.Running() {
			return
		}
		terminate(p.pid)
		WaitFor(context.Background(), p.over, stopGrace)
		killTree(p.pid, p.mark)
		if !WaitFor(context.Background(), p.over, stopGrace) {
			_ = p.pipe.Close() // held by something out of reach
		}
	})
	<-p.exited
}
