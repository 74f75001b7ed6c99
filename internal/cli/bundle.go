package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/atomicfile"
	"tenon/internal/extend/bundle"
	"tenon/internal/workspace"
)

// A bundler is one call of a bundle command.
type bundler struct {
	ctx  context.Context
	site *app.Site
	out  report

	user, dryRun, trust, upcoming bool
	output                        string
}

func newBundle(sys System) *cobra.Command {
	b, cmd := &bundler{}, group("bundle", "Share memory, rules, hooks, skills and plugins")
	add := func(use, short, flags string, args cobra.PositionalArgs, run func(args []string) error) *cobra.Command {
		sub := &cobra.Command{Use: use, Short: short, Args: args}
		atSite(sys, sub, func(site *app.Site, out report, args []string) error {
			b.ctx, b.site, b.out = sub.Context(), site, out
			return run(args)
		})
		if strings.Contains(flags, "user") {
			sub.Flags().BoolVar(&b.user, "user", false, "your own bundles, which hold in every project")
		}
		if strings.Contains(flags, "dry-run") {
			sub.Flags().BoolVar(&b.dryRun, "dry-run", false, "only say what would change")
		}
		if strings.Contains(flags, "trust") {
			sub.Flags().BoolVar(&b.trust, "trust", false, "let its hooks, plugins and allow rules take effect")
		}
		cmd.AddCommand(sub)
		return sub
	}
	add("install SOURCE", "Add a shipped bundle, or one from a folder, git URL or archive", "user dry-run trust", cobra.ExactArgs(1), b.install).
		Example = "  tenon bundle install guardrails\n  tenon bundle install --dry-run https://example.com/team/kit.git#v2"
	add("list", "List the installed and the shipped bundles", "", cobra.NoArgs, b.list)
	add("status [NAME]", "Show edits, conflicts and what waits for trust", "user", cobra.MaximumNArgs(1), b.status)
	add("diff NAME", "Show your edits to a bundle", "user", cobra.ExactArgs(1), b.diff).
		Flags().BoolVar(&b.upcoming, "upgrade", false, "show what an upgrade would change instead")
	add("upgrade NAME [SOURCE]", "Merge a bundle's present version with your edits", "user dry-run trust", cobra.RangeArgs(1, 2), b.upgrade)
	add("uninstall NAME", "Remove a bundle, but for the files that you have edited", "user dry-run", cobra.ExactArgs(1), b.uninstall)
	add("build [FOLDER]", "Check a folder, and pack it with checksums", "dry-run", cobra.MaximumNArgs(1), b.build).
		Flags().StringVarP(&b.output, "output", "o", "", "write `FILE`, and not NAME-VERSION.tar.gz")
	return cmd
}

func (b *bundler) fetch(source string) (*bundle.Bundle, error) {
	return b.fetchFrom(b.site.Workspace.Dir, source)
}

func (b *bundler) fetchFrom(dir, source string) (*bundle.Bundle, error) {
	fetched, err := bundle.Fetch(b.ctx, b.site.Workspace, dir, source)
	if err != nil {
		return nil, err
	} else if _, err := app.PowersOf(fetched.Files); err != nil {
		return nil, fmt.Errorf("%s: %w", fetched.Source, err)
	}
	if len(fetched.LeftOut) > 0 {
		b.out.warn("left out, as no part of a bundle: %s", strings.Join(fetched.LeftOut, ", "))
	}
	return fetched, nil
}

func (b *bundler) open(name string) (*bundle.Installed, error) {
	shelf, err := b.site.Bundles(b.user)
	if err != nil {
		return nil, err
	}
	return shelf.Open(name)
}

func (b *bundler) show(path string) string { return workspace.Display(b.site.Workspace.Dir, path) }

func (b *bundler) build(args []string) error {
	built, err := b.fetch(cmp.Or(strings.Join(args, ""), "."))
	if err != nil {
		return err
	}
	data, err := built.Pack()
	if err != nil {
		return err
	}
	path, err := workspace.Resolve(b.site.Workspace.Dir, cmp.Or(b.output, built.Name+"-"+strings.NewReplacer("/", "-", `\`, "-").Replace(built.Version)+".tar.gz"))
	if err != nil {
		return err
	}
	if _, absent := os.Lstat(path); absent == nil {
		if _, err := bundle.Fetch(b.ctx, b.site.Workspace, "", path); err != nil {
			return fmt.Errorf("%s is there, and is no bundle; choose another name with -o", b.show(path))
		}
	}
	if !b.dryRun {
		if err := atomicfile.UpdateAs(path, 0o644, func([]byte) ([]byte, error) { return data, nil }); err != nil {
			return err
		}
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(data))
	return b.out.print(map[string]any{"name": built.Name, "version": built.Version, "path": path, "sha256": sum, "files": built.Files.Names(), "dry_run": b.dryRun},
		fmt.Sprintf("%s %s, SHA-256 %s", map[bool]string{false: "Wrote", true: "Would write"}[b.dryRun], b.show(path), sum))
}

type listedBundle struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Description string `json:"description"`
	// Scope is project, user or shipped.
	Scope  string `json:"scope"`
	Source string `json:"source"`
}

func describe(b bundle.Bundle, scope string) listedBundle {
	return listedBundle{b.Name, b.Version, b.Description, scope, b.Source}
}

func scopeName(user bool) string { return map[bool]string{false: "project", true: "user"}[user] }

// installed names a bundle that cannot be read, and goes on.
func (b *bundler) installed(user bool) (all []*bundle.Installed) {
	shelf, err := b.site.Bundles(user)
	if err != nil {
		b.out.warn("%v", err)
	}
	for _, folder := range bundle.Folders(shelf.Dir) {
		if in, err := shelf.Open(filepath.Base(folder)); err != nil {
			b.out.warn("%v", err)
		} else {
			all = append(all, in)
		}
	}
	return all
}

func (b *bundler) list([]string) error {
	var all []listedBundle
	for _, user := range []bool{false, true} {
		for _, in := range b.installed(user) {
			all = append(all, describe(in.Bundle, scopeName(user)))
		}
	}
	for _, name := range bundle.Shipped() {
		shipped, err := bundle.Fetch(b.ctx, b.site.Workspace, "", name)
		if err != nil {
			return err
		}
		all = append(all, describe(*shipped, "shipped"))
	}
	lines := make([]string, len(all))
	for i, l := range all {
		lines[i] = strings.TrimSpace(fmt.Sprintf("%-8s %-20s %s", l.Scope, l.Name+" "+l.Version, l.Description))
	}
	return b.out.print(all, lines...)
}

type bundleStatus struct {
	listedBundle
	Edits     []bundle.Change `json:"edits"`
	Untrusted []string        `json:"untrusted"`
}

func (b *bundler) status(args []string) error {
	chosen := b.installed(b.user)
	if len(args) > 0 {
		in, err := b.open(args[0])
		if chosen = []*bundle.Installed{in}; err != nil {
			return err
		}
	}
	all, lines := []bundleStatus{}, []string(nil)
	for _, in := range chosen {
		edits, err := in.Edits()
		if err != nil {
			return err
		}
		now, _ := in.Current() // Edits has just read it
		powers, err := app.PowersOf(now)
		if err != nil {
			b.out.warn("%s: %v", in.Name, err)
		}
		s := bundleStatus{describe(in.Bundle, scopeName(b.user)), append([]bundle.Change{}, edits...), b.untrusted(powers.Claims)}
		all, lines = append(all, s), append(lines, fmt.Sprintf("%s %s, from %s%s", in.Name, in.Version, in.Source, map[bool]string{true: ": no edits"}[edits == nil]))
		lines = append(append(lines, b.changeLines(edits)...), titled("Not trusted, and so without effect; see tenon policy trust:", s.Untrusted)...)
	}
	if lines == nil {
		lines = []string{"No " + scopeName(b.user) + " bundle is installed."}
	}
	return b.out.print(all, lines...)
}

func (b *bundler) diff(args []string) error {
	in, err := b.open(args[0])
	if err != nil {
		return err
	}
	changes, err := in.Edits()
	if b.upcoming {
		var plan *bundle.Plan
		if _, plan, err = b.planUpgrade(args); err == nil {
			changes = plan.Changes
		}
	}
	if err != nil {
		return err
	}
	var lines []string
	for _, c := range changes {
		if c.Diff != "" {
			lines = append(lines, strings.TrimSuffix(c.Diff, "\n"))
		}
	}
	return b.out.print(append([]bundle.Change{}, changes...), lines...)
}
