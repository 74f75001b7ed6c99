package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/fleet"
)

// Services are the parts whose libraries only tenon-fleet links.
type Services struct {
	Temporal func(ctx context.Context, c fleet.Temporal, apiKey string, logs io.Writer) (fleet.Cluster, error)
	Vault    func(c fleet.Vault, token func() string) func(context.Context) (map[string]string, error)
	Mail     func(source, password string) fleet.Mailbox
	Spans    func(ctx context.Context, events io.Reader, address string, content bool) error
}

// errNeedsServices has tenon-fleet take the command over.
var errNeedsServices = errors.New("this needs tenon-fleet")

// A fleetRun is one use of a fleet command.
type fleetRun struct {
	*app.Site
	report
	ctx    context.Context
	config fleet.Config
	// keys is nil unless a vault is configured.
	keys   app.Keyring
	redact func(string) string
}

// fleetFlags are those that several commands have. Each comes before the operator's file.
type fleetFlags struct {
	hub, temporal    string
	noHub, noMetrics bool
}

// fleetCommand makes a command. One that works takes the settings of sessions, and where to report them.
func fleetCommand(sys System, cmd *cobra.Command, works bool, run func(f *fleetRun, flags *fleetFlags, args []string) error) *fleetFlags {
	var flags fleetFlags
	o := atSite(sys, cmd, func(site *app.Site, out report, args []string) (err error) {
		f := &fleetRun{Site: site, report: out, ctx: cmd.Context()}
		redactor := sync.OnceValue(site.Redactor)
		f.redact = func(text string) string { return redactor().Redact(text) }
		if f.config, err = site.FleetConfig(); err != nil {
			return err
		}
		f.config.Temporal.Address = cmp.Or(flags.temporal, f.config.Temporal.Address)
		if f.config.Hub = cmp.Or(flags.hub, f.config.Hub); flags.noHub {
			f.config.Hub = ""
		}
		if err = fleet.CheckHub(f.config.Hub); err == nil {
			err = run(f, &flags, args)
		}
		if errors.Is(err, errNeedsServices) {
			return handOver(cmd.Context(), sys)
		}
		return err
	})
	if works {
		cmd.Flags().StringVar(&flags.hub, "hub", "", "post progress to the hub at `URL`")
		cmd.Flags().BoolVar(&flags.noHub, "no-hub", false, "post nothing")
		cmd.Flags().BoolVar(&flags.noMetrics, "no-metrics", false, "write nothing in .kaizen/metrics")
		addSettings(cmd.Flags(), o, func(key string) bool {
			return slices.Contains([]string{"provider", "base_url", "api", "model", "effort", "context_window", "max_steps", "max_cost", "sandbox"}, key)
		})
		cmd.Flags().BoolP("yes", "y", false, "has no effect: a profile is all that a job may do")
	}
	return &flags
}

func (flags *fleetFlags) addTemporal(cmd *cobra.Command) {
	cmd.Flags().StringVar(&flags.temporal, "temporal", "", "use the Temporal server at `ADDRESS`")
}

func newFleet(sys System) *cobra.Command {
	cmd := group("fleet", "Run agents that nobody watches, on one machine or many")
	cmd.AddCommand(newFleetValidate(sys), newFleetProfiles(sys), newFleetRun(sys), newFleetSchedule(sys), newFleetStatus(sys),
		newFleetSubmit(sys), newFleetWorker(sys), newFleetSmoke(sys), newFleetMailScan(sys))
	return cmd
}

// handOver runs the same command line in tenon-fleet: in this process where the system allows that.
func handOver(ctx context.Context, sys System) error {
	program, err := fleetProgram()
	if err != nil {
		return err
	}
	_ = syscall.Exec(program, append([]string{program}, sys.args...), sys.Env)
	cmd := exec.CommandContext(context.WithoutCancel(ctx), program, sys.args...) // a console's interrupt reaches it too
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = sys.Stdin, sys.Stdout, sys.Stderr, sys.Env
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	return exit(cmd.ProcessState.ExitCode())
}

func (f *fleetRun) openVault() error {
	c := f.config.Vault
	if c.Path == "" {
		return nil
	} else if f.Services == nil {
		return errNeedsServices
	} else if c.Address = cmp.Or(c.Address, f.Getenv("BAO_ADDR"), f.Getenv("VAULT_ADDR")); c.Address == "" {
		return errors.New("vault has a path but no address; set VAULT_ADDR")
	}
	f.keys = f.Services.Vault(c, func() string {
		bao, _ := f.Key(f.ctx, "BAO_TOKEN", nil)
		vault, _ := f.Key(f.ctx, "VAULT_TOKEN", nil)
		return cmp.Or(bao, vault)
	})
	return nil
}

// runner shows the steps of its jobs if loud is set.
func (f *fleetRun) runner(flags *fleetFlags, loud bool) (*fleet.Runner, error) {
	if err := f.openVault(); err != nil {
		return nil, err
	}
	watch := func(event.Event) {}
	if loud {
		watch = (&view{stdout: io.Discard, stderr: f.Stderr}).show
	}
	r := f.Fleet(f.config, f.keys, func(message string) { f.warn("%s", message) }, watch)
	r.NoMetrics = flags.noMetrics
	return r, nil
}

// cluster must be closed.
func (f *fleetRun) cluster() (fleet.Cluster, error) {
	if f.config.Temporal.Address == "" {
		return nil, errors.New("name the server with --temporal ADDRESS")
	} else if f.Services == nil {
		return nil, errNeedsServices
	} else if err := f.openVault(); err != nil {
		return nil, err
	}
	key, err := f.Key(f.ctx, "TEMPORAL_API_KEY", f.keys)
	if err != nil {
		return nil, err
	}
	c, err := f.Services.Temporal(f.ctx, f.config.Temporal, key, f.Stderr)
	return c, f.failure(err)
}

// failure reports an error that is not one of usage.
func (f *fleetRun) failure(err error) error {
	if err == nil {
		return nil
	}
	reportError(f.System, f.json, err.Error())
	return exit(exitNotDone)
}

// targets returns folders as their projects' real paths, and URLs as they are.
func (f *fleetRun) targets(given []string) ([]string, error) {
	if len(given) == 0 {
		return []string{fleet.Project(f.Workspace.Dir)}, nil
	}
	all := slices.Clone(given)
	for i, target := range all {
		if info, err := os.Stat(target); err == nil && info.IsDir() {
			all[i] = fleet.Project(f.Resolve(target))
		} else if !fleet.IsURL(target) {
			return nil, errors.New(target + " is not a folder")
		}
	}
	return all, nil
}
