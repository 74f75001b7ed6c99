package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tenon/event"
	"tenon/internal/atomicfile"
	"tenon/internal/clip"
	"tenon/internal/workspace"
)

// A Brief is what a job asks of a session.
type Brief struct {
	Task
	Instructions string
	Profile      Profile
	Tokens       int
}

// Work is what a session has made of a brief, on Result.Branch.
type Work struct {
	Result event.Result
	// Start and Tip are the branch's first and last commits.
	Start, Tip string
	// Verify is the command that was given or detected, or "".
	Verify string
	// Failure is what kept the turn from going on, such as a provider that is down.
	Failure error
	Redact  func(string) string
}

// A Runner does jobs. It is safe for concurrent use.
type Runner struct {
	Config Config
	// State is a folder of the runner's own.
	State string
	// Env is what git runs with.
	Env []string
	// Session works on a brief in a sandboxed worktree of dir. Its error means that it could not start.
	Session func(ctx context.Context, dir string, b Brief) (Work, error)
	// HubToken returns "" if there is none.
	HubToken  func(context.Context) string
	NoMetrics bool
	Warn      func(message string)
}

// A job is one run of a task in a folder.
type job struct {
	*Runner
	Task
	w *workspace.Workspace
	// exists returns the task's commit, or "". create gives it one unless it has one, and is the one commit point.
	exists func(context.Context) (string, error)
	create func(ctx context.Context, commit string) error
}

// Run does a task in a folder, and leaves its commit on a branch there. An error means that no work was begun.
func (r *Runner) Run(ctx context.Context, t Task) (Record, error) {
	if info, err := os.Stat(t.Repo); err != nil || !info.IsDir() {
		return Record{}, fmt.Errorf("%s is not a folder; a git URL needs tenon fleet submit", t.Repo)
	}
	dir, _ := filepath.EvalSymlinks(t.Repo) // it has just been found
	j := job{Runner: r, Task: t, w: workspace.Open(ctx, dir, r.Env)}
	defer j.w.Close()
	j.exists = func(ctx context.Context) (string, error) {
		commit, _ := j.w.CommitOf(ctx, "refs/heads/"+t.Branch())
		return commit, nil
	}
	j.create = func(ctx context.Context, commit string) error { return j.w.CreateBranch(ctx, t.Branch(), commit) }
	record, _, err := j.run(ctx)
	return record, err
}

// run also returns the failure, if there was one, that another try might not meet.
func (j job) run(ctx context.Context) (record Record, transient, err error) {
	began := time.Now()
	record = Record{Agent: j.Agent, Metadata: Metadata{Version: 1, Task: j.ID, Title: clip.Line(j.Title, 200)}}
	if commit, err := j.exists(ctx); err != nil || commit != "" {
		j.announceLate(ctx, commit)
		return record.duplicate(j.Branch(), commit), nil, err
	}
	root, err := os.OpenRoot(Project(j.w.Dir))
	if err != nil {
		return record, nil, err
	}
	defer root.Close()
	brief, limit, err := j.brief(root)
	if err != nil {
		return record, nil, err
	}
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	work, err := j.Session(timed, j.w.Dir, brief)
	if err != nil {
		return record, nil, err
	}
	if work.Result.Stopped == event.StopAborted && ctx.Err() == nil {
		work.Result.Text = fmt.Sprintf("stopped: its %v were spent", limit)
	}
	m, result := &record.Metadata, work.Result
	record.Agent, record.Session, record.Report, m.Title = brief.Agent, result.Session, result.Text, work.Redact(m.Title)
	m.Profile, m.Verify, m.Steps, m.Tokens, m.Cost = brief.Profile.Name, work.Redact(work.Verify), result.Steps, result.Tokens, result.Cost
	record.Timestamp, record.Seconds = time.Now().UTC(), math.Round(1000*time.Since(began).Seconds())/1000
	if transient = j.settle(ctx, work, &record); m.Outcome != Duplicate {
		j.announce(context.WithoutCancel(ctx), root, record)
	}
	_ = os.Remove(j.unannounced(work.Tip).Path) // there is none unless a commit was tried
	record.Timestamp = record.Timestamp.Truncate(time.Second)
	return record, transient, nil
}

func (r Record) duplicate(branch, commit string) Record {
	r.Metadata.Outcome, r.Metadata.Branch, r.Metadata.Commit = Duplicate, branch, commit
	return r
}

func (j job) brief(root *os.Root) (b Brief, limit time.Duration, err error) {
	schedule, err := ReadSchedule(root.Name(), j.Config.Profiles)
	if err != nil {
		return b, 0, err
	}
	a := schedule.Agent(j.Agent)
	b = Brief{Task: j.Task, Instructions: persona(root, a.Name), Tokens: min(cmp.Or(a.Tokens, defaultTokens), cmp.Or(j.Config.MaxTokens, math.MaxInt))}
	b.Agent, b.Verify = a.Name, cmp.Or(j.Verify, a.Verify)
	b.Profile, err = j.Config.Profiles.Get(a.Profile)
	return b, cmp.Or(a.Time, defaultTime), err
}

// settle gives the task its commit if the work has earned one. Other work is kept as a patch, and no branch is left of it.
func (j job) settle(ctx context.Context, work Work, r *Record) (transient error) {
	lasting, m := context.WithoutCancel(ctx), &r.Metadata
	patch, err := j.w.Patch(lasting, work.Start, work.Tip)
	transient = cmp.Or(work.Failure, err, ctx.Err())
	m.Outcome, m.Reason = Failed, j.objection(lasting, work, patch != "")
	switch {
	case transient != nil || m.Reason != "":
	case patch == "":
		m.Outcome = Nothing
	default:
		transient = j.commit(ctx, work, r)
	}
	if transient != nil {
		m.Reason = transient.Error()
	}
	m.Reason = clip.Line(work.Redact(m.Reason), 300)
	if m.Outcome == Failed && patch != "" {
		r.Patch = filepath.Join(j.State, "patches", j.Key()+"-"+r.Session+".patch")
		err = errors.Join(os.MkdirAll(filepath.Dir(r.Patch), 0o700), os.WriteFile(r.Patch, []byte(patch), 0o600))
	}
	if err == nil {
		err = j.w.DeleteBranch(lasting, work.Result.Branch, work.Tip)
	}
	if err != nil {
		j.Warn(fmt.Sprintf("the branch %s is left: %v", work.Result.Branch, err))
	}
	return transient
}

// objection says why work is no success, or returns "".
func (j job) objection(ctx context.Context, work Work, changed bool) string {
	r := work.Result
	verified := r.Verified != nil && *r.Verified
	switch first, _, _ := strings.Cut(r.Text, "\n"); {
	case r.Stopped != "":
		return first
	case changed && work.Verify != "" && !verified:
		return "`" + work.Verify + "` has not passed on the last files"
	case !r.Finished:
		return cmp.Or(strings.Join(r.Unproven, "; "), "the work is not proven")
	case !changed:
		return ""
	}
	if added, err := j.w.Added(ctx, work.Start, work.Tip); err != nil || work.Redact(added) != added {
		return fmt.Sprint(cmp.Or(err, errors.New("the commits hold a secret")))
	}
	return ""
}

func (j job) commit(ctx context.Context, work Work, r *Record) error {
	done := *r
	done.Success, done.Metadata.Outcome, done.Metadata.Branch, done.Metadata.Commit, done.Metadata.Verified = true, Committed, j.Branch(), work.Tip, work.Verify != ""
	if err := j.unannounced(work.Tip).Update(func(kept *Record) error { *kept = done; return nil }); err != nil {
		return err
	}
	if err := j.create(ctx, work.Tip); err != nil { // another run was quicker, or only the answer was lost
		if commit, _ := j.exists(ctx); commit == "" {
			return err
		} else if commit != work.Tip {
			*r = r.duplicate(j.Branch(), commit)
			return nil
		}
	}
	*r = done
	return nil
}

// unannounced holds a job's record from before its commit until it has been announced.
func (j job) unannounced(commit string) atomicfile.JSON[Record] {
	return atomicfile.JSON[Record]{Path: filepath.Join(j.State, "unannounced", j.Key()+"-"+commit+".json"), Version: 1}
}

// announceLate finishes for a run that was killed after it had made the commit.
func (j job) announceLate(ctx context.Context, commit string) {
	kept := j.unannounced(commit)
	if r, _ := kept.Read(); commit != "" && r.Metadata.Commit == commit {
		if root, err := os.OpenRoot(Project(j.w.Dir)); err == nil {
			defer root.Close()
			j.announce(context.WithoutCancel(ctx), root, r)
			_ = os.Remove(kept.Path)
		}
	}
}

// announce cannot fail the job, whose commit stands. To repeat it adds no second line, and no event with another key.
func (j job) announce(ctx context.Context, root *os.Root, r Record) {
	key := fmt.Sprintf("%d-%s", r.Timestamp.UnixNano(), Digest(r.Session))
	if r.Timestamp = r.Timestamp.Truncate(time.Second); !j.NoMetrics {
		if err := addRecord(root, r); err != nil {
			j.Warn("no metrics were written: " + err.Error())
		}
	}
	if j.Config.Hub != "" {
		if err := j.outbox().add(key, r); err != nil {
			j.Warn("the hub will not be told: " + err.Error())
		}
		j.Flush(ctx)
	}
}

// Flush posts the events that wait for the hub, and warns of those that must go on waiting.
func (r *Runner) Flush(ctx context.Context) {
	if r.Config.Hub == "" {
		return
	}
	if err := r.outbox().flush(ctx, func() string { return r.HubToken(ctx) }); err != nil && ctx.Err() == nil {
		r.Warn(err.Error())
	}
}
