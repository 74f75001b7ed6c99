package fleet

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"tenon/internal/atomicfile"
)

// A Scheduler runs the agents of some repositories when they are due. Any number can watch the same ones.
type Scheduler struct {
	*Runner
	Repos []string
	// Jobs is how many repositories are worked in at once. Each has one job at a time.
	Jobs int
	// Done is told of each job, and Fail of what kept one from running.
	Done func(Record)
	Fail func(error)
}

// Once runs what is due now, and waits for it.
func (s Scheduler) Once(ctx context.Context) {
	var group errgroup.Group
	group.SetLimit(s.Jobs)
	for _, repo := range s.Repos {
		group.Go(func() error { s.visit(ctx, repo); return nil })
	}
	_ = group.Wait()
	s.Flush(ctx)
}

// Watch looks at each repository at the start of each minute, until ctx is done. A long job holds up no other repository.
func (s Scheduler) Watch(ctx context.Context) {
	var watchers sync.WaitGroup
	room := make(chan struct{}, s.Jobs)
	every := func(look func()) {
		watchers.Go(func() {
			for ctx.Err() == nil {
				look()
				select {
				case <-ctx.Done():
				case <-time.After(time.Until(time.Now().Truncate(time.Minute).Add(time.Minute))):
				}
			}
		})
	}
	for _, repo := range s.Repos {
		every(func() {
			room <- struct{}{}
			defer func() { <-room }()
			s.visit(ctx, repo)
		})
	}
	every(func() { s.Flush(ctx) })
	watchers.Wait()
}

func (s Scheduler) visit(ctx context.Context, repo string) {
	if err := s.runDue(ctx, repo); err != nil && ctx.Err() == nil {
		s.Fail(err)
	}
}

// runDue runs each agent for its latest slot alone, so that downtime is followed by no burst.
func (s Scheduler) runDue(ctx context.Context, repo string) error {
	dir := filepath.Join(s.State, "schedules")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, Digest(repo)+".lock"))
	if mine, err := lock.TryLock(); !mine {
		return err
	}
	defer lock.Close()
	schedule, err := ReadSchedule(repo, s.Config.Profiles)
	served := atomicfile.JSON[map[string]string]{Path: filepath.Join(dir, Digest(repo)+".json"), Version: 1}
	last, unreadable := served.Read()
	if err = errors.Join(err, unreadable); err != nil {
		return err
	}
	for _, a := range schedule.Agents {
		slot, due := a.Slot(time.Now(), schedule.Zone)
		// A change of the schedule can rename slots, so they are compared only under the same one.
		key := a.Name + " " + a.Spec() + " " + schedule.Zone.String()
		if !a.Enabled || !due || slot <= last[key] || ctx.Err() != nil {
			continue
		}
		record, failure := s.Run(ctx, a.Job(repo, slot))
		if failure == nil {
			s.Done(record)
		}
		if err = errors.Join(err, failure); ctx.Err() != nil || failure != nil {
			continue // it never started, or was cut short, so it is still due
		}
		err = errors.Join(err, served.Update(func(all *map[string]string) error {
			if *all == nil {
				*all = map[string]string{}
			}
			(*all)[key] = slot
			return nil
		}))
	}
	return err
}
