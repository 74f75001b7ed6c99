// Package shell holds the tools that run commands: sh, and job for those that
// go on in the background.
package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/journal"
	"tenon/internal/sandbox"
	"tenon/tool"
)

const (
	defaultLimit = 2 * time.Minute
	longestLimit = time.Hour
	// stragglers is how long what a command started may lag behind it and not count as a job.
	stragglers = 50 * time.Millisecond
)

// A Shell is the state that sh and job share.
type Shell struct {
	Runner *sandbox.Runner
	Blobs  journal.Blobs
	// PageBytes returns the most output that one result may hold.
	PageBytes func() int

	mu   sync.Mutex
	jobs []*job
}

const shDescription = "Run a bash command in the working folder, with no terminal or stdin. " +
	"Each call is a new shell. Long output is clipped and saved, so do not pipe to head or tail."

type shArgs struct {
	Command    string   `json:"command"`
	Timeout    float64  `json:"timeout,omitempty" jsonschema:"seconds, default 120"`
	Background bool     `json:"background,omitempty" jsonschema:"return at once with a job id"`
	Needs      []string `json:"needs,omitempty" jsonschema:"KIND:VALUE, as a blocked result says"`
}

// Sh returns the tool that runs a command.
func (s *Shell) Sh() tool.Tool {
	return tool.New("sh", shDescription, func(a shArgs) (tool.Action, error) {
		if strings.TrimSpace(a.Command) == "" {
			return tool.Action{}, errors.New("the command is empty")
		}
		return tool.Action{
			Title:  a.Command,
			Access: tool.Access{Command: a.Command, Needs: a.Needs},
			Run: func(ctx context.Context) (event.Output, error) {
				output, err := s.run(ctx, a)
				output.Waited = waits(a.Command)
				return output, err
			},
		}, nil
	})
}

func waits(command string) bool {
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|(", r) })
	return slices.Contains(words, "sleep") || slices.Contains(words, "wait")
}

func (s *Shell) run(ctx context.Context, a shArgs) (event.Output, error) {
	p, err := s.Runner.Start(ctx, a.Command)
	if err != nil {
		return event.Output{}, err
	}
	if a.Background {
		return event.Output{Text: fmt.Sprintf("[started as job %d]", s.adopt(p, a.Command))}, nil
	}
	limit := timeLimit(a.Timeout, defaultLimit)
	if !sandbox.WaitFor(ctx, p.Exited(), limit) {
		p.Stop()
		status := "[interrupted before it ended]"
		if ctx.Err() == nil {
			status = fmt.Sprintf("[stopped at the time limit of %v; raise timeout, or use background]", limit)
		}
		return s.report(p, true, status), nil
	}
	status := exitStatus(p.ExitCode())
	if !sandbox.WaitFor(ctx, p.Over(), stragglers) {
		status += fmt.Sprintf("[what it started goes on as background job %d]", s.adopt(p, a.Command))
	}
	return s.report(p, p.ExitCode() != 0, status), nil
}

// report takes the process's new output, and puts status and the sandbox's notes after it.
func (s *Shell) report(p *sandbox.Process, failed bool, status string) event.Output {
	output := p.Take()
	text := clip.Output(output, s.PageBytes(), failed)
	if len(output) > s.PageBytes() {
		if name, err := s.Blobs.Put(output); err == nil {
			text += fmt.Sprintf("\n[clipped; read or grep the saved output in %s]", s.Blobs.Path(name))
		}
	}
	for _, note := range p.Notes(output, failed) {
		status = strings.TrimPrefix(status+"\n["+note+"]", "\n")
	}
	if text = strings.TrimPrefix(strings.TrimSuffix(text+"\n"+status, "\n"), "\n"); text == "" {
		text = "[no output]"
	}
	return event.Output{Text: text, Failed: failed, Ran: true}
}

func exitStatus(code int) string {
	if code == 0 {
		return ""
	}
	if meaning := sandbox.ExplainExit(code); meaning != "" {
		return fmt.Sprintf("[exit code %d: %s]", code, meaning)
	}
	return fmt.Sprintf("[exit code %d]", code)
}

func timeLimit(seconds float64, fallback time.Duration) time.Duration {
	if seconds <= 0 {
		return fallback
	}
	return time.Duration(min(seconds, longestLimit.Seconds()) * float64(time.Second))
}
