package shell

import (
	"context"
	"fmt"
	"strings"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/sandbox"
	"tenon/tool"
)

// A job is a process that outlives the call which started it. Its id is its
// position among the session's jobs, from 1.
type job struct {
	*sandbox.Process
	command string
}

const jobDescription = "Get a background job's new output. With no id, list the jobs."

type jobArgs struct {
	ID   int     `json:"id,omitempty"`
	Wait float64 `json:"wait,omitempty" jsonschema:"seconds to wait for its end"`
	Stop bool    `json:"stop,omitempty"`
}

// Job returns the tool that reads, awaits and stops background jobs.
func (s *Shell) Job() tool.Tool {
	return tool.New("job", jobDescription, func(a jobArgs) (tool.Action, error) {
		return tool.Action{
			Title:  strings.TrimPrefix(fmt.Sprint(a.ID), "0"),
			Access: tool.Access{Awaits: true},
			Run:    func(ctx context.Context) (event.Output, error) { return s.visit(ctx, a) },
		}, nil
	})
}

func (s *Shell) adopt(p *sandbox.Process, command string) (id int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.jobs = append(s.jobs, &job{p, command})
	return len(s.jobs)
}

func (s *Shell) visit(ctx context.Context, a jobArgs) (event.Output, error) {
	s.mu.Lock()
	jobs := s.jobs
	s.mu.Unlock()
	if a.ID == 0 {
		return event.Output{Text: list(jobs)}, nil
	}
	if a.ID < 0 || a.ID > len(jobs) {
		return event.Output{}, fmt.Errorf("there is no job %d; jobs end when Tenon does\n%s", a.ID, list(jobs))
	}
	j := jobs[a.ID-1]
	sandbox.WaitFor(ctx, j.Over(), timeLimit(a.Wait, 0))
	if a.Stop && j.Running() {
		j.Stop()
		return s.report(j.Process, false, fmt.Sprintf("[job %d was stopped]", a.ID)), nil
	}
	failed, state := j.state()
	output := s.report(j.Process, failed, fmt.Sprintf("[job %d %s]", a.ID, state))
	output.Waited = j.Running()
	return output, nil
}

func (j *job) state() (failed bool, text string) {
	if j.Running() {
		return false, "is running"
	}
	return j.ExitCode() != 0, fmt.Sprintf("has ended; its shell's exit code was %d", j.ExitCode())
}

func list(jobs []*job) string {
	if len(jobs) == 0 {
		return "No jobs."
	}
	lines := make([]string, len(jobs))
	for i, j := range jobs {
		_, state := j.state()
		lines[i] = fmt.Sprintf("job %d %s: %s", i+1, state, clip.Line(j.command, 100))
	}
	return strings.Join(lines, "\n")
}
