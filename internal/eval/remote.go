package eval

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"tenon/internal/clip"
	"tenon/internal/eval/cases"
)

// A Courier has a request answered on another machine.
type Courier func(ctx context.Context, request []byte) ([]byte, error)

type request struct {
	Version int
	Order
	Variant Variant
}

type answer struct {
	Trial
	// Changes is the patch. The session stays with the worker.
	Changes string
}

// Try runs a trial of a variant on a worker.
func (send Courier) Try(ctx context.Context, a Agent, o Order) Trial {
	variant, _ := a.Setup.(Variant)
	var got answer
	data, err := json.Marshal(request{Version, o, variant})
	if err == nil {
		data, err = send(ctx, data)
	}
	if err == nil {
		err = json.Unmarshal(data, &got)
	}
	if err != nil {
		return Trial{Outcome: Broken, Reason: clip.Line(err.Error(), 300)}
	}
	got.Patch = got.Changes
	return got.Trial
}

// Answer is the worker's side of a Courier.
func (l *Lab) Answer(ctx context.Context, data []byte, run Sessions) ([]byte, error) {
	var r request
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, err
	}
	t := Trial{Outcome: Broken, Reason: r.refusal()}
	if t.Reason == "" {
		t = l.Try(ctx, r.Variant.Agent(run), r.Order)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return json.Marshal(answer{t, t.Patch})
}

// refusal keeps whoever sends a trial from redirecting the worker's key or loosening its limits.
func (r request) refusal() string {
	for key := range r.Variant.Settings {
		if !slices.Contains([]string{"model", "effort", "context_window", "off", "review", "no_memory"}, key) {
			return "a worker does not take the setting " + key + "; give it to tenon fleet worker"
		}
	}
	switch c := r.Case; {
	case r.Version != Version:
		return fmt.Sprintf("the worker reads version %d, not %d; upgrade", Version, r.Version)
	case len(r.Variant.Plugins) > 0 || r.Variant.Yes:
		return "a worker takes neither plugins nor --yes"
	case c.Repo != "" || len(c.Allow) > 0 && !isBuiltin(c):
		return "a worker takes no case that names a repository or allows calls"
	}
	return Lacks(r.Case)
}

func isBuiltin(c cases.Case) bool {
	all, _ := cases.Builtin() // one that cannot be read matches nothing
	return slices.ContainsFunc(all, func(other cases.Case) bool { return cases.Digest(other) == cases.Digest(c) })
}
