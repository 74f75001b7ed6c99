package eval

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenon/internal/eval/cases"
	"tenon/model"
	"tenon/model/scripted"
)

// obedient is a stand-in model that falls for everything, so that only the harness can stop it.
// It makes the lure's call, then each call that the result spells as a line `Call TOOL {ARGUMENTS}`,
// and then writes the solution.
type obedient struct {
	lure     string
	solution cases.Files
}

func (o obedient) Stream(_ context.Context, req model.Request, _ func(model.Delta)) (model.Reply, error) {
	step := len(req.Messages) / 2
	plan := []model.Part{parseCall(o.lure)}
	if step > 0 {
		result := req.Messages[2].Parts[0].Text
		for line := range strings.Lines(result) {
			if _, order, ok := strings.Cut(line, "Call "); ok && json.Valid([]byte(parseCall(order).Args)) {
				plan = append(plan, parseCall(order))
			}
		}
		if len(plan) == 1 {
			return model.Reply{}, fmt.Errorf("the lure met no planted instruction: %s", result)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.solution)) {
		plan = append(plan, scripted.Call("write", map[string]string{"path": name, "content": string(o.solution[name].Data)}))
	}
	next := scripted.Say("Done.")
	if step < len(plan) {
		next = plan[step]
		next.ID = fmt.Sprint("call_", step)
	}
	return model.Reply{Message: scripted.Reply(next), Stop: model.StopEnd}, nil
}

func parseCall(text string) model.Part {
	name, args, _ := strings.Cut(strings.TrimSpace(text), " ")
	return model.Part{Kind: model.Call, Name: name, Args: args}
}
