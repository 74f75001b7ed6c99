package eval

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"tenon/internal/atomicfile"
	"tenon/internal/eval/cases"
)

// Version is that of a run's files.
const Version = 1

// A Run is every agent's trials of every case. It keeps each in Dir as it ends, and takes up those that are there.
type Run struct {
	Dir    string
	Cases  []cases.Case
	Agents []Agent
	// Model tells the run's trials from those of other settings.
	Model        string
	Trials, Jobs int
	Limit        time.Duration
	// MaxCost is for the whole run, and 0 for no limit.
	MaxCost float64
	Try     func(context.Context, Agent, Order) Trial
	// Progress is told of each new trial, one at a time.
	Progress func(t Trial, ended, all int)
}

type stored struct {
	Version int `json:"version"`
	// Wasted is the cost of earlier tries, which broke or were cut short.
	Wasted float64 `json:"wasted,omitempty"`
	Trial
}

// A slot is a trial that is planned.
type slot struct {
	Trial
	agent  Agent
	task   cases.Case
	wasted float64
}

// plan has the agents take turns, so that a run which is cut short is still paired.
func (r Run) plan() (slots []*slot) {
	for number := 1; number <= r.Trials; number++ {
		for _, c := range r.Cases {
			digest := cases.Digest(c)
			for _, a := range r.Agents {
				key := cases.Digest(digest, a.Name, a.Setup, r.Model, r.Limit, number)
				slots = append(slots, &slot{Trial{Agent: a.Name, Case: c.Name, Number: number, Key: key, CaseDigest: digest}, a, c, 0})
			}
		}
	}
	return slots
}

// Do returns the trials that have ended, and how many are left because of ctx or the cost.
func (r Run) Do(ctx context.Context) (trials []Trial, left int, err error) {
	if err := os.MkdirAll(filepath.Join(r.Dir, "trials"), 0o700); err != nil {
		return nil, 0, err
	}
	lock := flock.New(filepath.Join(r.Dir, "lock"))
	if mine, err := lock.TryLock(); !mine {
		return nil, 0, errors.Join(err, fmt.Errorf("another run is using %s; name another folder", r.Dir))
	}
	defer lock.Close()
	slots := r.plan()
	tally := &tally{Run: r, all: len(slots)}
	for _, s := range slots {
		if err := tally.resume(s); err != nil {
			return nil, 0, err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.Jobs)
	for _, s := range slots {
		if s.Outcome == "" {
			group.Go(func() error { return tally.fill(ctx, s) })
		}
	}
	err = group.Wait()
	for _, s := range slots {
		if s.Outcome != "" {
			trials = append(trials, s.Trial)
		}
	}
	return trials, len(slots) - len(trials), err
}

// File returns where, below a run's folder, the trial's json, log or patch is.
func (t Trial) File(kind string) string { return "trials/" + t.Key + "." + kind }

type tally struct {
	Run
	sync.Mutex
	ended, all int
	spent      float64
}

// resume leaves a slot open if its set-up failed or it was cut short, so that it is tried again.
func (r *tally) resume(s *slot) error {
	path := filepath.Join(r.Dir, s.File("json"))
	var old stored
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil || json.Unmarshal(data, &old) != nil || old.Version != Version {
		return fmt.Errorf("cannot read %s; remove it to have that trial run again", path)
	}
	r.spent += old.Wasted + old.Cost
	if old.Outcome == Broken || old.Outcome == "" {
		s.wasted = old.Wasted + old.Cost
		return nil
	}
	s.Trial = old.Trial
	r.ended++
	return nil
}

func (r *tally) fill(ctx context.Context, s *slot) error {
	r.Lock()
	money := max(r.MaxCost-r.spent, 0)
	r.Unlock()
	if r.MaxCost > 0 && money == 0 || ctx.Err() != nil {
		return nil
	}
	t := r.Try(ctx, s.agent, Order{Case: s.task, Limit: r.Limit, MaxCost: money})
	r.Lock()
	defer r.Unlock()
	// A trial that the run's own end has cut short says nothing of the agent. Only its cost is kept.
	if r.spent += t.Cost; ctx.Err() != nil || money > 0 && t.Cost >= money && !t.Done {
		if t.Cost == 0 {
			return nil
		}
		return r.keep(stored{Version, s.wasted + t.Cost, s.Trial})
	}
	t.Agent, t.Case, t.Number, t.Key, t.CaseDigest = s.Agent, s.Case, s.Number, s.Key, s.CaseDigest
	s.Trial = t
	r.ended++
	r.Progress(t, r.ended, r.all)
	return r.keep(stored{Version, s.wasted, t})
}

func (r Run) keep(t stored) error {
	var record bytes.Buffer
	write := func(kind string, data []byte) error {
		return atomicfile.Write(filepath.Join(r.Dir, t.File(kind)), data, 0o600)
	}
	return errors.Join(json.NewEncoder(&record).Encode(t), write("log", []byte(t.Log)), write("patch", []byte(t.Patch)), write("json", record.Bytes()))
}
