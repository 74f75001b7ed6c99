package session

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"tenon/agent"
	"tenon/event"
	"tenon/model"
	"tenon/tool"
)

// A Rare tool is left out of the request, but for its name and a hint. The model reaches it
// through the tool use, so that wanting it does not change the request's prefix.
type Rare struct {
	tool.Tool
	// Hint says in a few words what it is for. Without one, it is not listed.
	Hint string
}

// A Shelf has tools that are not all known when the session starts. What it puts in the
// request never changes.
type Shelf interface {
	// Specs are the tools that are offered in full, and Hints what use says of the rest.
	Specs() []model.ToolSpec
	Hints() []string
	// Prepare is that of the tool with a name. It returns the tool's proper name, or "" if there is none.
	Prepare(name, args string) (string, tool.Action, error)
	// Describe returns an action that tells of a tool or of a group of them.
	Describe(name string) (tool.Action, bool)
}

type emptyShelf struct{}

func (emptyShelf) Specs() []model.ToolSpec                          { return nil }
func (emptyShelf) Hints() []string                                  { return nil }
func (emptyShelf) Prepare(_, _ string) (string, tool.Action, error) { return "", tool.Action{}, nil }
func (emptyShelf) Describe(string) (tool.Action, bool)              { return tool.Action{}, false }

func (b *Toolbox) shelf() Shelf {
	if b.Shelf == nil {
		return emptyShelf{}
	}
	return b.Shelf
}

// later returns the step that plans a call once its tool is known.
func (b *Toolbox) later(name string, call model.Part, pending tool.Pending) agent.Step {
	return agent.Step{Name: name, Title: pending.Title, Run: func(ctx context.Context) event.Output {
		if err := pending.Wait(ctx); err != nil {
			return failed(event.Output{Halted: ctx.Err() != nil, Fetched: ctx.Err() == nil}, err)
		}
		return b.Plan(call).Run(ctx)
	}}
}

type useArgs struct {
	Tool string         `json:"tool"`
	Args map[string]any `json:"args,omitempty" jsonschema:"leave out to have the tool described"`
}

// useTool returns the tool that describes the rare ones. A call with args never reaches it.
func useTool(rare []Rare, shelf Shelf) tool.Tool {
	var hints []string
	for _, r := range rare {
		if r.Hint != "" {
			hints = append(hints, r.Spec().Name+" ("+r.Hint+")")
		}
	}
	listing := strings.Join(append(hints, shelf.Hints()...), ", ")
	return tool.New("use", "Call one more tool: "+listing+".", func(a useArgs) (tool.Action, error) {
		for _, r := range rare {
			if spec := r.Spec(); strings.EqualFold(spec.Name, a.Tool) {
				text := fmt.Sprintf("%s\nCall use with these args: %s", spec.Description, spec.Schema)
				return tool.Action{Title: spec.Name, Run: func(context.Context) (event.Output, error) { return event.Output{Text: text}, nil }}, nil
			}
		}
		if action, ok := shelf.Describe(a.Tool); ok {
			return action, nil
		}
		return tool.Action{}, fmt.Errorf("there is no tool %q; use has %s", a.Tool, listing)
	})
}

// unwrap returns the call that a call of use stands for. It also takes the arguments as a
// string of JSON, or beside the tool's name.
func unwrap(name, args string) (string, string) {
	var fields map[string]json.RawMessage
	var inner, quoted string
	if !strings.EqualFold(name, "use") || json.Unmarshal([]byte(args), &fields) != nil || json.Unmarshal(fields["tool"], &inner) != nil {
		return name, args
	}
	given := fields["args"]
	delete(fields, "tool")
	delete(fields, "args")
	if json.Unmarshal(given, &quoted) == nil {
		given = json.RawMessage(quoted)
	}
	if len(given) == 0 && len(fields) > 0 {
		given, _ = json.Marshal(fields) // they have just been decoded
	}
	if len(given) == 0 {
		return name, args
	}
	return inner, string(given)
}
