package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/clip"
)

// A report is the output of a command that runs no model.
type report struct {
	System
	json bool
}

// print writes value if JSON was asked for, and else the lines.
func (r report) print(value any, lines ...string) error {
	if r.json {
		enc := json.NewEncoder(r.Stdout)
		enc.SetEscapeHTML(false)
		return enc.Encode(value)
	}
	for _, line := range lines {
		fmt.Fprintln(r.Stdout, clip.Printable(line))
	}
	return nil
}

// verdict prints, and ends the command with 1 unless all is well.
func (r report) verdict(well bool, value any, lines ...string) error {
	if err := r.print(value, lines...); err != nil || well {
		return err
	}
	return exit(exitNotDone)
}

func (r report) warn(format string, args ...any) {
	fmt.Fprintln(r.Stderr, "tenon:", clip.Printable(fmt.Sprintf(format, args...)))
}

// configure reads a site's settings, and passes its warnings on.
func (r report) configure(site *app.Site) error {
	err := site.Configure()
	for _, warning := range site.Warnings {
		r.warn("%s", warning)
	}
	return err
}

// atSite completes a command that works on the site of a folder. It gives the
// command --cwd and --json, and returns the options for its other flags to fill in.
func atSite(sys System, cmd *cobra.Command, run func(site *app.Site, out report, args []string) error) *app.Options {
	o, out := &app.Options{Env: sys.Env}, report{System: sys}
	cmd.Flags().StringVar(&o.Dir, "cwd", "", "work in `DIR`")
	cmd.Flags().BoolVar(&out.json, "json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		site, err := app.Locate(cmd.Context(), *o)
		if err != nil {
			return err
		}
		defer site.Close()
		return run(site, out, args)
	}
	return o
}

// siteCommand is atSite for a command with no flags of its own.
func siteCommand(sys System, use, short string, args cobra.PositionalArgs, run func(*app.Site, report, []string) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: args}
	atSite(sys, cmd, run)
	return cmd
}
