package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/tool"
)

func newPolicy(sys System) *cobra.Command {
	cmd := group("policy", "See and change what may run")
	check := &cobra.Command{
		Use: "check COMMAND", Short: "Say how a command would be judged, without running it",
		Example: "  tenon policy check --mode default 'git push'", Args: cobra.ExactArgs(1),
	}
	o := atSite(sys, check, checkCommand)
	addSettings(check.Flags(), o, func(key string) bool { return key == "mode" })
	addPermissions(check.Flags(), o)

	var all bool
	revoke := &cobra.Command{Use: "revoke ID|RULE...", Short: "Take approvals back"}
	atSite(sys, revoke, func(site *app.Site, out report, names []string) error { return revokeConsent(site, out, names, all) })
	revoke.Flags().BoolVar(&all, "all", false, "all of this project's approvals, and its trust")

	cmd.AddCommand(check, siteCommand(sys, "list", "List the rules, the approvals and the trust", cobra.NoArgs, listPolicy), revoke,
		siteCommand(sys, "trust", "Let the project's settings name hosts, commands and allow rules, as they stand now", cobra.NoArgs, trustProject))
	return cmd
}

// group makes a command that only holds others, and refuses a name that it lacks.
func group(use, short string) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		cmd.PrintErr(cmd.UsageString())
		return exit(exitUsage)
	}}
}

func checkCommand(site *app.Site, out report, args []string) error {
	if err := out.configure(site); err != nil {
		return err
	}
	p, err := site.Policy()
	if err != nil {
		return err
	}
	d := p.Judge("sh", tool.Access{Command: args[0]})
	return out.print(struct {
		Verdict string `json:"verdict"`
		Reason  string `json:"reason"`
	}{string(d.Verdict), d.Reason}, fmt.Sprintf("%s: %s", d.Verdict, d.Reason))
}

func listPolicy(site *app.Site, out report, _ []string) error {
	if err := out.configure(site); err != nil {
		return err
	}
	permissions, err := site.Permissions()
	if err != nil {
		return err
	}
	return out.print(permissions, permissions.Lines()...)
}

func revokeConsent(site *app.Site, out report, names []string, all bool) (err error) {
	switch {
	case all == (len(names) > 0):
		return errors.New("name the approvals, as tenon policy list shows them, or pass --all")
	case all:
		err = site.Consent.RevokeAll()
	default:
		err = site.Consent.Revoke(names...)
	}
	if err != nil {
		return err
	}
	return out.print(map[string]bool{"revoked": true}, "Revoked.")
}

func trustProject(site *app.Site, out report, _ []string) error {
	claims, err := site.Claims()
	if err == nil {
		err = site.Consent.Trust(claims)
	}
	if err != nil {
		return err
	}
	lines := []string{"Nothing in this project needs trust."}
	if len(claims) > 0 {
		lines = []string{"Trusted in " + site.Workspace.Root + ", until it changes:", "  " + strings.Join(claims, "\n  ")}
	}
	return out.print(map[string][]string{"trusted": append([]string{}, claims...)}, lines...)
}
