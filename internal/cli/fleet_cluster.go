package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"tenon/internal/fleet"
	"tenon/internal/transcript"
)

// checkPublic refuses what must not enter a workflow's history.
func (f *fleetRun) checkPublic(repo string, texts ...string) error {
	if to, err := url.Parse(repo); err == nil && to.User != nil {
		if _, hasPassword := to.User.Password(); hasPassword || strings.HasPrefix(to.Scheme, "http") {
			return errors.New("the repository's URL holds a login, which Temporal would store; give the workers a credential helper or an SSH key")
		}
	}
	if all := strings.Join(append(texts, repo), "\n"); f.redact(all) != all {
		return errors.New("the task holds a secret, which Temporal would store; take it out")
	}
	return nil
}

func newFleetSubmit(sys System) *cobra.Command {
	var files []string
	var wait, cancel bool
	cmd := &cobra.Command{
		Use: "submit --task-file FILE...", Short: "Give jobs to the workers of a Temporal server", Example: "  tenon fleet submit --temporal localhost:7233 --task-file task.json --wait",
	}
	flags := fleetCommand(sys, cmd, false, func(f *fleetRun, _ *fleetFlags, args []string) error {
		var tasks []fleet.Task
		for _, file := range append(files, args...) {
			t, err := fleet.ReadTask(file, f.Workspace.Dir)
			if err = cmp.Or(err, f.checkPublic(t.Repo, t.ID, t.Title, t.Description, t.Verify, t.Data)); err != nil {
				return err
			}
			tasks = append(tasks, t)
		}
		if len(tasks) == 0 {
			return errors.New("name a task with --task-file FILE")
		}
		c, err := f.cluster()
		if err != nil {
			return err
		}
		defer c.Close()
		if !cancel {
			return f.submit(c, tasks, wait)
		}
		for _, t := range tasks {
			err = errors.Join(err, c.Cancel(f.ctx, t))
		}
		return f.failure(err)
	})
	flags.addTemporal(cmd)
	cmd.Flags().StringArrayVar(&files, "task-file", nil, "a task's `FILE`; more may follow")
	cmd.Flags().BoolVar(&wait, "wait", false, "wait for each job, and exit 0 only if all have their commits")
	cmd.Flags().BoolVar(&cancel, "cancel", false, "cancel these tasks' jobs instead")
	cmd.MarkFlagsMutuallyExclusive("wait", "cancel")
	return cmd
}

func (f *fleetRun) submit(c fleet.Cluster, tasks []fleet.Task, wait bool) (end error) {
	waits := make([]func(context.Context) (fleet.Result, error), len(tasks))
	for i, t := range tasks {
		var err error
		if waits[i], err = c.Submit(f.ctx, t); err != nil {
			return f.failure(err)
		} else if !wait {
			_ = f.print(map[string]string{"task_id": t.ID, "branch": t.Branch()}, "Submitted "+t.ID+". Its result will be "+t.Branch()+".")
		}
	}
	for i := 0; wait && i < len(tasks); i++ {
		if result, err := waits[i](f.ctx); err != nil {
			end = f.failure(fmt.Errorf("%s: %w", tasks[i].ID, err))
		} else {
			end = cmp.Or(f.verdict(result.Commit != "", result, result.Task+": "+describeJob(result)), end)
		}
	}
	return end
}

func describeJob(r fleet.Result) string {
	line := string(r.Outcome)
	if r.Commit != "" {
		line += fmt.Sprintf(" %.10s on %s", r.Commit, r.Branch)
	}
	if r.Session != "" {
		line += fmt.Sprintf("; %s tokens, %s; session %s of %s", transcript.Tokens(r.Tokens), transcript.Dollars(r.Cost), r.Session, r.Worker)
	}
	return line
}

func (f *fleetRun) clusterStatus(limit int) error {
	c, err := f.cluster()
	if err != nil {
		return err
	}
	defer c.Close()
	jobs, err := c.Jobs(f.ctx, limit)
	var lines []string
	for _, job := range jobs {
		if lines = append(lines, job.Started.Format("2006-01-02 15:04 ")+job.ID+": "); job.Result != nil {
			job.State = describeJob(*job.Result)
		}
		lines[len(lines)-1] += job.State
	}
	return cmp.Or(f.failure(err), f.print(jobs, lines...))
}

func (f *fleetRun) declare(repos []string) (end error) {
	c, err := f.cluster()
	if err != nil {
		return err
	}
	defer c.Close()
	r := f.Fleet(f.config, nil, nil, nil)
	for _, repo := range repos {
		var s fleet.Schedule
		var lines []string
		if err = f.checkPublic(repo); err == nil {
			s, err = r.FetchSchedule(f.ctx, repo)
		}
		if err == nil {
			err = f.checkPublic(repo, fmt.Sprint(s.Agents))
		}
		if err == nil {
			lines, err = c.Declare(f.ctx, repo, s)
			_ = f.print(map[string]any{"repo": repo, "changes": lines}, repo+":\n  "+strings.Join(lines, "\n  "))
		}
		end = cmp.Or(f.failure(err), end)
	}
	return end
}

func newFleetWorker(sys System) *cobra.Command {
	var o fleet.WorkerOptions
	var results string
	var trials bool
	cmd := &cobra.Command{
		Use: "worker", Short: "Do the jobs of a Temporal server", Args: cobra.NoArgs,
		Example: "  tenon fleet worker --temporal localhost:7233 --results origin --jobs 4",
	}
	flags := fleetCommand(sys, cmd, true, func(f *fleetRun, flags *fleetFlags, _ []string) error {
		if f.config.Results = cmp.Or(results, f.config.Results); f.config.Results == "" || o.Jobs < 1 {
			return errors.New("name the git remote that commits go to with --results URL, or --results origin; and give --jobs of 1 or more")
		} else if f.config.Results != "origin" && !fleet.IsURL(f.config.Results) {
			f.config.Results = f.Resolve(f.config.Results)
		}
		c, err := f.cluster()
		if err != nil {
			return err
		}
		defer c.Close()
		r, err := f.runner(flags, false)
		if err != nil {
			return err
		}
		if o.Trial, err = f.trialTaker(trials); err != nil {
			return err
		}
		var mu sync.Mutex
		o.Redact, o.Ready = f.redact, func(address string) { f.warn("working; health and metrics are at http://%s", address) }
		o.Done = func(r fleet.Record, err error) {
			mu.Lock()
			defer mu.Unlock()
			if r.Session != "" || err == nil {
				f.show(r)
			} else {
				f.warn("%s", f.redact(err.Error()))
			}
		}
		return f.failure(c.Work(f.ctx, r, o))
	})
	flags.addTemporal(cmd)
	cmd.Flags().StringVar(&results, "results", "", "the git remote to deliver to: a `URL`, or origin for each task's own repository")
	cmd.Flags().BoolVar(&trials, "trials", false, "also take the trials of tenon eval --temporal")
	cmd.Flags().IntVar(&o.Jobs, "jobs", 2, "do up to `N` jobs at once")
	cmd.Flags().DurationVar(&o.Drain, "drain", 5*time.Minute, "when stopped, give running jobs this `TIME` to end")
	cmd.Flags().StringVar(&o.Listen, "listen", "127.0.0.1:0", "serve /healthz, /readyz and /metrics at `ADDRESS`")
	return cmd
}
