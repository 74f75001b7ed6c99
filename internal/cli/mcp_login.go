package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/clip"
	"tenon/internal/extend/mcpclient"
	"tenon/internal/loopback"
)

// loginCommand makes a command that does something to one server's login.
func loginCommand(sys System, verb, short, done string, do func(*cobra.Command, *mcpclient.Hub, string) error) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " NAME", Short: short, Args: cobra.ExactArgs(1)}
	addTrust(cmd.Flags(), atSite(sys, cmd, func(site *app.Site, out report, args []string) error {
		return site.WithServers(func(hub *mcpclient.Hub, _ []mcpclient.Status) error {
			if err := do(cmd, hub, args[0]); err != nil {
				return err
			}
			return out.print(map[string]string{verb: args[0]}, done+" "+args[0]+".")
		})
	}))
	return cmd
}

func newMCPLogin(sys System) *cobra.Command {
	var noBrowser bool
	cmd := loginCommand(sys, "login", "Allow access to a server in the browser", "Logged in to", func(cmd *cobra.Command, hub *mcpclient.Hub, name string) error {
		pages, err := os.MkdirTemp("", "tenon-login-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(pages)
		return hub.Login(cmd.Context(), name, func(address string) {
			fmt.Fprintln(sys.Stderr, "Log in at:", clip.Printable(address))
			if !noBrowser {
				_, _ = loopback.Browse(address, pages, sys.Env) // the user has the address
			}
		})
	})
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the address")
	return cmd
}

func newMCPLogout(sys System) *cobra.Command {
	return loginCommand(sys, "logout", "Forget a server's login", "Logged out of", func(_ *cobra.Command, hub *mcpclient.Hub, name string) error {
		return hub.Logout(name)
	})
}
