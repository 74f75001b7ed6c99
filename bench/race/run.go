//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

type options struct {
	peers, profiles, json string
	agents, only          []string
	bins                  map[string]string
	runs                  int
	timeout               time.Duration
	keep, targets         bool
}

func parseOptions(args []string) (*options, error) {
	o := &options{bins: map[string]string{}}
	list := func(into *[]string) func(string) error {
		return func(s string) error { *into = strings.Split(s, ","); return nil }
	}
	flags := flag.NewFlagSet("race run", flag.ExitOnError)
	flags.StringVar(&o.peers, "peers", "peers", "`folder` filled by install-peers")
	flags.Func("bin", "`name=path` of an agent's executable (repeatable)", o.addBin)
	flags.Func("agents", "comma-separated `names` (default: all that are installed)", list(&o.agents))
	flags.Func("only", "comma-separated `groups`: "+strings.Join(allGroups(), ","), list(&o.only))
	flags.IntVar(&o.runs, "n", 5, "runs of each benchmark")
	flags.DurationVar(&o.timeout, "timeout", 3*time.Minute, "limit for one agent process")
	flags.StringVar(&o.json, "json", "", "`file` for the medians and every run's figures")
	flags.StringVar(&o.profiles, "profiles", "", "profile `file` to use instead of the built-in agents.json")
	flags.BoolVar(&o.keep, "keep", false, "keep each trial's HOME, output and requests")
	flags.BoolVar(&o.targets, "targets", false, "fail unless "+product+" meets its targets")
	_ = flags.Parse(args)

	if flags.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	if o.runs < 1 {
		return nil, errors.New("-n must be at least 1")
	}
	for _, group := range o.only {
		if !slices.Contains(allGroups(), group) {
			return nil, fmt.Errorf("no benchmark named %q", group)
		}
	}
	var err error
	o.peers, err = filepath.Abs(o.peers)
	return o, err
}

func (o *options) addBin(arg string) error {
	name, path, ok := strings.Cut(arg, "=")
	if !ok {
		return errors.New("want name=path")
	}
	path, err := filepath.Abs(path)
	if err == nil {
		o.bins[name], err = exec.LookPath(path)
	}
	return err
}

func (o *options) wants(group string) bool { return len(o.only) == 0 || slices.Contains(o.only, group) }

func allGroups() (groups []string) {
	for _, b := range benchmarks {
		groups = append(groups, b.groups...)
	}
	return groups
}

// runCommand races the agents. It fails if any run failed.
func runCommand(args []string) error {
	opts, err := parseOptions(args)
	if err != nil {
		return err
	}
	agents, err := findAgents(opts)
	if err != nil {
		return err
	}
	if !isolated() {
		return rerunIsolated()
	}
	if err := furnishNamespaces(); err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "race-")
	if err != nil {
		return err
	}
	if opts.keep {
		fmt.Fprintln(os.Stderr, "keeping", work)
	} else {
		defer os.RemoveAll(work)
	}

	rep, err := race(agents, opts, work)
	if err != nil {
		return err
	}
	rep.writeTable(os.Stdout)
	compared, missed := rep.writeRatios(os.Stdout)
	if opts.json != "" {
		data, err := json.MarshalIndent(rep, "", " ")
		if err != nil {
			return err
		}
		if err := writeFile(opts.json, string(data)+"\n"); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(rep.Results, func(r result) bool { return r.Error != "" }) {
		return errors.New("some runs failed")
	}
	if opts.targets && (compared == 0 || missed > 0) {
		return fmt.Errorf("%d of %d targets met", compared-missed, compared)
	}
	return nil
}

func race(agents []agent, opts *options, work string) (*report, error) {
	rep := &report{CPUs: runtime.NumCPU(), Runs: opts.runs}
	for _, a := range agents {
		t, err := newTrial(a, opts, filepath.Join(work, "version-"+a.Name), work)
		if err != nil {
			return nil, err
		}
		rep.Agents = append(rep.Agents, t.describe())
		t.close()
	}
	for _, b := range benchmarks {
		if !slices.ContainsFunc(b.groups, opts.wants) {
			continue
		}
		repo := filepath.Join(work, "repo-"+b.groups[0])
		if err := makeRepo(repo, b.files); err != nil {
			return nil, err
		}
		for round := range opts.runs {
			for i := range agents {
				a := agents[(i+round)%len(agents)] // each round, another agent goes first
				dir := filepath.Join(work, fmt.Sprintf("%s-%s-%d", b.groups[0], a.Name, round+1))
				results, err := attempt(b, a, opts, dir, repo)
				if err != nil {
					return nil, err
				}
				rep.Results = append(rep.Results, results...)
			}
		}
	}
	rep.summarize()
	return rep, nil
}

// attempt runs one trial. The agent's failures are results; the error is ours.
func attempt(b benchmark, a agent, opts *options, dir, repo string) ([]result, error) {
	if err := resetRepo(repo); err != nil {
		return nil, err
	}
	t, err := newTrial(a, opts, dir, repo)
	if err != nil {
		return nil, err
	}
	defer t.close()

	began, status := time.Now(), "ok"
	failure := b.run(t)
	for _, group := range b.groups[len(t.results):] {
		r := result{Agent: a.Name, Group: group, Unsupported: errors.Is(failure, errors.ErrUnsupported)}
		if !r.Unsupported {
			r.Error, status = failure.Error(), "FAILED"
		}
		t.results = append(t.results, r)
	}
	fmt.Fprintf(os.Stderr, "%s: %s (%.1fs)\n", filepath.Base(dir), status, time.Since(began).Seconds())
	return t.results, nil
}
