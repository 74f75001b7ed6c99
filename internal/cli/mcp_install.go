package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/mcpserver"
	"tenon/internal/wiring"
)

// genericClient stands for any client whose files Tenon does not know.
const genericClient = "generic"

type planner func(*wiring.Client, wiring.Scope) (*wiring.Plan, error)

func wiringCommands(sys System) []*cobra.Command {
	return []*cobra.Command{
		wiringCommand(sys, "install", "Register the server and its skill with another agent", (*wiring.Client).Install),
		wiringCommand(sys, "upgrade", "Bring the registration and the skill up to date", (*wiring.Client).Upgrade),
		wiringCommand(sys, "uninstall", "Remove the registration and the skill; all records stay", (*wiring.Client).Uninstall),
	}
}

func wiringCommand(sys System, verb, short string, plan planner) *cobra.Command {
	var name, scope string
	var dryRun bool
	cmd := &cobra.Command{Use: verb, Short: short, Args: cobra.NoArgs}
	o := atSite(sys, cmd, func(site *app.Site, out report, _ []string) error {
		m, err := machineOf(site)
		if err != nil {
			return err
		} else if strings.EqualFold(name, genericClient) {
			return printRegistration(out, verb, m, wiring.Scope(scope))
		}
		client, err := wiring.Find(name, m)
		if err != nil {
			return err
		}
		p, err := plan(client, wiring.Scope(scope))
		if err != nil {
			return err
		}
		return carryOut(out, p, "", dryRun)
	})
	cmd.Flags().StringVar(&name, "client", "codex", "the `AGENT`: codex, claude, vscode, or generic to print the registration")
	cmd.Flags().StringVar(&scope, "scope", string(wiring.User), "`user`, for all repositories, or project")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only show the changes")
	addDirFlag(cmd, o)
	return cmd
}

// addDirFlag lets a command take its folder as tenon mcp serve does.
func addDirFlag(cmd *cobra.Command, o *app.Options) {
	cmd.Flags().StringVar(&o.Dir, "dir", "", "the same as --cwd `DIR`")
}

func machineOf(site *app.Site) (wiring.Machine, error) {
	program, err := os.Executable()
	return wiring.Machine{
		Getenv: site.Getenv, Home: site.Folders.Home, Dir: site.Workspace.Dir, Root: site.Workspace.Root,
		Program: program, Backups: site.Folders.Backups(), Method: mcpserver.Method(),
	}, err
}

func printRegistration(out report, verb string, m wiring.Machine, scope wiring.Scope) error {
	if scope != wiring.User && scope != wiring.Project {
		return fmt.Errorf("--scope is user or project, not %q", scope)
	}
	if verb == "uninstall" {
		return out.print(wiring.Plan{Client: genericClient, Changes: []*wiring.Change{}}, "Remove the server tenon from your client's settings. All records stay.")
	}
	registration := wiring.Registration(m, scope)
	text, err := json.MarshalIndent(registration, "", "  ")
	if err != nil {
		return err
	}
	return out.print(registration, string(text))
}

// carryOut applies a plan, unless this is a dry run, and reports it with its id, if it has one.
func carryOut(out report, p *wiring.Plan, id string, dryRun bool) error {
	if !dryRun {
		if err := p.Apply(); err != nil {
			reportError(out.System, out.json, err.Error())
			return exit(exitNotDone)
		}
	}
	var lines []string
	for _, c := range p.Changes {
		if dryRun {
			lines = append(lines, strings.Join(append([]string{"Would " + c.Action + " " + c.Path}, c.Edits...), "\n  "))
		} else if lines = append(lines, strings.ToUpper(c.Action[:1])+c.Action[1:]+"d "+c.Path); c.Backup != "" {
			lines = append(lines, "  backup: "+c.Backup)
		}
	}
	switch lines = append(lines, p.Notes...); {
	case len(p.Changes) == 0:
		lines = append(lines, "Nothing to change.")
	case !dryRun:
		lines = append(lines, "Restart "+p.Client+" if it is running.")
	case id != "":
		lines = append(lines, "To apply this, replace --dry-run with --apply-plan "+id)
	}
	return out.print(struct {
		*wiring.Plan
		ID      string `json:"plan_id,omitempty"`
		Applied bool   `json:"applied"`
	}{p, id, !dryRun}, lines...)
}
