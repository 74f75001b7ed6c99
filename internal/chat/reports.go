package chat

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenon/agent"
	"tenon/internal/app"
	"tenon/internal/checkpoint"
	"tenon/internal/clip"
	"tenon/internal/config"
	"tenon/internal/proof"
	"tenon/internal/transcript"
	"tenon/internal/workspace"
)

// The reports in this file are folds over the journal, and wake no worker.

func (c *Chat) transcript() *transcript.Transcript {
	t := &transcript.Transcript{}
	for _, e := range c.recorded() {
		t.Apply(e)
	}
	return t
}

func (c *Chat) status(context.Context, string) (Outcome, error) {
	site, err := c.configured(nil)
	if err != nil {
		return Outcome{}, err
	}
	t, s, state := c.transcript(), c.Status(), "no worker"
	if c.find() != nil {
		state = "live"
	}
	model := cmp.Or(s.Model, "chosen at the first message")
	if t.Setup.Model == s.Model && s.Model != "" {
		model += fmt.Sprintf(" on %s, window %s", t.Setup.Host, transcript.Tokens(t.Setup.Window))
	}
	return table(
		fmt.Sprintf("session\t%s (%s)", cmp.Or(c.ID(), "starts with the first message"), state), "folder\t"+s.Dir, "model\t"+model,
		"effort\t"+cmp.Or(site.Settings.Effort, "default"), "mode\t"+s.Mode, "sandbox\t"+cmp.Or(t.Setup.Sandbox, site.Settings.Sandbox, "on"),
		"verify\t"+describeVerify(site), "check\t"+cmp.Or(site.Settings.Check, "off"), "budget\t"+describeBudget(site.Settings),
	), nil
}

func describeVerify(site *app.Site) string {
	if site.Settings.NoVerify {
		return "off"
	} else if site.Settings.Verify != "" {
		return site.Settings.Verify
	}
	detected := proof.Detect(site.Workspace)
	given, _ := site.Consent.Read() // configuring has read it
	switch adopted, asked := given.Adopted[detected]; {
	case detected == "":
		return "none, as no test command was found"
	case !asked:
		return detected + " (detected; you will be asked)"
	case !adopted:
		return "off, as you turned down " + detected
	}
	return detected + " (detected)"
}

func describeBudget(s config.Settings) string {
	var limits []string
	if s.MaxTokens == nil {
		limits = append(limits, "300k tokens (unlimited on loopback)")
	} else if *s.MaxTokens > 0 {
		limits = append(limits, transcript.Tokens(int(*s.MaxTokens))+" tokens")
	}
	if s.MaxSteps > 0 {
		limits = append(limits, clip.Count(int(s.MaxSteps), "step"))
	}
	if s.MaxCost > 0 {
		limits = append(limits, fmt.Sprintf("$%g", s.MaxCost))
	}
	if limits == nil {
		return "no limit"
	}
	return strings.Join(limits, ", ") + " a turn"
}

func (c *Chat) tokens(context.Context, string) (Outcome, error) {
	t := c.transcript()
	if t.Setup.Window == 0 {
		return say("Nothing has been sent yet."), nil
	}
	contents, total := agent.Contents(c.recorded()), 0
	contents["prompt and tools"] = t.Setup.Fixed
	var rows []string
	for _, what := range slices.SortedFunc(maps.Keys(contents), func(a, b string) int { return cmp.Or(contents[b]-contents[a], strings.Compare(a, b)) }) {
		rows, total = append(rows, "  "+what+"\t"+transcript.Tokens(contents[what])), total+contents[what]
	}
	u := t.Usage
	text := fmt.Sprintf("Context: about %s of %s tokens\n%s\nSession: %s tokens in, %d%% from the cache; %s out", transcript.Tokens(total), transcript.Tokens(t.Setup.Window),
		table(rows...).Text, transcript.Tokens(u.Prompt()), 100*u.CacheRead/max(1, u.Prompt()), transcript.Tokens(u.Output))
	if t.Cost > 0 {
		text += "; " + transcript.Dollars(t.Cost)
	}
	return Outcome{Text: text}, nil
}

func (c *Chat) loop(context.Context, string) (Outcome, error) {
	var timeline transcript.Timeline
	for _, e := range c.recorded() {
		timeline.Apply(e)
	}
	var rows []string
	for _, turn := range timeline.Turns[max(0, len(timeline.Turns)-1):] {
		for _, s := range turn.Spans {
			if took := transcript.Duration(s.Took); s.Step > 0 {
				rows = append(rows, fmt.Sprintf("%d\t%s\tmodel: %s", s.Step, took, s.Spent()))
			} else {
				rows = append(rows, "\t"+took+"\t"+strings.ReplaceAll(s.Label, "\t", " ")+map[bool]string{true: " (failed)"}[s.Failed])
			}
		}
	}
	if rows == nil {
		return say("The model has taken no step in this turn."), nil
	}
	return table(rows...), nil
}

func (c *Chat) diff(context.Context, string) (Outcome, error) {
	var patch strings.Builder
	for _, change := range checkpoint.Fold(c.recorded()).Changes() {
		patch.WriteString(c.site.Checkpoints().Diff(workspace.Display(c.site.Workspace.Root, change.Path), change))
	}
	if patch.Len() == 0 {
		return say("No changes."), nil
	}
	return Outcome{Text: strings.TrimSuffix(patch.String(), "\n"), Diff: true}, nil
}
