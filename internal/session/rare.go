package session

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"tenon/event"
	"tenon/tool"
)

// A Rare tool is left out of the request, but for its name and a hint. The model reaches it
// through the tool use, so that wanting it does not change the request's prefix.
type Rare struct {
	tool.Tool
	// Hint says in a few words what it is for. Without one, it is not listed.
	Hint string
}

type useArgs struct {
	Tool string         `json:"tool"`
	Args map[string]any `json:"args,omitempty" jsonschema:"leave out to have the tool described"`
}

// useTool returns the tool that describes the rare ones. A call with args never reaches it.
func useTool(rare []Rare) tool.Tool {
	var hints []string
	for _, r := range rare {
		if r.Hint != "" {
			hints = append(hints, r.Spec().Name+" ("+r.Hint+")")
		}
	}
	listing := strings.Join(hints, ", ")
	return tool.New("use", "Call one more tool: "+listing+".", func(a useArgs) (tool.Action, error) {
		for _, r := range rare {
			if spec := r.Spec(); strings.EqualFold(spec.Name, a.Tool) {
				text := fmt.Sprintf("%s\nCall use with these args: %s", spec.Description, spec.Schema)
				return tool.Action{Title: spec.Name, Run: func(context.Context) (event.Output, error) { return event.Output{Text: text}, nil }}, nil
			}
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
