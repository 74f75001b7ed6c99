// Package replay runs a recorded session's calls again, with no model, and finds where
// their outcomes first differ.
package replay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/journal"
	"tenon/internal/workspace"
	"tenon/model"
)

// ErrNotContained is the error of a verify command that is not safe to run again.
var ErrNotContained = errors.New("the command is risky")

// A Player runs calls in a scratch copy.
type Player struct {
	*Scratch
	// Log is the scratch session's journal.
	Log *journal.Log
	// Plan makes a call ready, and reports whether it is safe to run offline and unattended.
	Plan   func(call model.Part) (step agent.Step, safe bool)
	Prove  func(ctx context.Context, command string) (event.Receipt, error)
	Redact func(string) string

	report Report
	// calls are those of the last reply, by id.
	calls map[string]model.Part
	// recorded and replayed are the changes since the last comparison.
	recorded, replayed map[string]event.File
}

// A Report says how a replay went.
type Report struct {
	// Ran counts the calls and verify commands that were run again, and Taken
	// those whose recorded outcome stood in.
	Ran        int         `json:"ran"`
	Taken      int         `json:"taken"`
	Divergence *Divergence `json:"divergence"`
}

// A Divergence is the first outcome that is not as recorded.
type Divergence struct {
	// Seq is the number of the recorded event.
	Seq      int    `json:"seq"`
	What     string `json:"what"`
	Recorded string `json:"recorded"`
	Replayed string `json:"replayed"`
}

// Play replays events up to the first divergence.
func (p *Player) Play(ctx context.Context, events []event.Event) (Report, error) {
	p.recorded, p.replayed = map[string]event.File{}, map[string]event.File{}
	p.Log.Fold(func(body event.Body) {
		if changed, ok := body.(event.Changed); ok && changed.By != event.ByVerify {
			for _, c := range changed.Files {
				p.replayed[c.Path] = c.After
			}
		}
	})
	for i, e := range events {
		divergence, err := p.play(ctx, e.Body, events[i+1:])
		if err != nil || ctx.Err() != nil {
			return p.report, fmt.Errorf("event %d: %w", e.Seq, cmp.Or(ctx.Err(), err))
		}
		if divergence != nil {
			divergence.Seq, p.report.Divergence = e.Seq, divergence
			break
		}
	}
	return p.report, nil
}

func (p *Player) play(ctx context.Context, body event.Body, later []event.Event) (*Divergence, error) {
	switch b := body.(type) {
	case event.Prompt:
		if err := p.Log.Append(p.moved(b)); err != nil {
			return nil, err
		}
		return nil, p.Rewind(later[:turnEnd(later)])
	case event.Steer:
		return nil, p.Log.Append(event.Steer{Prompt: p.moved(b.Prompt)})
	case event.Heard:
		return nil, p.Log.Append(b)
	case event.Reply:
		p.calls = map[string]model.Part{}
		for _, call := range b.Calls() {
			p.calls[call.ID] = call
		}
		return nil, p.take() // what no call has accounted for came from a subagent
	case event.Changed:
		for _, c := range b.Files {
			if b.By != event.ByVerify {
				p.recorded[c.Path] = c.After
			}
		}
	case event.CallResult:
		return p.call(ctx, b)
	case event.Rewind:
		for _, c := range b.Changes {
			p.recorded[c.Path] = c.After
		}
		return nil, errors.Join(p.Log.Append(event.Rewind{}), p.take())
	case event.Receipt:
		return p.verify(ctx, b)
	case event.Result, event.Error:
		return nil, p.take()
	}
	return nil, nil
}

// moved keeps of a message what decides a later call: the files that it showed, by their paths in the copy.
func (p *Player) moved(message event.Prompt) event.Prompt {
	seen := map[string]string{}
	for _, file := range message.Files {
		for path, id := range file.Seen {
			seen[filepath.Join(p.Root, workspace.Display(p.From, path))] = id
		}
	}
	return event.Prompt{Turn: message.Turn, Files: []event.Attachment{{Seen: seen}}}
}

func turnEnd(events []event.Event) int {
	if i := slices.IndexFunc(events, func(e event.Event) bool { return e.Body.Kind() == event.Prompt{}.Kind() }); i >= 0 {
		return i
	}
	return len(events)
}

// take makes the recorded changes without running anything.
func (p *Player) take() error {
	defer clear(p.recorded)
	return p.Set(p.recorded)
}

func (p *Player) call(ctx context.Context, recorded event.CallResult) (*Divergence, error) {
	call, known := p.calls[recorded.ID]
	call.Args = strings.ReplaceAll(call.Args, quoted(p.From), quoted(p.Root))
	step, safe := p.Plan(call)
	if !known || !safe || recorded.Halted {
		p.report.Taken++
		return nil, p.take()
	}
	p.report.Ran++
	output := step.Run(ctx)
	if err := p.Log.Append(event.CallResult{ID: call.ID, Name: step.Name, Output: output}); err != nil {
		return nil, err
	}
	what := strings.TrimSpace(step.Name + " " + step.Title)
	was, now := steady(recorded.Text, p.From), steady(p.Redact(output.Text), p.Root)
	if recorded.Failed != output.Failed || was != now && step.Name != "job" {
		return differ(what, was, now), nil
	}
	return p.compareFiles(what), nil
}

// quoted spells a path as it stands in JSON.
func quoted(path string) string {
	text, _ := json.Marshal(path) // a string always encodes
	return strings.Trim(string(text), `"`)
}

func (p *Player) compareFiles(what string) *Divergence {
	defer clear(p.recorded)
	defer clear(p.replayed)
	list := func(files map[string]event.File, root string) string {
		var lines []string
		for _, path := range slices.Sorted(maps.Keys(files)) {
			lines = append(lines, fmt.Sprintf("%s %.12s", workspace.Display(root, path), cmp.Or(files[path].ID, "deleted")))
		}
		return strings.Join(lines, "\n")
	}
	if was, now := list(p.recorded, p.From), list(p.replayed, p.Root); was != now {
		return differ("the files after "+what, was, now)
	}
	return nil
}

func (p *Player) verify(ctx context.Context, recorded event.Receipt) (*Divergence, error) {
	if err := p.take(); err != nil || recorded.Reused || recorded.Imported {
		return nil, err
	}
	receipt, err := p.Prove(ctx, recorded.Command)
	if errors.Is(err, ErrNotContained) {
		p.report.Taken++
		return nil, nil
	}
	if p.report.Ran++; err != nil || receipt.Exit == recorded.Exit {
		return nil, err
	}
	return &Divergence{What: "verify " + recorded.Command, Recorded: fmt.Sprint("exit ", recorded.Exit), Replayed: fmt.Sprintf("exit %d\n%s", receipt.Exit, receipt.Tail)}, nil
}
