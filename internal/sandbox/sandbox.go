// Package sandbox starts every process that runs on a model's behalf. A command
// gets no terminal and no keys, its output is capped, and it ends with Tenon.
package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"tenon/internal/places"
)

// A Runner starts the commands of one session.
type Runner struct {
	dir string
	env []string
	// mark is in the environment of all that the runner starts, followed by the process's number.
	mark string

	mu        sync.Mutex
	started   int
	processes map[*Process]bool
	reaper    *reaper
	closed    bool
}

// Options say where a runner's commands run.
type Options struct {
	Places places.Map
	// Env is the commands' environment, from CleanEnv.
	Env []string
	// Saved is a folder for the files that a restore displaces.
	Saved string
	// Redact, if not nil, is applied to all output.
	Redact func(string) string
}

// New returns a runner. It starts nothing until it is needed.
func New(o Options) *Runner {
	return &Runner{dir: o.Places.Dir, env: o.Env, mark: markVariable + "=" + rand.Text() + "-", processes: map[*Process]bool{}}
}

// Shell returns the path of the shell that runs commands.
func Shell() (string, error) { return findShell() }

var findShell = sync.OnceValues(func() (string, error) {
	for _, name := range []string{"bash", "/bin/bash", "sh", "/bin/sh"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no shell was found; install bash and put it on PATH")
})

// Start begins a shell command. A pipeline fails if any part of it does.
func (r *Runner) Start(ctx context.Context, command string) (*Process, error) {
	if confinementOf(ctx).Level != Off {
		return nil, Available(nil)
	}
	shell, err := Shell()
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, errors.New("the session is closed")
	}
	if r.reaper == nil {
		if r.reaper, err = startReaper(r.mark, r.env); err != nil {
			return nil, fmt.Errorf("cannot watch over commands: %w", err)
		}
	}
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()

	r.started++
	mark := fmt.Sprintf("%s%d.", r.mark, r.started)
	cmd := exec.Command(shell, "-o", "pipefail", "-c", "--", command)
	cmd.Dir, cmd.Env = r.dir, slices.Concat(r.env, []string{"PWD=" + r.dir, mark})
	cmd.Stdout, cmd.Stderr = input, input
	detach(cmd, input)
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the command: %w", err), output.Close())
	}
	p := newProcess(cmd, output, func() { killTree(cmd.Process.Pid, mark, r.env) })
	r.processes[p] = true
	r.reaper.watch(r.groups())
	go r.forget(p)
	return p, nil
}

// forget drops a process once it is over, as its number may go to another program.
func (r *Runner) forget(p *Process) {
	<-p.over
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.processes, p)
	if !r.closed {
		r.reaper.watch(r.groups())
	}
}

func (r *Runner) groups() (ids []int) {
	for p := range r.processes {
		ids = append(ids, p.pid)
	}
	return ids
}

// Busy reports whether anything that the runner started still runs.
func (r *Runner) Busy() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Keys(r.processes)), (*Process).Running)
}

// A Run is the outcome of a command that was waited for.
type Run struct {
	Exit     int
	TimedOut bool
	Output   []byte
	// Notes say what was restored, and what the sandbox seems to have blocked.
	Notes []string
}

// Run runs a command to its end, or until the time limit, and then stops all that
// it started. It returns an error if the command did not start or ctx is done.
func (r *Runner) Run(ctx context.Context, command string, limit time.Duration) (Run, error) {
	p, err := r.Start(ctx, command)
	if err != nil {
		return Run{}, err
	}
	exited := WaitFor(ctx, p.Exited(), limit)
	p.Stop()
	return Run{Exit: p.ExitCode(), TimedOut: !exited, Output: p.Take()}, ctx.Err()
}

// Close ends everything that the runner started.
func (r *Runner) Close() error {
	r.mu.Lock()
	processes, reaper := r.processes, r.reaper
	r.processes, r.reaper, r.closed = nil, nil, true
	r.mu.Unlock()

	var stopping sync.WaitGroup
	for p := range processes {
		stopping.Go(p.Stop)
	}
	stopping.Wait()
	if reaper == nil {
		return nil
	}
	return reaper.close()
}

// WaitFor reports whether done was closed before the limit passed or ctx was done.
func WaitFor(ctx context.Context, done <-chan struct{}, limit time.Duration) bool {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-done:
	case <-timer.C:
	case <-ctx.Done():
	}
	return isClosed(done)
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
