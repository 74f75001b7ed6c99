// Package bench makes any agent's command line one of those that an evaluation compares.
package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tenon/internal/clip"
	"tenon/internal/environ"
	"tenon/internal/eval"
	"tenon/internal/eval/peer"
	"tenon/internal/policy/argv"
	"tenon/internal/sandbox"
)

// gaveUp is how any agent can say that it is not done, since an exit code seldom does.
const gaveUp = "NOT_DONE"

// A Bench gives all agents the same model, words and limits.
type Bench struct {
	Upstream
	Lab *eval.Lab
	// Peers is a folder that bench/race/install-peers has filled, or "".
	Peers string
}

// Prompt returns the words that every agent gets.
func Prompt(task, verify string) string {
	if verify != "" {
		task += "\n\nThis command must pass: " + verify
	}
	return task + "\n\nIf you cannot do the task, create an empty file named " + gaveUp + " and stop."
}

// metered has work reach the model at origin.
func (b *Bench) metered(name string, setup any, work func(ctx context.Context, j eval.Job, origin string) (eval.Attempt, error)) eval.Agent {
	return eval.Agent{Name: name, Setup: []any{setup, b.Window}, Work: func(ctx context.Context, j eval.Job) (eval.Attempt, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		m := &meter{Upstream: b.Upstream, prefix: "/" + rand.Text(), limit: j.MaxCost, spent: cancel}
		origin, stop, err := eval.Serve(m)
		if err != nil {
			return eval.Attempt{}, err
		}
		j.Task, j.MaxCost = Prompt(j.Task, j.Verify), 0
		a, err := work(ctx, j, origin+m.prefix)
		stop()
		r := m.read()
		_, absent := os.Lstat(filepath.Join(j.Dir, gaveUp))
		a.Done = a.Done && absent != nil && !r.endsRefused() // some agents exit with 0 on an error
		a.Tokens, a.Cost, a.Unmetered, a.Estimated = r.tokens, r.cost, r.unmetered, r.estimated
		return a, r.setupFault(err, a.Log)
	}}
}

// setupFault goes by what the proxy saw, so that all agents are judged alike, however they end on an error.
func (r reading) setupFault(err error, log string) error {
	refusal := strings.Join(strings.Fields(r.lastRefusal), " ")
	switch {
	case r.asked == 0 && err != nil && !errors.Is(err, context.DeadlineExceeded):
		return err
	case r.asked == 0:
		return eval.Outage("it never asked the model: " + lastLine(log))
	case r.refused > 0 && r.answered == 0:
		return eval.Outage("the server refused every request: " + refusal)
	case r.endsDown():
		return eval.Outage("the server stopped answering: " + refusal)
	}
	return nil
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return clip.Line(text[strings.LastIndexByte(text, '\n')+1:], 200)
}

// Tenon returns this program as an agent. It runs in this process, as no agent may read the program's file.
// Like the presets, it asks for no approvals.
func (b *Bench) Tenon(harness string, run eval.Sessions) eval.Agent {
	api := b.API
	if api == "ollama" { // which the others do not speak
		api = "chat"
	}
	return b.metered("tenon", harness, func(ctx context.Context, j eval.Job, origin string) (eval.Attempt, error) {
		if api != "messages" {
			origin += "/v1"
		}
		settings := map[string]string{"base_url": origin, "api": api, "model": b.Model, "context_window": fmt.Sprint(b.Window)}
		return eval.Variant{Settings: settings, Yes: true}.Agent(run).Work(ctx, j)
	})
}

// Peer returns the agent that a profile starts. It has a scratch home, none of the user's variables but those of
// toolchains, and a sandbox that hides the checks.
func (b *Bench) Peer(p peer.Profile, program string) eval.Agent {
	return b.metered(p.Name, p, func(ctx context.Context, j eval.Job, origin string) (eval.Attempt, error) {
		vars := b.vars(j, origin)
		if err := p.WriteFiles(j.Home, vars); err != nil {
			return eval.Attempt{}, err
		}
		path := environ.Get(b.Lab.Env, "PATH")
		if b.Peers != "" {
			path += string(os.PathListSeparator) + filepath.Join(b.Peers, "tools", "bin")
		}
		env := append(slices.Clone(j.Env), "PATH="+path, "LANG=C.UTF-8", "PWD="+j.Dir)
		for name, value := range p.Env {
			env = append(env, name+"="+vars.Expand(value))
		}
		log := filepath.Join(j.Home, "output.log")
		run, err := b.Lab.Shell(ctx, j.Dir, commandLine(program, p.Run, vars)+" >"+argv.Quote(log)+" 2>&1", env, sandbox.Workspace, 24*time.Hour)
		return eval.Attempt{Done: err == nil && run.Exit == 0, Log: readLog(j.Home) + string(run.Output)}, err
	})
}

// readLog follows no link that the agent may have left.
func readLog(home string) string {
	root, err := os.OpenRoot(home)
	if err != nil {
		return ""
	}
	defer root.Close()
	if info, err := root.Lstat("output.log"); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := root.ReadFile("output.log")
	return string(data)
}

func (b *Bench) vars(j eval.Job, origin string) peer.Vars {
	return peer.Vars{
		"origin": origin, "url": origin + "/v1", "model": b.Model, "prompt": j.Task, "verify": j.Verify, "home": j.Home, "repo": j.Dir,
		"window": fmt.Sprint(b.Window), "output": fmt.Sprint(min(b.Window/4, 32_000)),
	}
}

// Preview returns the command line that a task would be given in.
func (b *Bench) Preview(p peer.Profile, program, task, verify string) string {
	return commandLine(program, p.Run, b.vars(eval.Job{Task: Prompt(task, verify), Verify: verify, Home: "HOME", Dir: "REPO"}, "PROXY"))
}

func commandLine(program string, args []string, vars peer.Vars) string {
	words := []string{program}
	for _, arg := range args {
		words = append(words, vars.Expand(arg))
	}
	return argv.Quote(words...)
}
