//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// A benchmark is one kind of trial. It reports one or more groups of figures;
// an error fails every group that it had not reported yet.
type benchmark struct {
	groups []string
	files  int // in its repository
	run    func(*trial) error
}

var benchmarks = []benchmark{
	{[]string{"start"}, smallRepoFiles, benchStart},
	{[]string{"steps", "prompt", "resume"}, smallRepoFiles, benchSteps},
	{[]string{"big-repo"}, bigRepoFiles, benchBigRepo},
	{[]string{"flood"}, smallRepoFiles, benchFlood},
	{[]string{"tui"}, smallRepoFiles, benchTUI},
}

func (t *trial) report(group string, figures ...figure) {
	t.results = append(t.results, result{Agent: t.agent.Name, Group: group, Figures: figures, Notes: t.notes})
	t.notes = nil
}

// afterFirstRun runs a task once the agent has set up its fresh HOME, and
// returns that first run too.
func (t *trial) afterFirstRun(job *task) (first, o outcome, err error) {
	if first, err = t.run(t.agent.Run, oneReplyTask()); err != nil {
		return first, o, fmt.Errorf("first run: %w", err)
	}
	o, err = t.run(t.agent.Run, job)
	return first, o, err
}

func benchStart(t *trial) error {
	first, o, err := t.afterFirstRun(oneReplyTask())
	if err != nil {
		return err
	}
	t.report("start",
		ms("first request, fresh HOME", first.firstRequest()),
		ms("first request", o.firstRequest()),
		ms("wall, one reply", o.wall),
		ms("CPU", o.cpu),
		megabytes("peak memory", o.peak))
	return nil
}

func benchSteps(t *trial) error {
	job := longTask()
	_, o, err := t.afterFirstRun(job)
	if err != nil {
		return err
	}
	gaps := o.gaps()
	figures := []figure{
		{"gap, median", "ms", median(gaps)},
		{"gap, mean of first 20", "ms", mean(gaps[:20])},
		{"gap, mean of last 20", "ms", mean(gaps[len(gaps)-20:])},
	}
	byKind := map[string][]float64{}
	for i, gap := range gaps {
		byKind[job.steps[i].Do] = append(byKind[job.steps[i].Do], gap)
	}
	for _, kind := range []string{"read", "edit", "shell", "search"} {
		figures = append(figures, figure{"gap, median " + kind, "ms", median(byKind[kind])})
	}
	t.report("steps", append(figures, ms("wall", o.wall), ms("CPU", o.cpu), megabytes("peak memory", o.peak))...)

	stable, rewrites := prefixStability(o.turns)
	t.report("prompt",
		kilobytes("first request", totalBytes(o.turns[:1])),
		megabytes("sent in 200 steps", totalBytes(o.turns)),
		figure{"unchanged prefix", "%", stable},
		figure{"requests that rewrote the prefix", "count", float64(rewrites)},
		figure{"side requests", "count", float64(len(o.side))})

	return benchResume(t, o)
}

func benchResume(t *trial, session outcome) error {
	if t.agent.Resume == nil {
		return errors.ErrUnsupported
	}
	o, err := t.run(t.agent.Resume, oneReplyTask())
	if err != nil {
		return err
	}
	for i, r := range session.script.replies {
		if r.tool != "" && !bytes.Contains(o.turns[0].Body, []byte(r.callID())) {
			return fmt.Errorf("the resumed conversation lacks step %d", i)
		}
	}
	stable, _ := prefixStability([]Request{session.turns[len(session.turns)-1], o.turns[0]})
	t.report("resume", ms("first request", o.firstRequest()), figure{"unchanged prefix", "%", stable})
	return nil
}

func benchBigRepo(t *trial) error {
	first, o, err := t.afterFirstRun(editTask())
	if err != nil {
		return err
	}
	t.report("big-repo",
		ms("first request, fresh HOME", first.firstRequest()),
		ms("first request", o.firstRequest()),
		figure{"gap, mean", "ms", mean(o.gaps())},
		ms("wall, 20 steps", o.wall),
		ms("CPU", o.cpu),
		megabytes("peak memory", o.peak))
	return nil
}

func benchFlood(t *trial) error {
	_, o, err := t.afterFirstRun(floodTask())
	if err != nil {
		return err
	}
	text, _ := toolResult(o.turns[1].Body, o.script.replies[0].callID())
	sawEnd := 0.0
	if strings.Contains(text, floodEnd) {
		sawEnd = 1
	}
	t.report("flood",
		ms("wall", o.wall),
		megabytes("peak memory", o.peak),
		kilobytes("result sent to the model", int64(len(text))),
		figure{"result has the last line", "1=yes", sawEnd})
	return nil
}

func totalBytes(requests []Request) (n int64) {
	for _, r := range requests {
		n += int64(len(r.Body))
	}
	return n
}
