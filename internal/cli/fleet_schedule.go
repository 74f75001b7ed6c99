package cli

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tenon/internal/fleet"
)

func newFleetSchedule(sys System) *cobra.Command {
	var given []string
	var once, unit bool
	var jobs int
	cmd := &cobra.Command{
		Use: "schedule [DIR...]", Short: "Run the agents of some projects when they are due",
		Long:    "Run the agents of some projects when they are due, in the foreground. With Temporal, give git URLs:\nthe server's schedules are set to what each declares, and the command ends.",
		Example: "  tenon fleet schedule ~/src/shop ~/src/site\n  tenon fleet schedule --once\n  tenon fleet schedule --temporal localhost:7233 git@example.com:team/shop.git",
	}
	flags := fleetCommand(sys, cmd, true, func(f *fleetRun, flags *fleetFlags, args []string) error {
		repos, err := f.targets(append(given, args...))
		switch {
		case err != nil:
			return err
		case unit:
			text := systemdUnit(f.Site, repos, f.passedOn(cmd))
			return f.print(map[string]string{"unit": text}, text)
		case f.config.Temporal.Address != "":
			return f.declare(repos)
		case slices.ContainsFunc(repos, fleet.IsURL) || jobs < 1:
			return errors.New("give folders, and --jobs of 1 or more; git URLs need --temporal")
		}
		r, err := f.runner(flags, false)
		if err != nil {
			return err
		}
		return f.schedule(fleet.Scheduler{Runner: r, Repos: repos, Jobs: jobs}, once)
	})
	flags.addTemporal(cmd)
	cmd.Flags().StringArrayVar(&given, "target", nil, "a project's `DIR`; repeatable")
	cmd.Flags().BoolVar(&once, "once", false, "run what is due now and end, as for cron")
	cmd.Flags().BoolVar(&unit, "systemd", false, "print a systemd unit for this command, and run nothing")
	cmd.Flags().IntVar(&jobs, "jobs", 1, "work in up to `N` projects at once")
	return cmd
}

// passedOn returns the flags that a unit's command needs too.
func (f *fleetRun) passedOn(cmd *cobra.Command) (flags []string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if slices.Contains([]string{"hub", "no-hub", "no-metrics", "jobs"}, flag.Name) {
			flags = append(flags, "--"+flag.Name+"="+flag.Value.String())
		} else if value, ok := f.Flags[strings.ReplaceAll(flag.Name, "-", "_")]; ok {
			flags = append(flags, "--"+flag.Name+"="+value)
		}
	})
	return flags
}

func (f *fleetRun) schedule(s fleet.Scheduler, once bool) error {
	for _, repo := range s.Repos {
		if _, err := os.Stat(fleet.ScheduleFile(repo)); err != nil {
			f.warn("%s is missing, so nothing is due there", fleet.ScheduleFile(repo))
		}
	}
	var mu sync.Mutex
	well, said := true, map[string]bool{}
	s.Done = func(r fleet.Record) {
		mu.Lock()
		defer mu.Unlock()
		f.show(r)
		well = well && r.Outcome() != fleet.Failed
		clear(said)
	}
	s.Fail = func(err error) { // the same one comes again each minute
		mu.Lock()
		defer mu.Unlock()
		if well = false; !said[err.Error()] {
			f.warn("%v", err)
		}
		said[err.Error()] = true
	}
	if !once {
		s.Watch(f.ctx)
	} else if s.Once(f.ctx); !well || f.ctx.Err() != nil {
		return exit(exitNotDone)
	}
	return nil
}
