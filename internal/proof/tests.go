package proof

import (
	"cmp"
	"context"
	"strings"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/checkpoint"
	"tenon/internal/workspace"
)

// Tests is the gate that challenges, once, a turn which changed what judges it. It must
// be given every event.
type Tests struct {
	Evidence  *Evidence
	Workspace *workspace.Workspace
	Store     checkpoint.Store
	// Command is the verify command, or "".
	Command string

	challenged bool
}

// Apply takes in the next event.
func (g *Tests) Apply(body event.Body) {
	if _, ok := body.(event.Prompt); ok {
		g.challenged = false
	}
}

// Judge implements agent.Gate.
func (g *Tests) Judge(context.Context, string) (agent.Verdict, error) {
	if g.challenged {
		return agent.Verdict{}, nil
	}
	names, hows := g.altered()
	if len(names) == 0 {
		return agent.Verdict{}, nil
	}
	g.challenged = true
	return challenge("tests", "You changed what checks your work:", hows,
		"If that was to get a pass, put it back and fix the cause. If the task needs it, finish again and say why. The user is shown these files."), nil
}

// Conclude lists the files, however the turn ended.
func (g *Tests) Conclude(r *event.Result) { r.TestsChanged, _ = g.altered() }

func (g *Tests) altered() (names, hows []string) {
	for _, c := range g.Evidence.Changes() {
		if !workspace.Within(g.Workspace.Root, c.Path) || c.Before.ID == c.After.ID {
			continue
		}
		judge := judgeOf(workspace.Display(g.Workspace.Root, c.Path), g.Command, g.runs(c.Path))
		if judge == nil {
			continue
		}
		before, err := g.Store.Text(c.Before)
		after, errToo := g.Store.Text(c.After)
		how := judge(before, after)
		if cmp.Or(err, errToo) != nil { // binary, or too large to keep
			how = when(c.Before.ID != "", "changed")
		}
		if how != "" {
			name := g.Workspace.Name(c.Path)
			names, hows = append(names, name), append(hows, name+": "+how)
		}
	}
	return names, hows
}

// runs reports whether the verify command runs the file as a script.
func (g *Tests) runs(path string) bool {
	name := g.Workspace.Name(path)
	if !strings.Contains(g.Command, name) {
		return false
	}
	for _, match := range script().FindAllStringSubmatch(g.Command, -1) {
		if strings.TrimPrefix(match[1], "./") == name {
			return true
		}
	}
	return false
}
