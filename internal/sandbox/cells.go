package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tenon/internal/sandbox/guard"
	"tenon/internal/sandbox/jail"
	"tenon/internal/sandbox/plan"
)

// cells keeps a session's sandboxes, one for each confinement in use, and has the
// guard watch what they cannot hold. It is not safe for concurrent use.
type cells struct {
	host  jail.Host
	mark  string
	guard guard.Guard

	jail jail.Jail
	all  []*cell
	// notes say what was restored, or that the back end is a weaker one, until they are reported.
	notes []string
}

// A cell is a kept sandbox.
type cell struct {
	jail.Cell
	key cellKey
	// plan is that of its latest command, and users counts the commands that are not over.
	plan  plan.Plan
	users int
	// retired is true once it takes no more commands. It stays while its processes do.
	retired bool
}

// A cellKey says which commands share a cell.
type cellKey struct {
	offline bool
	grants  string
	// waited keeps the commands of Run, whose exit codes are evidence, where no job can trace them.
	waited bool
}

// enter returns the cell for a command, which must leave it again.
func (s *cells) enter(ctx context.Context, key cellKey, p plan.Plan) (*cell, error) {
	i := slices.IndexFunc(s.all, func(c *cell) bool { return c.key == key && !c.retired })
	if i < 0 || !s.all[i].Fits(p, s.all[i].users > 0) {
		for _, c := range s.all {
			c.retired = c.retired || c.key == key || c.key.grants != "" && key.grants != "" && c.users == 0
		}
		s.sweep()
		opened, err := s.open(ctx, p, s.latest(key))
		if err != nil {
			return nil, fmt.Errorf("cannot set the sandbox up: %w", err)
		}
		s.all = append(s.all, &cell{Cell: opened, key: key})
		i = len(s.all) - 1
	}
	c := s.all[i]
	c.plan = p
	c.users++
	if err := s.watch(c); err != nil {
		s.leave(c)
		return nil, err
	}
	return c, nil
}

// latest returns the newest cell with this key, or nil.
func (s *cells) latest(key cellKey) jail.Cell {
	for _, c := range slices.Backward(s.all) {
		if c.key == key {
			return c.Cell
		}
	}
	return nil
}

// open makes a cell. The first one stands in for a trial of the back end, so the
// search for one that works is paid for only if it fails.
func (s *cells) open(ctx context.Context, p plan.Plan, replaced jail.Cell) (opened jail.Cell, err error) {
	if s.jail != nil {
		return s.jail.Open(ctx, p, replaced)
	}
	backend, err := s.host.Likely()
	if err != nil {
		return nil, err
	}
	if s.jail, opened, err = backend.Begin(ctx, s.mark, p); err == nil || ctx.Err() != nil {
		return opened, err
	}
	if backend, err = s.host.Detect(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	if s.jail, opened, err = backend.Begin(ctx, s.mark, p); err == nil && backend.Fallback != "" {
		s.notes = append(s.notes, backend.Fallback)
	}
	return opened, err
}

// watch has the guard watch the protected paths that a cell does not hold, or no longer does.
func (s *cells) watch(c *cell) error {
	var errs []error
	for _, path := range c.plan.Protected {
		if !c.Holds(path) {
			errs = append(errs, s.guard.Watch(c, c.plan.Rules.Base(path), path, nil))
		}
	}
	if config := c.plan.GitConfig; config != "" && !c.Holds(config) {
		errs = append(errs, s.guard.Watch(c, c.plan.Rules.Base(config), config, c.plan.GitKeys))
	}
	return errors.Join(errs...)
}

// check restores what running commands have changed, or those that have just ended.
func (s *cells) check() {
	s.notes = append(s.notes, s.guard.Check()...)
	for _, c := range s.all {
		if c.users == 0 {
			continue
		}
		if err := s.watch(c); err != nil {
			s.notes = append(s.notes, err.Error())
		}
	}
}

func (s *cells) leave(c *cell) {
	c.users--
	s.check()
	if c.users == 0 {
		s.guard.Forget(c)
		s.sweep()
	}
}

// sweep closes the retired cells in which nothing runs.
func (s *cells) sweep() {
	s.all = slices.DeleteFunc(s.all, func(c *cell) bool {
		idle := c.retired && c.users == 0 && !c.Occupied()
		if idle {
			c.Close()
		}
		return idle
	})
}

func (s *cells) close() {
	for _, c := range s.all {
		c.Close()
	}
	if s.jail != nil {
		s.jail.Close()
	}
	s.all, s.jail = nil, nil
}
