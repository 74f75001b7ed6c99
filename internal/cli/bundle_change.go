package cli

import (
	"fmt"
	"slices"

	"tenon/internal/app"
	"tenon/internal/extend/bundle"
)

func (b *bundler) install(args []string) error {
	shelf, err := b.site.Bundles(b.user)
	if err != nil {
		return err
	}
	next, err := b.fetch(args[0])
	if err != nil {
		return err
	}
	plan, err := shelf.Install(next)
	if err != nil {
		return err
	}
	return b.bring(next, plan, fmt.Sprintf("%s %s, from %s", next.Name, next.Version, next.Source))
}

func (b *bundler) planUpgrade(args []string) (next *bundle.Bundle, plan *bundle.Plan, err error) {
	in, err := b.open(args[0])
	if err != nil {
		return nil, nil, err
	}
	if len(args) > 1 {
		next, err = b.fetch(args[1])
	} else {
		next, err = b.fetchFrom(b.site.Workspace.Root, in.Source)
	}
	if err == nil {
		plan, err = in.Upgrade(next)
	}
	return next, plan, err
}

func (b *bundler) upgrade(args []string) error {
	next, plan, err := b.planUpgrade(args)
	if err != nil {
		return err
	}
	return b.bring(next, plan, fmt.Sprintf("%s %s to %s, from %s", next.Name, plan.From.Version, next.Version, next.Source))
}

type bundleChange struct {
	listedBundle
	app.Powers
	Changes   []bundle.Change `json:"changes"`
	Untrusted []string        `json:"untrusted"`
	Applied   bool            `json:"applied"`
}

// bring carries out an install or an upgrade. Nothing stands between a user's bundle and a session, so that needs its trust first.
func (b *bundler) bring(next *bundle.Bundle, plan *bundle.Plan, heading string) error {
	powers, err := app.PowersOf(plan.After)
	if err != nil {
		return fmt.Errorf("nothing was changed, as with your edits the bundle would not load: %w", err)
	}
	before, _ := app.PowersOf(plan.Before) // what does not load has no powers
	held := b.user && !b.trust && slices.ContainsFunc(powers.Claims, func(claim string) bool { return !slices.Contains(before.Claims, claim) })
	applied := !b.dryRun && !held
	if applied {
		if err := b.apply(plan, powers.Claims); err != nil {
			return err
		}
	}
	result := bundleChange{
		describe(*next, scopeName(b.user)), app.Powers{Claims: append([]string{}, powers.Claims...), Adds: append([]string{}, powers.Adds...)},
		append([]bundle.Change{}, plan.Changes...), b.untrusted(powers.Claims), applied,
	}
	lines := slices.Concat([]string{heading}, b.changeLines(plan.Changes), titled("It has:", powers.Adds), titled("It can run or allow:", powers.Claims))
	switch {
	case held:
		lines = append(lines, "Nothing was changed. To let that run in every project, add --trust.")
	case b.dryRun:
		lines = append(lines, "Nothing was changed, as this is a dry run.")
	case len(result.Untrusted) > 0:
		lines = append(lines, "That waits for your trust. Read it in "+b.show(plan.From.Folder())+", and run: tenon policy trust")
	case plan.Changes == nil:
		lines = append(lines, "No file has changed.")
	}
	conflicts := slices.ContainsFunc(plan.Changes, func(c bundle.Change) bool { return c.What == bundle.Conflict })
	return b.out.verdict(!conflicts && (b.dryRun || !held), result, lines...)
}

func (b *bundler) apply(plan *bundle.Plan, claims []string) error {
	err := plan.Apply()
	for _, claim := range claims {
		if err == nil && b.trust && !b.user {
			err = b.site.Consent.TrustAlso(claim)
		}
	}
	return err
}

func (b *bundler) uninstall(args []string) error {
	in, err := b.open(args[0])
	if err != nil {
		return err
	}
	plan, err := in.Uninstall()
	if err == nil && !b.dryRun {
		err = plan.Apply()
	}
	if err != nil {
		return err
	}
	heading := fmt.Sprintf("%s %s %s", map[bool]string{false: "Uninstalled", true: "Would uninstall"}[b.dryRun], in.Name, in.Version)
	return b.out.print(map[string]any{"name": in.Name, "changes": append([]bundle.Change{}, plan.Changes...), "applied": !b.dryRun},
		append([]string{heading}, b.changeLines(plan.Changes)...)...)
}

func (b *bundler) untrusted(claims []string) []string {
	given, _ := b.site.Consent.Read() // what cannot be read trusts nothing
	return slices.DeleteFunc(append([]string{}, claims...), func(claim string) bool { return b.user || given.Trusts([]string{claim}) })
}

func (b *bundler) changeLines(changes []bundle.Change) (lines []string) {
	for _, c := range changes {
		why := map[string]string{
			bundle.Conflict: ": yours stays as it is. Take what you want from the .new file beside it, and delete that",
			bundle.Kept:     ", as it is yours", bundle.Deleted: " by you",
		}[c.What]
		lines = append(lines, fmt.Sprintf("  %-8s %s%s", c.What, b.show(c.Path), why))
	}
	return lines
}

// titled returns nothing for no items.
func titled(title string, items []string) (lines []string) {
	for i, item := range items {
		if i == 0 {
			lines = append(lines, title)
		}
		lines = append(lines, "  "+item)
	}
	return lines
}
