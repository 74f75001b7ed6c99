package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tenon/internal/app"
	"tenon/internal/loopback"
	"tenon/internal/web"
)

func newWeb(sys System) *cobra.Command {
	var port int
	var open bool
	var scope string
	cmd := &cobra.Command{
		Use: "web", Short: "Work with your sessions in a browser", Args: cobra.NoArgs,
		Long:    "Serve the sessions on a page that only this machine can reach. Whoever has the address can run\ncommands as you. The settings and permissions given here are for the sessions that the page starts.",
		Example: "  tenon web --open\n  tenon web --port 7777 --scope all",
	}
	o := atSite(sys, cmd, func(site *app.Site, out report, _ []string) error {
		if scope != "project" && scope != "all" {
			return errors.New("--scope is project or all")
		} else if err := out.configure(site); err != nil {
			return err
		}
		at, err := loopback.Listen(port)
		if err != nil {
			return err
		}
		defer web.Serve(at, web.Options{Site: site, All: scope == "all"}).Close()
		if err := out.print(map[string]string{"address": at.Address()}, at.Address()); err != nil {
			return err
		}
		if open {
			remove, err := at.Open(site.Folders.Live(), sys.Env)
			defer remove()
			if err != nil {
				out.warn("%v; open the address yourself", err)
			}
		}
		<-cmd.Context().Done()
		return nil
	})
	flags := cmd.Flags()
	flags.IntVar(&port, "port", 0, "listen on `PORT`, and not on any that is free")
	flags.BoolVar(&open, "open", false, "open the page in your browser")
	flags.StringVar(&scope, "scope", "project", "list the sessions of this project, or all")
	addChatSettings(flags, o)
	return cmd
}

// addChatSettings gives a front end the settings that people usually choose as it starts.
func addChatSettings(flags *pflag.FlagSet, o *app.Options) {
	addSettings(flags, o, func(string) bool { return true })
	flags.VisitAll(func(flag *pflag.Flag) {
		_, isSetting := flag.Value.(setting)
		flag.Hidden = (isSetting || flag.Value.Type() == "boolfunc") && !slices.Contains([]string{"provider", "model", "mode", "verify"}, flag.Name)
	})
	addPermissions(flags, o)
}

func addLive(flags *pflag.FlagSet, port *int) {
	flags.IntVar(port, "live", -1, "show the run on a read-only page, on a free port or `PORT`")
	flags.Lookup("live").NoOptDefVal, flags.Lookup("live").DefValue = "0", "0"
}

// withPort joins a --live to the number after it.
func withPort(args []string) []string {
	if i := slices.Index(args, "--live"); i >= 0 && i+1 < len(args) && !slices.Contains(args[:i], "--") && args[0] != "sessions" {
		if _, err := strconv.ParseUint(args[i+1], 10, 16); err == nil {
			return slices.Concat(args[:i], []string{"--live=" + args[i+1]}, args[i+2:])
		}
	}
	return args
}

// watchLive takes the port at once, and serves the run's page from when the view learns of its session.
func watchLive(ctx context.Context, o app.Options, port int, v *view) (stop func(), err error) {
	site, err := app.Locate(ctx, o)
	if err != nil {
		return nil, err
	}
	at, err := loopback.Listen(port)
	if err != nil {
		return nil, errors.Join(err, site.Close())
	}
	closeServer := at.Close
	v.opened = func(id string) {
		closeServer = web.Serve(at, web.Options{Site: site, Watch: id}).Close
		v.note("tenon: watch at %s", at.Address())
	}
	return func() { closeServer(); _ = site.Close() }, nil
}
