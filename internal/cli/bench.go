package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tenon/internal/clip"
	"tenon/internal/eval"
	"tenon/internal/eval/bench"
	"tenon/internal/eval/cases"
	"tenon/internal/eval/peer"
	"tenon/internal/suggest"
)

type benchOptions struct {
	trialOptions
	agents              []string
	profiles, peers     string
	init, check, dryRun bool
}

// An entrant's program is "" for Tenon.
type entrant struct {
	peer.Profile
	program string
}

func newBench(sys System) *cobra.Command {
	var o benchOptions
	cmd := &cobra.Command{
		Use: "bench", Short: "Compare coding agents on the same cases, model and checks", Args: cobra.NoArgs,
		Example: "  tenon bench --check\n  tenon bench --agents tenon,pi,codex --cases holdout --timeout 5m",
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&o.agents, "agents", nil, "the `NAMES` of the agents; by default all that are installed")
	flags.StringVar(&o.profiles, "profiles", "", "take the agents from `FILE` in place of the presets")
	flags.StringVar(&o.peers, "peers", "", "look for their programs below `DIR` first")
	flags.BoolVar(&o.init, "init", false, "write the presets to the profiles' file, by default agents.json")
	flags.BoolVar(&o.check, "check", false, "only see whether each agent starts and reaches the model")
	flags.BoolVar(&o.dryRun, "dry-run", false, "only print what would be run")
	o.register(sys, cmd, o.run)
	hide(flags.Lookup("effort"))
	cmd.MarkFlagsMutuallyExclusive("init", "check", "dry-run", "gate")
	return cmd
}

func (o *benchOptions) run(t *trials) error {
	if file := cmp.Or(o.profiles, "agents.json"); o.init {
		if err := bench.Init(file); err != nil {
			return err
		}
		return t.print(file, "Wrote "+file+". Use it with --profiles "+file)
	}
	if t.Flags["effort"] != "" {
		return errors.New("--effort cannot reach every agent; set it in their profiles and in Tenon's settings")
	}
	entrants, err := o.find(t)
	if err = cmp.Or(err, t.choose([]string{"code"})); err != nil {
		return err
	} else if err := t.open(!o.check && !o.dryRun); err != nil {
		return err
	}
	b, err := o.bench(t)
	if err != nil {
		return err
	}
	for _, e := range entrants {
		agent := b.Tenon(t.lab.Harness, t.lab.Session)
		if e.program != "" {
			agent = b.Peer(e.Profile, e.program)
		}
		t.run.Agents = append(t.run.Agents, agent)
	}
	lacks := func(c cases.Case) string {
		if len(c.Tools) > 0 {
			return "only tenon eval connects an MCP server"
		}
		return eval.Lacks(c)
	}
	switch t.run.Model = b.Model; {
	case o.check:
		return checkAgents(t)
	case o.dryRun:
		return preview(t, b, entrants, lacks)
	}
	return t.do(lacks)
}

func (o *benchOptions) find(t *trials) (entrants []entrant, err error) {
	profiles, err := bench.Profiles(o.profiles)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, p := range profiles {
		names = append(names, p.Name)
	}
	wanted := o.agents
	if len(wanted) == 0 {
		wanted = names
	}
	for n, name := range wanted {
		i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, strings.TrimSpace(name)) })
		if i < 0 {
			return nil, fmt.Errorf("there is no agent %q; did you mean %s?", name, suggest.Nearest(name, names))
		} else if slices.ContainsFunc(entrants, func(e entrant) bool { return e.Name == names[i] }) {
			return nil, fmt.Errorf("%s is named twice", wanted[n])
		}
		e, missing := entrant{Profile: profiles[i]}, error(nil)
		if e.Name != bench.Self {
			e.program, missing = bench.Find(e.Profile, t.Resolve(o.peers))
		}
		if missing == nil {
			entrants = append(entrants, e)
		} else if t.warn("%v", missing); len(o.agents) > 0 {
			return nil, exit(exitUsage)
		}
	}
	return entrants, nil
}

func (o *benchOptions) bench(t *trials) (*bench.Bench, error) {
	c, err := t.connect(eval.Variant{})
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(c.BaseURL)
	price, _ := c.Price()
	return &bench.Bench{
		Lab: &t.lab.Lab, Peers: t.Resolve(o.peers),
		Upstream: bench.Upstream{URL: address, Key: c.Key(), API: c.API, Model: c.ModelID, Window: c.Window, Price: price},
	}, err
}

// checkAgents costs each agent one short exchange.
func checkAgents(t *trials) error {
	faults := map[string]string{}
	var lines []string
	well := true
	for _, a := range t.run.Agents {
		trial := t.lab.Try(t.ctx, a, eval.Order{Case: cases.Case{Task: "Reply with the word OK, and do nothing else."}, Limit: t.run.Limit, MaxCost: t.run.MaxCost})
		if faults[a.Name] = trial.Reason; trial.Reason == "" && trial.Tokens == trial.Estimated {
			faults[a.Name] = "no reply with a count of tokens came in time"
		}
		well = well && faults[a.Name] == ""
		lines = append(lines, a.Name+": "+cmp.Or(faults[a.Name], fmt.Sprintf("ready; %d tokens in %.1fs", trial.Tokens, trial.Seconds)))
	}
	return t.verdict(well, faults, lines...)
}

func preview(t *trials, b *bench.Bench, entrants []entrant, lacks func(cases.Case) string) error {
	skipped, err := t.sift(lacks)
	if err != nil {
		return err
	}
	first, count := t.run.Cases[0], len(t.run.Cases)*len(entrants)*t.run.Trials
	commands := map[string]string{}
	lines := []string{fmt.Sprintf("%s of %s, of up to %s each; %d skipped. For %s:", clip.Count(count, "trial"), b.Model, t.run.Limit, len(skipped), first.Name)}
	for _, e := range entrants {
		if commands[e.Name] = "in this process, with --yes and --verify"; e.program != "" {
			commands[e.Name] = b.Preview(e.Profile, e.program, first.Task, first.Verify)
		}
		lines = append(lines, e.Name+": "+commands[e.Name])
	}
	return t.print(map[string]any{"trials": count, "model": b.Model, "skipped": skipped, "commands": commands}, lines...)
}
