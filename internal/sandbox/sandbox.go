// Package sandbox starts every process that runs on a model's behalf. A command is
// confined as its context says. It gets no terminal and no keys, its output is capped,
// and it ends with Tenon.
//
// Package plan turns a confinement into data, jail enforces that, guard restores what
// jail cannot protect, and hint explains a failure.
package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"tenon/internal/places"
	"tenon/internal/sandbox/guard"
	"tenon/internal/sandbox/plan"
)

// Options say where a runner's commands run.
type Options struct {
	Places places.Map
	// Env is the commands' environment, from CleanEnv.
	Env []string
	// Saved is a folder for the files that a restore displaces. It should be among Places.Own.
	Saved string
	// Redact, if not nil, is applied to all output.
	Redact func(string) string
}

// A Runner starts the commands of one session.
type Runner struct {
	options Options
	// mark is in the environment of all that the runner starts, followed by the process's number.
	mark string

	mu        sync.Mutex
	started   int
	processes map[*Process]bool
	reaper    *reaper
	planner   *plan.Planner
	cells     cells
	closed    bool
}

// New returns a runner. It starts nothing until it is needed.
func New(o Options) *Runner {
	r := &Runner{options: o, mark: markVariable + "=" + rand.Text() + "-", processes: map[*Process]bool{}}
	r.cells = cells{host: hostOf(o.Places), mark: r.mark}
	r.cells.guard = guard.Guard{Saved: o.Saved, Git: func() (string, error) { return r.cells.host.Program("git") }}
	return r
}

// Start begins a shell command under the confinement of ctx. The command outlives ctx.
func (r *Runner) Start(ctx context.Context, command string) (*Process, error) {
	return r.start(ctx, command, false)
}

func (r *Runner) start(ctx context.Context, command string, waited bool) (*Process, error) {
	cmd, err := shellCommand(command)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, errors.New("the session is closed")
	}
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()

	r.started++
	mark := fmt.Sprintf("%s%d.", r.mark, r.started)
	cmd.Dir = r.options.Places.Dir
	cmd.Env = slices.Concat(r.options.Env, []string{"PWD=" + cmd.Dir, mark})
	cmd.Stdout, cmd.Stderr = input, input
	detach(cmd, input)
	hooks, err := r.launch(ctx, cmd, command, waited)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the command: %w", err), output.Close())
	}
	p := &Process{runner: r, number: r.started, mark: mark, hooks: hooks}
	p.follow(cmd, output)
	r.processes[p] = true
	r.tellReaper()
	go r.forget(p)
	return p, nil
}

// forget drops a process once it is over, as its number may go to another program.
func (r *Runner) forget(p *Process) {
	<-p.over
	r.locked(func() {
		delete(r.processes, p)
		r.tellReaper()
	})
}

func (r *Runner) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

// needReaper goes before the start of a command that nothing else would end with Tenon.
func (r *Runner) needReaper() error {
	if r.reaper != nil {
		return nil
	}
	started, err := startReaper(r.mark)
	if err != nil {
		return fmt.Errorf("cannot watch over commands: %w", err)
	}
	r.reaper = started
	return nil
}

func (r *Runner) tellReaper() {
	if r.reaper == nil {
		return
	}
	var groups []int
	for p := range r.processes {
		groups = append(groups, p.pid)
	}
	r.reaper.watch(groups)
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
	// Notes are those of [Process.Notes].
	Notes []string
}

// Run runs a command to its end, or until the time limit, and then stops all that
// it started, except for a daemon that has detached itself, which stays until Close.
// It returns an error if the command did not start or ctx is done.
func (r *Runner) Run(ctx context.Context, command string, limit time.Duration) (Run, error) {
	p, err := r.start(ctx, command, true)
	if err != nil {
		return Run{}, err
	}
	exited := WaitFor(ctx, p.Exited(), limit)
	p.Stop()
	run := Run{Exit: p.ExitCode(), TimedOut: !exited, Output: p.Take()}
	run.Notes = p.Notes(run.Output, run.Exit != 0)
	return run, ctx.Err()
}

// Close ends everything that the runner started.
func (r *Runner) Close() (err error) {
	r.mu.Lock()
	processes, reaper := r.processes, r.reaper
	r.processes, r.reaper, r.closed = nil, nil, true
	r.mu.Unlock()

	var stopping sync.WaitGroup
	for p := range processes {
		stopping.Go(p.Stop)
	}
	stopping.Wait()
	if reaper != nil {
		err = reaper.close()
	}
	r.locked(r.cells.close)
	return err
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
