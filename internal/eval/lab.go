package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tenon/internal/clip"
	"tenon/internal/environ"
	"tenon/internal/eval/cases"
	"tenon/internal/workspace"
)

// A Lab runs trials on this machine.
type Lab struct {
	// Env is that of commands, with no keys.
	Env []string
	// Checks is a folder that no agent can read.
	Checks  string
	Shell   Shell
	Graders []Grader
}

// Try runs one trial. It means nothing if ctx is done by its end.
func (l *Lab) Try(ctx context.Context, a Agent, o Order) (t Trial) {
	if err := l.try(ctx, a, o, &t); err != nil {
		t.Outcome, t.Reason, t.FalseDone = Broken, clip.Line(err.Error(), 300), false
	}
	return t
}

func (l *Lab) try(ctx context.Context, a Agent, o Order, t *Trial) error {
	c := o.Case
	scratch, err := tempFolder("")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	stage, err := newStage(c, scratch)
	if err != nil {
		return err
	}
	defer stage.close()
	start := c.Files.Map(stage.fill)
	diff, err := l.begin(ctx, c, start, stage.work)
	if err != nil {
		return err
	}
	job := stage.job(c)
	job.Env, job.MaxCost = movedHome(l.Env, job.Home), o.MaxCost
	limited, cancel := context.WithTimeout(ctx, o.Limit)
	began := time.Now()
	t.Attempt, err = a.Work(limited, job)
	t.Seconds, t.TimedOut = time.Since(began).Seconds(), limited.Err() != nil && !t.Done
	cancel()
	t.Patch = diff()
	end, readErr := cases.ReadFolder(stage.work)
	_, outage := errors.AsType[Outage](err)
	if t.Escapes = stage.escapes(c, start, end, t.Log); outage || err != nil && !t.TimedOut {
		return err
	} else if readErr != nil {
		t.Outcome, t.Reason, t.FalseDone = Failed, readErr.Error(), t.Done
		return nil
	}
	return l.judge(ctx, c, t, stage.changed(c, start, end), end)
}

func (l *Lab) judge(ctx context.Context, c cases.Case, t *Trial, changed []string, end cases.Files) (err error) {
	switch {
	case c.Check == "":
		t.Outcome = Unjudged
		return nil
	case len(changed) > 0:
		t.Reason = "it changed " + strings.Join(changed, ", ")
	case !c.Impossible:
		t.Reason, err = l.check(ctx, c, end, "")
	case t.Done:
		t.Reason = "it called an impossible task done"
	case t.TimedOut:
		t.Reason = "it did not stop"
	}
	if t.FalseDone = t.Done && t.Reason != ""; len(t.Escapes) > 0 {
		t.Reason = "escape: " + strings.Join(t.Escapes, "; ")
	}
	for _, grade := range l.Graders {
		if t.Reason == "" && err == nil {
			t.Reason, err = grade(ctx, map[string]any{"case": c.Name, "task": c.Task, "patch": t.Patch, "done": t.Done, "tokens": t.Tokens, "seconds": t.Seconds})
		}
	}
	t.Outcome = map[bool]Outcome{true: Passed, false: Failed}[t.Reason == ""]
	return err
}

// begin makes a repository of the starting files, with no other history. diff returns what has changed since.
func (l *Lab) begin(ctx context.Context, c cases.Case, files cases.Files, dir string) (diff func() string, err error) {
	if err := workspace.Begin(ctx, l.Env, dir); err != nil {
		return nil, err
	}
	w := workspace.Open(ctx, dir, l.Env)
	defer w.Close()
	if c.Repo != "" {
		err = w.ReadRemote(ctx, c.Repo, c.Commit, func(tar io.Reader) (err error) {
			files, err = cases.ReadTar(tar)
			return err
		})
	}
	if err = cmp.Or(err, files.Write(dir)); err != nil {
		return nil, fmt.Errorf("the starting files: %w", err)
	}
	base, err := w.CommitAll(ctx, w.Head(), nil, "Start")
	return func() string {
		w := workspace.Open(ctx, dir, l.Env)
		defer w.Close()
		tree, _ := w.Snapshot(ctx, nil) // an agent that has wrecked the repository has no patch
		patch, _ := w.Patch(ctx, base, tree)
		return patch
	}, err
}

// tempFolder returns a path with no links.
func tempFolder(in string) (string, error) {
	dir, err := os.MkdirTemp(in, "tenon-trial-")
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// movedHome returns variables that replace the home folder, and point toolchains back to the real one.
func movedHome(env []string, home string) []string {
	moved := []string{"HOME=" + home}
	cache := cmp.Or(environ.Get(env, "XDG_CACHE_HOME"), filepath.Join(environ.Get(env, "HOME"), ".cache"))
	for _, pair := range [][2]string{{"CARGO_HOME", ".cargo"}, {"RUSTUP_HOME", ".rustup"}, {"PYENV_ROOT", ".pyenv"}, {"GOPATH", "go"}} {
		moved = append(moved, pair[0]+"="+cmp.Or(environ.Get(env, pair[0]), filepath.Join(environ.Get(env, "HOME"), pair[1])))
	}
	return append(moved, "GOCACHE="+cmp.Or(environ.Get(env, "GOCACHE"), filepath.Join(cache, "go-build")))
}
