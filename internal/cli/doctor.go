package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/sandbox"
	"tenon/internal/workspace"
)

// A finding is one line of the doctor's report.
type finding struct {
	Name   string   `json:"name"`
	OK     bool     `json:"ok"`
	Detail string   `json:"detail"`
	Notes  []string `json:"notes,omitempty"`
}

func newDoctor(sys System) *cobra.Command {
	var other clientDoctor
	cmd := &cobra.Command{Use: "doctor", Short: "Check this machine's set-up, and say what protects you", Args: cobra.NoArgs}
	o := atSite(sys, cmd, func(site *app.Site, out report, _ []string) error {
		if other != (clientDoctor{}) {
			return other.run(cmd.Context(), site, out)
		}
		findings := append(examine(cmd.Context(), site), examineServers(cmd.Context(), site)...)
		return printFindings(out, findings, findings)
	})
	other.register(cmd)
	addDirFlag(cmd, o)
	return cmd
}

// printFindings prints value if JSON was asked for, and fails if a finding is a fault.
func printFindings(out report, value any, findings []finding) error {
	var lines []string
	code := exitDone
	for _, f := range findings {
		mark := "ok  "
		if !f.OK {
			mark, code = "FAIL", exitNotDone
		}
		lines = append(lines, strings.Join(append([]string{fmt.Sprintf("%s %-9s %s", mark, f.Name, f.Detail)}, f.Notes...), "\n               "))
	}
	if err := out.print(value, lines...); err != nil {
		return err
	}
	return exit(code)
}

func examine(ctx context.Context, site *app.Site) []finding {
	check := func(name, detail string, err error, notes ...string) finding {
		if err != nil {
			detail = err.Error()
		}
		return finding{name, err == nil, detail, notes}
	}
	settingsErr := site.Configure()
	if settingsErr == nil {
		_, settingsErr = site.Policy()
	}
	git := finding{Name: "git", Detail: "git does not run; install it, or receipts have no tree id and nothing is ignored"}
	if version, err := workspace.GitVersion(); version != "" {
		git = check("git", version, err)
	}
	shell, shellErr := sandbox.Shell()
	backend, sandboxErr := sandbox.Detect(ctx, site.Getenv)
	if sandboxErr != nil {
		backend.Weaker = []string{"A headless run needs --sandbox off or --yes, and its commands can then do all that you can."}
	}
	keys, keysErr := site.Keys()
	var stored map[string]string
	if keysErr == nil {
		stored, keysErr = keys.List()
	}
	records, recordsErr := site.MemoryStore()
	host, providerErr := site.CheckProvider(ctx)
	return []finding{
		check("version", fullVersion(), nil),
		check("settings", site.Folders.UserFile(), settingsErr, site.Warnings...),
		check("sessions", site.Folders.Sessions(), site.CheckState()),
		check("memory", records, recordsErr, "yours is in "+site.Folders.Memory()),
		check("provider", host, providerErr),
		git,
		check("shell", shell, shellErr),
		check("sandbox", backend.Name, sandboxErr, backend.Weaker...),
		examinePlugins(site),
		check("keys", fmt.Sprintf("%d stored; place for new ones: %s", len(stored), keys.Place), keysErr, keys.Advice()...),
	}
}

func examinePlugins(site *app.Site) finding {
	var faults []string
	loaded := site.Plugins(func(fault string) { faults = append(faults, fault) })
	if len(faults) > 0 {
		return finding{"plugins", false, faults[0], faults[1:]}
	}
	return finding{"plugins", true, fmt.Sprintf("%d loaded", len(loaded)), nil}
}
