package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/clip"
	"tenon/internal/govern"
	"tenon/internal/govern/fault"
	"tenon/internal/workspace"
)

// A gov is one run of a command of tenon gov. The commands share it, and with it their common flags.
type gov struct {
	report
	options app.Options
	wanted  govern.Options
	feature string
	key     string

	// These are set when a command runs.
	*app.Governor
	args []string
}

// newGov builds its many commands only when they are needed, as each start of tenon would pay for them.
func newGov(sys System, needed bool) *cobra.Command {
	cmd := group("gov", "Keep plans, evidence and approvals in the repository, whichever agent does the work")
	if !needed {
		return cmd
	}
	g := &gov{report: report{System: sys}, options: app.Options{Env: sys.Env}}
	cmd.Long = cmd.Short + ".\nStart with tenon gov audit, and then run what tenon gov next prints."
	flags := cmd.PersistentFlags()
	flags.StringVar(&g.options.Dir, "target", "", "work on the repository at `DIR`")
	flags.BoolVar(&g.json, "json", false, "print JSON")
	flags.StringVar(&g.wanted.Base, "base", "", "take the signers and routes from this `REVISION`, as CI must")
	cmd.AddCommand(g.audit(), g.create("init", "Create the files that governed work needs, where they are missing"),
		g.create("wiki", "Create the pages of docs/wiki that are missing"), g.doctor(),
		g.next(), g.features(), g.plan(), g.gate(), g.verify(), g.approve(), g.completeCheck(), g.accept(), g.review(), g.sessions(),
		g.score(), g.workflow(), g.standards(), g.attest(), g.handoff(), g.hooks(), g.ledger(), g.loop(), g.explain())
	return cmd
}

// reads returns a command that writes nothing. A fault ends it with 1.
func (g *gov) reads(use, short string, run func(context.Context) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, args []string) error {
		if err := refuseEmpty(cmd, "target", "base", "feature", "session", "key", "output", "output-dir"); err != nil {
			return err
		}
		if info, err := os.Stat(g.options.Dir); g.options.Dir != "" && (err != nil || !info.IsDir()) {
			return fmt.Errorf("--target %q is not a folder", g.options.Dir)
		}
		site, err := app.Locate(cmd.Context(), g.options)
		if err != nil {
			return err
		}
		defer site.Close()
		g.Governor, g.args = site.Govern(cmd.Context(), g.wanted, g.configure), args
		err = run(cmd.Context())
		if why, ok := errors.AsType[*fault.Fault](err); ok {
			if !g.json {
				g.Stdout = g.Stderr
			}
			return g.judged([]*fault.Fault{why}, map[string]any{})
		}
		return err
	}}
}

// writes is reads with --dry-run.
func (g *gov) writes(use, short string, run func(context.Context) error) *cobra.Command {
	cmd := g.reads(use, short, run)
	cmd.Flags().BoolVar(&g.wanted.DryRun, "dry-run", false, "say what would be written, and write nothing")
	return cmd
}

// done prints a result with the files that were written.
func (g *gov) done(value map[string]any, lines ...string) error {
	return g.print(value, append(g.written(value), lines...)...)
}

// written adds the files that were written to a result, and spells them.
func (g *gov) written(value map[string]any) (lines []string) {
	verb := "wrote "
	if value["wrote"], value["dryRun"] = g.Wrote, g.DryRun; g.DryRun {
		verb = "would write "
	}
	for _, name := range g.Wrote {
		lines = append(lines, verb+name)
	}
	return lines
}

// judged prints faults after some lines, and ends the command with 1 if one blocks.
func (g *gov) judged(faults []*fault.Fault, value map[string]any, lines ...string) error {
	well := fault.Blocking(faults) == nil
	value["ok"], value["faults"] = well, fault.Distinct(faults)
	return g.verdict(well, value, append(lines, faultLines(faults)...)...)
}

func faultLines(faults []*fault.Fault) (lines []string) {
	for _, f := range faults {
		lines = append(lines, f.Error())
	}
	return lines
}

// unlessFaults returns a line only if there is no fault.
func unlessFaults(faults []*fault.Fault, line string) []string {
	if len(faults) > 0 {
		return nil
	}
	return []string{line}
}

// place names a file of the user's choice as a project takes it. With --target, a relative one starts there.
func (g *gov) place(name string) string {
	if !filepath.IsAbs(name) {
		start, _ := filepath.Abs(g.options.Dir) // the site was found from it
		name = filepath.Join(start, name)
	}
	if dir, err := workspace.Resolve("", filepath.Dir(name)); err == nil {
		name = filepath.Join(dir, filepath.Base(name))
	}
	if workspace.Within(g.Workspace.Root, name) {
		return workspace.Display(g.Workspace.Root, name)
	}
	return name
}

// placeOr is place for a flag with a default, which is from the root.
func (g *gov) placeOr(name, usual string) string {
	if name == "" {
		return usual
	}
	return g.place(name)
}

func (g *gov) signing(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&g.key, "key", "", "sign with the SSH key in `FILE`; a public one leaves it to ssh-agent")
	return cmd
}

func (g *gov) person(ctx context.Context, name string) govern.Person {
	return govern.Person{Name: name, Key: func() string { return g.SigningKey(g.key) }, Agrees: func(question string) bool {
		if !isTerminal(g.Stdin) { // a script or an agent may run below a terminal that nobody watches
			return false
		}
		t := findTerminal(g.System, true)
		if t == nil {
			return false
		}
		defer t.close()
		fmt.Fprint(t.out, clip.Printable(question), " [y/N] ")
		line, _ := unlessDone(ctx, func() (string, error) { return bufio.NewReader(t.in).ReadString('\n') })
		return isYes(line)
	}}
}

func withCommands(cmd *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(commands...)
	return cmd
}
