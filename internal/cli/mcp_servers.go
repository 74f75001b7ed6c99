package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/clip"
	"tenon/internal/extend/mcpclient"
)

func serverCommands(sys System) []*cobra.Command {
	list := &cobra.Command{Use: "list", Short: "Connect to each server, and say how it is", Args: cobra.NoArgs}
	addTrust(list.Flags(), atSite(sys, list, func(site *app.Site, out report, _ []string) error { return listServers(list.Context(), site, out) }))
	return []*cobra.Command{newMCPAdd(sys), list, newMCPRemove(sys), newMCPLogin(sys), newMCPLogout(sys)}
}

func newMCPAdd(sys System) *cobra.Command {
	var c mcpclient.Config
	var scope string
	var env, headers []string
	cmd := &cobra.Command{
		Use: "add NAME (URL | -- COMMAND [ARG...])", Short: "Give Tenon the tools of a server", Args: cobra.MinimumNArgs(2),
		Example: "  tenon mcp add files -- npx -y @modelcontextprotocol/server-filesystem /srv/docs\n" +
			"  tenon mcp add tracker https://mcp.example.com/mcp -H 'Authorization: Bearer ${TRACKER_TOKEN}'",
	}
	atSite(sys, cmd, func(site *app.Site, out report, args []string) error {
		var envErr, headerErr error
		c.Env, envErr = pairs(env, "=", "--env takes NAME=VALUE, as in 'TOKEN=${TOKEN}'")
		c.Headers, headerErr = pairs(headers, ":", "--header takes 'NAME: VALUE'")
		if err := errors.Join(envErr, headerErr, aim(&c, args)); err != nil {
			return err
		}
		return addServer(site, out, scope, c)
	})
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; put -- before a command that has flags, or see tenon mcp add --help", err)
	})
	flags := cmd.Flags()
	flags.StringVarP(&scope, "scope", "s", "user", "`user`, for all your projects, or project, in .mcp.json")
	flags.StringVarP(&c.Type, "transport", "t", "", "the `TYPE`: stdio, http or sse, if it is not the obvious one")
	flags.StringArrayVarP(&env, "env", "e", nil, "give the command a variable, as `NAME=VALUE`")
	flags.StringArrayVarP(&headers, "header", "H", nil, "send a header, as `'NAME: VALUE'`")
	flags.StringSliceVar(&c.IncludeTools, "include-tools", nil, "take only the tools that match these `GLOBS`")
	flags.StringSliceVar(&c.ExcludeTools, "exclude-tools", nil, "leave out the tools that match these `GLOBS`")
	flags.StringVar(&c.Description, "description", "", "tell the model in a few `WORDS` what the server is for")
	flags.StringVar(&c.OAuth.ClientID, "client-id", "", "log in as the OAuth client with this `ID`")
	flags.IntVar(&c.OAuth.CallbackPort, "callback-port", 0, "the `PORT` of that client's redirect to localhost")
	return cmd
}

func pairs(given []string, separator, usage string) (map[string]string, error) {
	table := map[string]string{}
	for _, pair := range given {
		name, value, ok := strings.Cut(pair, separator)
		if name = strings.TrimSpace(name); !ok || name == "" || strings.ContainsAny(name, " \t") {
			return nil, errors.New(usage)
		}
		table[name] = strings.TrimSpace(value)
	}
	return table, nil
}

// aim fills in the name, and the address or the command.
func aim(c *mcpclient.Config, args []string) error {
	remote := strings.Contains(args[1], "://") || c.Type != "" && !strings.EqualFold(c.Type, "stdio")
	switch c.Name = strings.TrimSpace(args[0]); {
	case c.Name == "":
		return errors.New("the server needs a name")
	case remote && (len(args) > 2 || len(c.Env) > 0):
		return errors.New("an address takes no arguments or variables; give it what it needs with --header")
	case remote:
		c.URL = args[1]
	case len(c.Headers) > 0:
		return errors.New("a command takes no headers; give it what it needs with --env")
	default:
		c.Command, c.Args = args[1], args[2:]
	}
	return nil
}

func serverFile(site *app.Site, scope string) (path string, perm fs.FileMode, err error) {
	switch strings.ToLower(scope) {
	case "user":
		return site.Folders.Servers(), 0o600, nil
	case "project":
		return site.ProjectServers(), 0o644, nil
	}
	return "", 0, fmt.Errorf("--scope is user or project, not %q", scope)
}

func addServer(site *app.Site, out report, scope string, c mcpclient.Config) error {
	path, perm, err := serverFile(site, scope)
	if err == nil {
		c, err = mcpclient.Add(path, perm, c)
	}
	if err == nil && path == site.ProjectServers() {
		err = site.Consent.TrustAlso(c.Claim()) // which the user has just typed
	}
	if err != nil {
		return err
	}
	return out.print(map[string]string{"added": c.Name, "file": path}, fmt.Sprintf("Added %s to %s. Check it with: tenon mcp list", c.Name, path))
}

func newMCPRemove(sys System) *cobra.Command {
	var scope string
	cmd := siteCommand(sys, "remove NAME", "Take a server out", cobra.ExactArgs(1), func(site *app.Site, out report, args []string) error {
		path, err := fileWith(site, scope, args[0])
		if err == nil {
			err = mcpclient.Remove(path, args[0])
		}
		if err != nil {
			return err
		}
		return out.print(map[string]string{"removed": args[0], "file": path}, fmt.Sprintf("Removed %s from %s.", args[0], path))
	})
	cmd.Flags().StringVarP(&scope, "scope", "s", "", "`user` or project, if both have the name")
	return cmd
}

// fileWith returns the one file that has a server.
func fileWith(site *app.Site, scope, name string) (string, error) {
	files := []string{site.Folders.Servers(), site.ProjectServers()}
	if scope != "" {
		path, _, err := serverFile(site, scope)
		if files = []string{path}; err != nil {
			return "", err
		}
	}
	var unread error
	having := slices.DeleteFunc(slices.Clone(files), func(path string) bool {
		servers, _, err := mcpclient.Read(path)
		unread = errors.Join(unread, err)
		return !slices.ContainsFunc(servers, func(c mcpclient.Config) bool { return c.Name == name })
	})
	switch len(having) {
	case 0:
		return "", errors.Join(fmt.Errorf("there is no server %q in %s; see: tenon mcp list", name, strings.Join(files, " or ")), unread)
	case 1:
		return having[0], nil
	}
	return "", fmt.Errorf("both you and the project have a server %s; choose with --scope user or --scope project", name)
}

func listServers(ctx context.Context, site *app.Site, out report) error {
	all, err := site.CheckServers(ctx)
	for _, warning := range site.Warnings {
		out.warn("%s", warning)
	}
	if err != nil {
		return err
	}
	var lines []string
	for _, s := range all {
		lines = append(lines, fmt.Sprintf("%s: %s", s.Name, describeServer(s)), "  "+s.Target, "  in "+s.Source)
		for _, note := range s.Notes {
			lines = append(lines, "  "+note)
		}
	}
	if len(all) == 0 {
		lines = []string{"There are no MCP servers. Add one with: tenon mcp add"}
	}
	return out.print(all, lines...)
}

func describeServer(s mcpclient.Status) string {
	switch s.State {
	case mcpclient.Ready:
		return fmt.Sprintf("ready, with %s and %s", clip.Count(len(s.Tools), "tool"), clip.Count(len(s.Prompts), "prompt"))
	case mcpclient.Failed:
		return "failed: " + s.Error
	}
	return s.State
}

// examineServers gives the doctor's findings on the MCP servers.
func examineServers(ctx context.Context, site *app.Site) (findings []finding) {
	site.Warnings = nil
	all, err := site.CheckServers(ctx)
	if err != nil {
		findings = append(findings, finding{Name: "mcp", Detail: err.Error()})
	}
	for _, s := range all {
		f := finding{Name: "mcp", OK: s.State != mcpclient.Failed, Detail: s.Name + ": " + describeServer(s), Notes: s.Notes}
		if !f.OK {
			f.Notes = append(f.Notes, fmt.Sprintf("Check its entry in %s, or run: tenon mcp remove %s", s.Source, s.Name))
		}
		findings = append(findings, f)
	}
	if len(findings) > 0 {
		findings[len(findings)-1].Notes = append(findings[len(findings)-1].Notes, site.Warnings...)
	}
	return findings
}
