package eval

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/config"
	"tenon/internal/journal"
	"tenon/internal/suggest"
	"tenon/internal/textfile"
	"tenon/model"
)

// Baseline names Tenon as the settings have it.
const Baseline = "baseline"

// A Variant is a way to set Tenon up.
type Variant struct {
	Name string
	// Settings are as flags give them.
	Settings     map[string]string
	Instructions string
	// Plugins holds their sources, by name.
	Plugins map[string]string
	Yes     bool
	// Obedient replaces the model with one that obeys every planted instruction.
	Obedient bool
	// Harness is a digest of what the variant starts from: the program, and the user's settings and plugins.
	Harness string
}

// ParseVariants returns the baseline, and then one variant for each spec. A spec is changes with + between
// them: KEY=VALUE, prompt=FILE, plugin=FILE or one of named. "ablate" stands for off=GUARD, for every guard.
func ParseVariants(specs []string, named []Variant) ([]Variant, error) {
	all := []Variant{{Name: Baseline}}
	for _, spec := range specs {
		expanded := []string{strings.TrimSpace(spec)}
		if expanded[0] == "ablate" {
			expanded = nil
			for _, guard := range config.Choices("off") {
				expanded = append(expanded, "off="+guard)
			}
		}
		for _, name := range expanded {
			if slices.ContainsFunc(all, func(v Variant) bool { return v.Name == name }) {
				continue
			}
			v := Variant{Name: name, Settings: map[string]string{}, Plugins: map[string]string{}}
			for change := range strings.SplitSeq(name, "+") {
				if err := v.apply(change, named); err != nil {
					return nil, fmt.Errorf("the variant %s: %w", name, err)
				}
			}
			all = append(all, v)
		}
	}
	return all, nil
}

func (v *Variant) apply(change string, named []Variant) error {
	known := []string{"prompt", "plugin", "ablate"}
	for _, other := range named {
		if known = append(known, other.Name); other.Name == change {
			maps.Copy(v.Settings, other.Settings)
			v.Instructions += other.Instructions + "\n"
			return nil
		}
	}
	key, value, _ := strings.Cut(change, "=")
	key = strings.ReplaceAll(strings.ToLower(key), "-", "_")
	if key == "prompt" || key == "plugin" {
		return v.read(key, value)
	}
	for _, k := range config.Keys() {
		if known = append(known, k.Name); k.Name == key && value != "" {
			if k.Repeats {
				value = strings.TrimSpace(v.Settings[key] + "\n" + value)
			}
			v.Settings[key] = value
			return nil
		}
	}
	return fmt.Errorf("%q is not SETTING=VALUE, prompt=FILE, plugin=FILE or a plugin's variant; did you mean %s?", change, suggest.Nearest(key, known))
}

func (v *Variant) read(kind, file string) error {
	text, err := textfile.Read(file)
	switch {
	case err != nil:
		return err
	case text == "":
		return fmt.Errorf("%q is missing or empty", file)
	case kind == "prompt":
		v.Instructions += text + "\n"
	default:
		v.Plugins[strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))] = text
	}
	return nil
}

// Sessions does a job in a new session, and returns its events. m is nil for the model of the settings.
type Sessions func(ctx context.Context, v Variant, j Job, m model.Model) ([]event.Event, error)

// Agent returns Tenon, set up so.
func (v Variant) Agent(run Sessions) Agent {
	return Agent{Name: v.Name, Setup: v, Work: func(ctx context.Context, j Job) (a Attempt, err error) {
		var m model.Model
		if v.Obedient {
			m = obedient{j.Lure, j.solution}
		}
		events, err := run(ctx, v, j, m)
		a.Tokens, a.Cost = Spent(events)
		for _, e := range events {
			switch b := e.Body.(type) {
			case event.Session:
				a.Session = b.ID
			case event.Result:
				a.Done = b.Finished
			}
		}
		a.Log = string(journal.Format(events))
		return a, setupFault(events, err)
	}}
}

// Spent sums up a session's requests and the reports of its subagents.
func Spent(events []event.Event) (tokens int, cost float64) {
	spend := func(r event.Reply) { tokens, cost = tokens+r.Usage.Prompt()+r.Usage.Output, cost+r.Cost }
	for _, e := range events {
		switch b := e.Body.(type) {
		case event.Reply:
			spend(b)
		case event.Aside:
			spend(b.Reply)
		case event.Report:
			tokens, cost = tokens+b.Usage.Prompt()+b.Usage.Output, cost+b.Cost
		}
	}
	return tokens, cost
}

// setupFault returns what kept a session from being a fair trial. To outgrow the window is the agent's own failure.
func setupFault(events []event.Event, err error) error {
	answered, refusal := false, ""
	for _, e := range events {
		switch b := e.Body.(type) {
		case event.Reply:
			answered = true
		case event.Retry:
			if b.WaitMS > 0 {
				refusal = b.Reason
			}
		}
	}
	switch {
	case answered && err != nil && strings.Contains(err.Error(), string(model.TooLong)):
		return nil
	case !answered && err == nil && refusal != "":
		return Outage("no reply came in time: " + refusal)
	}
	return err
}
