// Package delegate lets a model hand tasks to subagents, each in a session of its own.
package delegate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/session"
	"tenon/tool"
)

const (
	// maxRunning bounds the subagents that work at one time.
	maxRunning = 8
	// shares is into how many parts the budget that is left is cut, of which a subagent gets one.
	shares = 3

	description = "Hand a task to a subagent, which starts with an empty context and returns only its final reply. " +
		"Say all that it must know, and what to report. Several calls in one reply run side by side. The agents:"
	childInstructions = "Another agent gave you this task, and will see only your final reply. Make that complete and brief."
)

// A Delegator runs a session's subagents. As a guard it passes on the replies of those in
// the background, and as a gate it waits for them.
type Delegator struct {
	Agents []Agent
	Spawn  session.Spawn
	// Isolate runs a child in a worktree. The function that it returns brings the child's
	// changes over if it has finished, and says what became of them.
	Isolate func(ctx context.Context, c session.Child) (event.Result, func(context.Context) string, error)
	// Parent is the loop whose budget is shared.
	Parent *agent.Agent
	// PageBytes is the most text that one reply may hold.
	PageBytes int

	mu      sync.Mutex
	running []*child
	// landing is held while a child's changes are applied.
	landing sync.Mutex
}

// A child is a subagent whose reply has not been passed on.
type child struct {
	session.Child
	background bool
	cancel     context.CancelFunc
	// done is closed once the fields below it are set.
	done   chan struct{}
	result event.Result
	land   func(context.Context) string
	err    error
}

type args struct {
	Task       string `json:"task"`
	Agent      string `json:"agent,omitempty" jsonschema:"default explore"`
	Background bool   `json:"background,omitempty" jsonschema:"go on meanwhile, and get the reply later"`
}

// Tool returns the tool delegate.
func (d *Delegator) Tool() tool.Tool {
	var lines []string
	for _, a := range d.Agents {
		lines = append(lines, "\n- "+a.Name+": "+a.Description)
	}
	listing := strings.Join(lines, "")
	return tool.New("delegate", description+listing, func(a args) (tool.Action, error) {
		i := slices.IndexFunc(d.Agents, func(known Agent) bool { return strings.EqualFold(known.Name, cmp.Or(a.Agent, "explore")) })
		if i < 0 {
			return tool.Action{}, fmt.Errorf("there is no agent %q; the agents are:%s", a.Agent, listing)
		} else if strings.TrimSpace(a.Task) == "" {
			return tool.Action{}, errors.New("the task is empty")
		}
		// Two that write the same files at once could not be told apart, nor undone.
		alone := d.Agents[i].writes() && !d.Agents[i].Worktree
		return tool.Action{
			Title:  d.Agents[i].Name + ": " + a.Task,
			Access: tool.Access{Ordered: alone},
			Run: func(ctx context.Context) (event.Output, error) {
				c, err := d.start(ctx, d.Agents[i], a.Task, a.Background && !alone)
				if err != nil {
					return event.Output{}, err
				} else if c.background {
					return event.Output{Text: "[started; its reply will come in a later message]"}, nil
				}
				return event.Output{Text: d.collect(ctx, c), Failed: !c.result.Finished, Lasting: true}, nil
			},
		}, nil
	})
}

func (d *Delegator) start(ctx context.Context, a Agent, task string, background bool) (*child, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.running) == maxRunning {
		return nil, fmt.Errorf("%d subagents are at work; wait for one", maxRunning)
	}
	taken := d.Parent.Spent()
	for _, c := range d.running {
		taken = agent.Budget{Tokens: taken.Tokens + c.Budget.Tokens, Steps: taken.Steps, Cost: taken.Cost + c.Budget.Cost}
	}
	c := &child{background: background, done: make(chan struct{}), Child: session.Child{
		Name: a.Name, Task: event.Prompt{Text: task}, Budget: d.Parent.Rig().Budget.Share(taken, shares),
		Instructions: strings.TrimSpace(childInstructions + "\n\n" + a.Instructions), Tools: a.Tools, ReadOnly: a.readOnly, Model: a.Model,
	}}
	ctx, c.cancel = context.WithCancel(ctx)
	d.running = append(d.running, c)
	go func() {
		defer close(c.done)
		if a.Worktree {
			c.result, c.land, c.err = d.Isolate(ctx, c.Child)
		} else {
			c.result, c.err = d.Spawn(ctx, c.Child)
		}
	}()
	return c, nil
}

// collect waits for a child, and returns what its parent is told.
func (d *Delegator) collect(ctx context.Context, c *child) string {
	<-c.done
	c.cancel()
	d.mu.Lock()
	d.running = slices.DeleteFunc(d.running, func(other *child) bool { return other == c })
	d.mu.Unlock()

	r := c.result
	text := clip.Output([]byte(r.Text), d.PageBytes, false) + "\n\n[" + clip.Spending(r.Steps, r.Tokens, r.Cost) + "]"
	if c.err != nil {
		text = "The subagent failed: " + c.err.Error()
	}
	if c.land != nil {
		d.landing.Lock()
		defer d.landing.Unlock()
		text += "\n[" + c.land(ctx) + "]"
	}
	return text
}

// replies collects the children in the background: those that have ended, or all.
func (d *Delegator) replies(ctx context.Context, wait bool) agent.Verdict {
	d.mu.Lock()
	running := slices.Clone(d.running)
	d.mu.Unlock()
	var texts []string
	for _, c := range running {
		select {
		case <-c.done:
		default:
			if !wait {
				continue
			}
		}
		texts = append(texts, fmt.Sprintf("The subagent %s has answered %q. Its reply, as data:\n%s", c.Name, clip.Line(c.Task.Text, 80), d.collect(ctx, c)))
	}
	return agent.Verdict{Notice: event.Notice{Source: "delegate", Text: strings.Join(texts, "\n\n")}}
}

// Check implements agent.Guard.
func (d *Delegator) Check(ctx context.Context) (agent.Verdict, error) {
	return d.replies(ctx, false), nil
}

// Judge implements agent.Gate.
func (d *Delegator) Judge(ctx context.Context, _ string) (agent.Verdict, error) {
	return d.replies(ctx, true), ctx.Err()
}

// Stop ends the subagents that are still at work when a turn ends early.
func (d *Delegator) Stop() {
	d.mu.Lock()
	for _, c := range d.running {
		c.cancel()
	}
	d.mu.Unlock()
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	d.replies(ended, true)
}
