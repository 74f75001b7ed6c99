package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/clip"
	"tenon/internal/fleet"
	"tenon/internal/provider"
)

func newFleetValidate(sys System) *cobra.Command {
	var target string
	var strict bool
	cmd := &cobra.Command{Use: "validate", Short: "Check a project's .kaizen/schedule.yml", Args: cobra.NoArgs, Example: "  tenon fleet validate --target . --strict"}
	fleetCommand(sys, cmd, false, func(f *fleetRun, _ *fleetFlags, _ []string) error {
		target = fleet.Project(cmp.Or(target, f.Workspace.Dir))
		s, faults := fleet.Validate(target, f.config.Profiles, strict)
		var lines []string
		for _, fault := range faults {
			lines = append(lines, fault.Error())
		}
		if len(faults) == 0 {
			lines = []string{fmt.Sprintf("%s is valid, with %s.", fleet.ScheduleFile(target), clip.Count(len(s.Agents), "agent"))}
		}
		return f.verdict(len(faults) == 0, map[string]any{"valid": len(faults) == 0, "faults": append([]fleet.Fault{}, faults...)}, lines...)
	})
	cmd.Flags().StringVar(&target, "target", "", "the project's `DIR`")
	cmd.Flags().BoolVar(&strict, "strict", false, "also require each agent's profile and budget")
	return cmd
}

func newFleetProfiles(sys System) *cobra.Command {
	cmd := &cobra.Command{Use: "profiles", Short: "List what jobs may be allowed to do", Args: cobra.NoArgs, Example: "  tenon fleet profiles --json"}
	fleetCommand(sys, cmd, false, func(f *fleetRun, _ *fleetFlags, _ []string) error {
		var lines []string
		for _, p := range f.config.Profiles {
			lines = append(lines, p.Name+": "+p.Description, fmt.Sprintf("  mode %s, network %v, tools %s", p.Mode, p.Network, strings.Join(p.Tools, " ")))
			for i, rules := range [][]string{p.Allow, p.Deny} {
				if len(rules) > 0 {
					lines = append(lines, []string{"  allow ", "  deny "}[i]+strings.Join(rules, ", "))
				}
			}
		}
		return f.print(f.config.Profiles, lines...)
	})
	return cmd
}

func newFleetRun(sys System) *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use: "run --task-file FILE", Short: "Do one job, and commit it on a branch of its own", Args: cobra.NoArgs, Example: "  tenon fleet run --task-file task.json --no-hub",
		Long: "Do one job in a sandboxed worktree. FILE is JSON with title, description, target_repo and, if you like,\nid, agent and verify. The exit code is 0 if the task has its commit.",
	}
	fleetCommand(sys, cmd, true, func(f *fleetRun, flags *fleetFlags, _ []string) error {
		task, err := fleet.ReadTask(file, f.Workspace.Dir)
		if err != nil {
			return err
		}
		r, err := f.runner(flags, true)
		if err != nil {
			return err
		}
		return f.ended(r.Run(f.ctx, task))
	})
	cmd.Flags().StringVar(&file, "task-file", "", "the task's `FILE`")
	_ = cmd.MarkFlagRequired("task-file") // it has just been made
	return cmd
}

// A shownRecord adds to a record what is not stored.
type shownRecord struct {
	fleet.Record
	Outcome fleet.Outcome `json:"outcome"`
	Report  string        `json:"report,omitempty"`
	Patch   string        `json:"patch,omitempty"`
}

func (f *fleetRun) show(r fleet.Record) {
	if r.Patch != "" {
		f.warn("the work of %s is kept in %s", r.Metadata.Task, r.Patch)
	}
	_ = f.print(shownRecord{r, r.Outcome(), r.Report, r.Patch}, r.Line()) // a reader that has left must not stop the fleet
}

func (f *fleetRun) ended(r fleet.Record, err error) error {
	if err != nil && r.Session == "" {
		return err
	}
	if !f.json && r.Report != "" {
		_ = f.print(nil, r.Report)
	}
	if f.show(r); r.Metadata.Commit == "" {
		return exit(exitNotDone)
	}
	return nil
}

func newFleetSmoke(sys System) *cobra.Command {
	var dir, remote string
	var push bool
	cmd := &cobra.Command{
		Use: "smoke --work-dir DIR", Short: "Take a job's whole path with a scripted model", Args: cobra.NoArgs,
		Long:    "Edit, verify, commit, write metrics and tell the hub, with no model and no key. It uses the clone\nin DIR, or makes one of --remote, or else a scratch repository.",
		Example: "  tenon fleet smoke --work-dir /tmp/smoke --remote git@example.com:team/results.git --push",
	}
	fleetCommand(sys, cmd, true, func(f *fleetRun, flags *fleetFlags, _ []string) error {
		if push && remote == "" {
			return errors.New("--push needs --remote URL")
		} else if _, err := os.Stat(remote); err == nil {
			remote = f.Resolve(remote)
		}
		task, script := fleet.Smoke(f.Resolve(dir))
		f.Connection = provider.Own(script, "a scripted model", 0)
		r, err := f.runner(flags, true)
		if err != nil {
			return err
		} else if err := r.Prepare(f.ctx, task.Repo, remote); err != nil {
			return f.failure(err)
		} else if push {
			return f.ended(r.DeliverFrom(f.ctx, task.Repo, remote, task))
		}
		return f.ended(r.Run(f.ctx, task))
	})
	cmd.Flags().StringVar(&dir, "work-dir", "", "the `DIR` to work in")
	cmd.Flags().StringVar(&remote, "remote", "", "the git `URL` to clone, and to push to")
	cmd.Flags().BoolVar(&push, "push", false, "deliver the commit to the remote, as a worker would")
	_ = cmd.MarkFlagRequired("work-dir") // it has just been made
	return cmd
}

func newFleetStatus(sys System) *cobra.Command {
	var given []string
	var limit int
	cmd := &cobra.Command{Use: "status [DIR...]", Short: "Show how agents have done: runs, outcomes, cost and trend", Example: "  tenon fleet status ~/src/*\n  tenon fleet status --temporal localhost:7233"}
	flags := fleetCommand(sys, cmd, false, func(f *fleetRun, _ *fleetFlags, args []string) error {
		if given = append(given, args...); f.config.Temporal.Address != "" && len(given) == 0 {
			return f.clusterStatus(max(1, limit))
		}
		repos, err := f.targets(given)
		if err != nil {
			return err
		}
		all, lines := []fleet.Status{}, []string(nil)
		for _, repo := range repos {
			statuses, err := fleet.Statuses(repo, f.config.Profiles)
			if err != nil {
				f.warn("%v", err)
			}
			all, lines = append(all, statuses...), append(lines, fmt.Sprintf("%s: %s", repo, clip.Count(len(statuses), "agent")))
			for _, s := range statuses {
				lines = append(lines, strings.TrimSuffix("  "+s.Agent+", "+s.When, ", ")+": "+s.Line())
				for _, r := range s.Runs[max(0, len(s.Runs)-3):] {
					lines = append(lines, "    "+r.Timestamp.Format("2006-01-02 15:04 ")+strings.TrimPrefix(r.Line(), r.Agent+": "))
				}
			}
		}
		return f.print(all, lines...)
	})
	flags.addTemporal(cmd)
	cmd.Flags().StringArrayVar(&given, "target", nil, "a project's `DIR`; repeatable")
	cmd.Flags().IntVar(&limit, "limit", 50, "with Temporal, list the last `N` jobs")
	return cmd
}

// unitQuote spells a word for a systemd unit.
var unitQuote = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "$", "$$", "\n", `\n`).Replace

// systemdUnit runs the schedule of some repositories as the present user.
func systemdUnit(site *app.Site, repos, flags []string) string {
	program, _ := os.Executable()
	var words []string
	for _, word := range append(append([]string{program, "fleet", "schedule"}, flags...), repos...) {
		words = append(words, `"`+unitQuote(word)+`"`)
	}
	return "# Save as ~/.config/systemd/user/tenon-fleet.service, and run: systemctl --user enable --now tenon-fleet\n" +
		"[Unit]\nDescription=Tenon's scheduled agents\n\n[Service]\nExecStart=" + strings.Join(words, " ") +
		"\nEnvironment=\"PATH=" + strings.ReplaceAll(unitQuote(site.Getenv("PATH")), "$$", "$") + "\"\nEnvironmentFile=-%E/tenon/fleet.env\n" +
		"Restart=on-failure\nRestartSec=30\nKillMode=mixed\n\n[Install]\nWantedBy=default.target"
}
