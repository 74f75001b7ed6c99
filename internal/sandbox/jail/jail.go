// Package jail holds the back ends, which turn a plan into limits that the system
// enforces: bubblewrap and Landlock on Linux, and Seatbelt on macOS.
package jail

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/sandbox/plan"
)

// ChoiceVariable restricts which back end is used.
const ChoiceVariable = "TENON_SANDBOX_BACKEND"

// A Backend is a means of the system to confine commands.
type Backend struct {
	// Name is bubblewrap, landlock or seatbelt.
	Name string
	// Weaker says, in sentences, what it cannot do on this machine.
	Weaker []string
	// Fallback says why a stronger back end is not used, or is "". Weaker starts with it.
	Fallback string

	newJail func(mark string) Jail
	// certain is true if the back end is known to work without a trial.
	certain bool
}

// A Jail holds what the cells of one session share. Neither it nor its cells are
// safe for concurrent use.
type Jail interface {
	// Open makes a cell. If it replaces one that is still open, the commands of the two
	// see each other's processes, where the back end can arrange that.
	Open(ctx context.Context, p plan.Plan, replaced Cell) (Cell, error)
	// Close follows the closing of all cells.
	Close()
}

// A Cell starts any number of commands under one plan.
type Cell interface {
	// Start starts cmd as a child of this process. The caller calls done, from any
	// goroutine, when all that the command started has ended.
	Start(cmd *exec.Cmd) (done func(), err error)
	// Fits reports whether the cell still enforces p, on the machine as it is now.
	// While it is busy, a cell that has only become stricter than p fits.
	Fits(p plan.Plan, busy bool) bool
	// Holds reports whether the cell keeps a protected path from being written.
	Holds(path string) bool
	// Encloses reports whether the system ends all its processes when this process ends.
	Encloses() bool
	// Occupied reports whether Close would end any process.
	Occupied() bool
	Close()
}

// A Host is the machine on which a back end is looked for.
type Host struct {
	Getenv func(string) string
	// Writable are the folders that commands write, from which no program is taken.
	Writable []string
	// LandlockLimit, if it is not nil, stands in for an older kernel's Landlock version.
	LandlockLimit *int
}

// A candidate returns a back end that is installed, but not yet tried.
type candidate struct {
	name string
	find func(Host) (Backend, error)
}

// Likely returns the best back end that is installed, without a trial.
func (h Host) Likely() (Backend, error) {
	return h.first(candidates(), func(Backend) error { return nil })
}

// Detect returns the best back end that works, or says why there is none.
func (h Host) Detect(ctx context.Context) (Backend, error) {
	return h.first(candidates(), func(b Backend) error { return b.try(ctx) })
}

// Available reports why there is no back end, and tries one only if none is certain.
func (h Host) Available(ctx context.Context) error {
	cheapestFirst := candidates()
	slices.Reverse(cheapestFirst)
	_, err := h.first(cheapestFirst, func(b Backend) error { return b.try(ctx) })
	return err
}

func (h Host) first(candidates []candidate, check func(Backend) error) (Backend, error) {
	choice := h.Getenv(ChoiceVariable)
	var reasons []string
	for _, c := range candidates {
		if choice != "" && choice != c.name {
			continue
		}
		backend, err := c.find(h)
		if err == nil {
			err = check(backend)
		}
		if err == nil {
			backend.Name = c.name
			if reasons != nil {
				backend.Fallback = fmt.Sprintf("The sandbox uses %s, which is weaker, as %s.", c.name, strings.Join(reasons, ", and "))
				backend.Weaker = slices.Insert(backend.Weaker, 0, backend.Fallback)
			}
			return backend, nil
		}
		reasons = append(reasons, fmt.Sprintf("%s does not work (%s)", c.name, strings.Join(strings.Fields(err.Error()), " ")))
	}
	switch {
	case reasons != nil:
		return Backend{}, errors.New(strings.Join(reasons, ", and "))
	case choice != "":
		return Backend{}, fmt.Errorf("%s=%s names no back end of this system", ChoiceVariable, choice)
	}
	return Backend{}, errors.New("this system has no back end")
}

// try makes a cell under the strictest plan.
func (b Backend) try(ctx context.Context) error {
	if b.certain {
		return nil
	}
	jail, cell, err := b.Begin(ctx, "no process has this mark", plan.Plan{Dir: "/", Rules: plan.Rules{}, Offline: true})
	if err == nil {
		cell.Close()
		jail.Close()
	}
	return err
}

// Begin returns the jail of a session whose processes have mark in their environment,
// with its first cell. It fails unless a command can run there.
func (b Backend) Begin(ctx context.Context, mark string, p plan.Plan) (Jail, Cell, error) {
	jail := b.newJail(mark)
	cell, err := jail.Open(ctx, p, nil)
	if err == nil && !b.certain {
		if err = runNothing(ctx, cell); err != nil {
			cell.Close()
		}
	}
	if err != nil {
		jail.Close()
		return nil, nil, err
	}
	return jail, cell, nil
}

func runNothing(ctx context.Context, cell Cell) error {
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", ":")
	cmd.Dir, cmd.Env, cmd.Stderr = "/", []string{}, &complaint
	done, err := cell.Start(cmd)
	if err != nil {
		return err
	}
	defer done()
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("a trial command ended with %w: %s", err, &complaint)
	}
	return nil
}

// Program finds a program that will run unconfined: on PATH or in the system's
// folders, but never where a command could have put it.
func (h Host) Program(name string) (string, error) {
	for _, dir := range append(filepath.SplitList(h.Getenv("PATH")), "/usr/bin", "/bin") {
		path := filepath.Join(dir, name)
		resolved, ok := plan.Existing(path)
		if !ok || !filepath.IsAbs(path) {
			continue
		}
		dir, _ = plan.Existing(dir)
		if _, err := exec.LookPath(path); err == nil && !plan.Covers(h.Writable, dir) && !plan.Covers(h.Writable, resolved) {
			return filepath.Join(dir, name), nil
		}
	}
	return "", fmt.Errorf("%s is not installed outside the project and the temp folders", name)
}
