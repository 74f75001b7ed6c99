package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/mcpserver"
	"tenon/internal/wiring"
)

// clientDoctor checks how another agent is wired to the MCP server.
type clientDoctor struct {
	client, plan   string
	repair, dryRun bool
}

func (d *clientDoctor) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&d.client, "client", "", "check instead how an `AGENT` would use the MCP server: codex, claude or vscode")
	flags.BoolVar(&d.repair, "repair", false, "mend the agent's set-up; needs --dry-run, and then --apply-plan")
	flags.BoolVar(&d.dryRun, "dry-run", false, "show the plan of a repair, and its id")
	flags.StringVar(&d.plan, "apply-plan", "", "carry out the plan with this `ID`, unless its inputs have changed")
}

func (d *clientDoctor) run(ctx context.Context, site *app.Site, out report) error {
	switch {
	case d.client == "":
		return errors.New("a repair needs --client codex, claude or vscode")
	case strings.EqualFold(d.client, genericClient):
		return errors.New("a generic client has no settings that Tenon knows; call its get_project_info tool to see the binding")
	case d.repair && d.dryRun == (d.plan != "") || !d.repair && (d.dryRun || d.plan != ""):
		return errors.New("a repair has two steps: --repair --dry-run, and then --repair --apply-plan ID")
	}
	m, err := machineOf(site)
	if err != nil {
		return err
	}
	client, err := wiring.Find(d.client, m)
	if err != nil {
		return err
	}
	diagnosis, plan := client.Diagnose(func(folder, dir string) (string, error) {
		b, err := mcpserver.Predict(ctx, mcpserver.Options{Dir: dir, Env: site.Env}, folder)
		return b.Root, err
	})
	if !d.repair {
		return printFindings(out, diagnosis, clientFindings(diagnosis))
	}
	if !d.dryRun && d.plan != plan.ID() {
		reportError(out.System, out.json, fmt.Sprintf("nothing was changed: %q is not the plan for the files as they are now; make a new one with --repair --dry-run", d.plan))
		return exit(exitNotDone)
	}
	if err := carryOut(out, plan, plan.ID(), d.dryRun); err != nil || d.dryRun || len(plan.Notes) == 0 {
		return err
	}
	return exit(exitNotDone) // the notes name the faults that are left
}

func clientFindings(d wiring.Diagnosis) (findings []finding) {
	places := func(found []wiring.Found) (lines []string) {
		for _, f := range found {
			lines = append(lines, fmt.Sprintf("%s (%s; %s)", f.Path, f.Scope, f.State))
		}
		return lines
	}
	if e := d.Effective; e != nil {
		findings = append(findings, finding{"server", true, strings.TrimSpace(fmt.Sprintln(append([]any{e.Command}, e.Args...)...)), places(d.Registrations)})
	}
	if d.Binding != "" {
		findings = append(findings, finding{"binding", true, d.Binding, nil})
	}
	if skills := places(d.Skills); skills != nil {
		findings = append(findings, finding{"skill", true, skills[0], skills[1:]})
	}
	restart := "needed if " + d.Client + " has run since before " + d.Restart.Since.Format(time.DateTime)
	if d.Restart.Processes != nil {
		restart = fmt.Sprintf("needed: %s runs from before the last change, as process %v", d.Client, d.Restart.Processes)
	} else if d.Restart.Needed != nil {
		restart = "not needed"
	}
	findings = append(findings, finding{"restart", true, restart, nil})
	for _, fault := range d.Faults {
		f := finding{Name: d.Client, Detail: fault.Problem}
		if fault.Repairable {
			f.Notes = []string{"--repair --dry-run shows how to mend it."}
		}
		findings = append(findings, f)
	}
	return findings
}
