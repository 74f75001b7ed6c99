package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/config"
	"tenon/internal/policy"
)

func newSettings(sys System) *cobra.Command {
	cmd := siteCommand(sys, "settings", "Get and set settings and keys", cobra.NoArgs, listSettings)
	cmd.Example = "  tenon settings set model qwen3\n  tenon settings set --project deny 'sh(git push*)'\n  tenon settings key set anthropic"
	cmd.AddCommand(
		siteCommand(sys, "list", "List the settings that are not at their defaults", cobra.NoArgs, listSettings),
		siteCommand(sys, "get KEY", "Print a setting; exit 1 if it is at its default", cobra.ExactArgs(1), getSetting),
		editCommand(sys, "set KEY VALUE", "Set a setting, or add a rule to allow, ask or deny", 2, setSetting),
		editCommand(sys, "unset KEY", "Remove a setting", 1, func(file string, args []string) error { return config.Unset(file, args[0]) }),
		newKey(sys))
	return cmd
}

func listSettings(site *app.Site, out report, _ []string) error {
	if err := out.configure(site); err != nil {
		return err
	}
	entries := append([]config.Entry{}, site.Settings.Entries()...)
	var lines []string
	for _, e := range entries {
		lines = append(lines, e.Key+": "+e.Value)
	}
	if len(entries) == 0 && !out.json {
		out.warn("all settings are at their defaults; yours go in %s", site.Folders.UserFile())
	}
	return out.print(entries, lines...)
}

func getSetting(site *app.Site, out report, args []string) error {
	if err := out.configure(site); err != nil {
		return err
	}
	values, err := site.Settings.Get(args[0])
	if err != nil {
		return err
	}
	if err := out.print(append([]string{}, values...), values...); err != nil || len(values) > 0 {
		return err
	}
	return exit(exitNotDone)
}

func editCommand(sys System, use, short string, arguments int, edit func(file string, args []string) error) *cobra.Command {
	var project bool
	cmd := siteCommand(sys, use, short, cobra.ExactArgs(arguments), func(site *app.Site, out report, args []string) error {
		file := site.Folders.UserFile()
		if project {
			file = site.ProjectFile()
		}
		if err := edit(file, args); err != nil {
			return err
		}
		return out.print(map[string]string{"file": file}, "Saved in "+file)
	})
	cmd.Flags().BoolVar(&project, "project", false, "in the project's settings, not your own")
	return cmd
}

func setSetting(file string, args []string) error {
	key := strings.ToLower(args[0])
	if strings.HasSuffix(key, "key") {
		return errors.New("keys do not go in settings files; use: tenon settings key set PROVIDER")
	}
	if slices.Contains([]string{"allow", "ask", "deny"}, key) {
		if _, err := policy.ParseRule(args[1]); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return config.Set(file, args[0], args[1])
}
