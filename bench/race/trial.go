//go:build linux

package main

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

// A trial is one agent's attempt at one benchmark, with a fresh HOME and a server of its own.
type trial struct {
	agent   agent
	opts    *options
	dir     string
	repo    string
	vars    vars
	server  *http.Server
	script  atomic.Pointer[Script]
	logs    int
	notes   []string // oddities that do not void the figures
	results []result
}

func newTrial(a agent, opts *options, dir, repo string) (*trial, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	origin, home := "http://"+listener.Addr().String(), filepath.Join(dir, "home")
	t := &trial{agent: a, opts: opts, dir: dir, repo: repo, vars: vars{
		"origin": origin, "url": origin + "/v1", "home": home, "repo": repo,
		"model": a.Model, "prompt": taskPrompt, "window": "400000", "output": "32000",
	}}
	t.script.Store(&Script{})
	t.server = &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.script.Load().ServeHTTP(w, r)
	})}
	go func() { _ = t.server.Serve(listener) }()

	for _, d := range []string{home, filepath.Join(dir, "tmp")} {
		if err := os.MkdirAll(d, 0o700); err != nil {
			return nil, err
		}
	}
	return t, a.WriteFiles(home, t.vars)
}

func (t *trial) close() {
	t.server.Close()
	if !t.opts.keep {
		os.RemoveAll(t.dir)
	}
}

// command prepares the agent with nothing of the caller's environment.
func (t *trial) command(args []string) *exec.Cmd {
	cmd := exec.Command(t.agent.path)
	for _, arg := range args {
		cmd.Args = append(cmd.Args, t.vars.Expand(arg))
	}
	cmd.Dir = t.repo
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Env = []string{
		"HOME=" + t.vars["home"], "TMPDIR=" + filepath.Join(t.dir, "tmp"), "PWD=" + t.repo,
		"PATH=" + filepath.Join(t.opts.peers, "tools", "bin") + ":" + systemPath,
		"SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=xterm-256color", "DO_NOT_TRACK=1",
	}
	for name, value := range t.agent.Env {
		cmd.Env = append(cmd.Env, name+"="+t.vars.Expand(value))
	}
	return cmd
}

// prepare loads a task into the server and opens a log for the agent's output.
func (t *trial) prepare(p *process, job *task) (*Script, *os.File, error) {
	script, err := newScript(t.agent.Profile, job.steps, t.repo)
	if err != nil {
		return nil, nil, err
	}
	script.Observe = func(r Request) {
		if r.Step == len(job.steps)-1 {
			p.sample() // an agent may come and go between two periodic samples
		}
	}
	t.script.Store(script)
	t.logs++
	log, err := os.Create(filepath.Join(t.dir, fmt.Sprintf("%d-output.log", t.logs)))
	runtime.GC()
	syscall.Sync() // so that one agent does not pay for another's writes
	return script, log, err
}

// An outcome describes a run that did its task.
type outcome struct {
	script      *Script
	turns, side []Request
	started     time.Time
	wall, cpu   time.Duration
	peak        int64
}

func (o outcome) firstRequest() time.Duration { return o.turns[0].Arrived.Sub(o.started) }

// gaps returns, for each tool step, the milliseconds from the reply to the next request.
func (o outcome) gaps() []float64 {
	var gaps []float64
	for i := 1; i < len(o.turns); i++ {
		gaps = append(gaps, millis(o.turns[i].Arrived.Sub(o.turns[i-1].Replied)))
	}
	return gaps
}

// run has the agent do a task without a terminal, and checks that it did.
func (t *trial) run(args []string, job *task) (outcome, error) {
	p := newProcess(t.command(args))
	script, log, err := t.prepare(p, job)
	if err != nil {
		return outcome{}, err
	}
	defer log.Close()
	p.cmd.Stdout, p.cmd.Stderr = log, log
	if err := p.start(t.opts.timeout); err != nil {
		return outcome{}, err
	}
	o := outcome{script: script, cpu: p.finish()}
	o.started, o.wall, o.peak = p.started, p.wall, p.peakMemory()
	o.turns, o.side = script.Requests()
	if err := t.saveRequests(script); err != nil {
		return outcome{}, err
	}

	output, err := os.ReadFile(log.Name())
	if err != nil {
		return outcome{}, err
	}
	if p.err != nil {
		return outcome{}, fmt.Errorf("%w, %d of %d replies asked for; output ends %q",
			p.err, len(o.turns), len(job.steps), output[max(0, len(output)-200):])
	}
	if err := script.Verify(); err != nil {
		return outcome{}, err
	}
	if got := o.turns[0].Protocol; got != t.agent.Protocol {
		return outcome{}, fmt.Errorf("spoke %s, not %s", got, t.agent.Protocol)
	}
	if !bytes.Contains(output, []byte(finalText)) {
		t.notes = append(t.notes, "did its task but exited without printing the final reply")
	}
	return o, job.checkFiles(t.repo)
}

// saveRequests writes the request bodies next to the log, if -keep asked for that.
func (t *trial) saveRequests(script *Script) error {
	if !t.opts.keep {
		return nil
	}
	turns, side := script.Requests()
	for kind, requests := range map[string][]Request{"turn": turns, "side": side} {
		for i, r := range requests {
			name := fmt.Sprintf("%d-requests/%s-%03d-%s.json", t.logs, kind, i, filepath.Base(r.Path))
			if err := writeFile(filepath.Join(t.dir, name), string(r.Body)); err != nil {
				return err
			}
		}
	}
	return nil
}
