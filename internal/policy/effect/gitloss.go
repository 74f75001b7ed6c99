package effect

import (
	"cmp"
	"slices"
	"strings"

	"tenon/internal/policy/argv"
	"tenon/internal/workspace"
)

// discards handles the subcommands that can throw work away, and reports whether this is one.
func (g *git) discards() bool {
	o := argv.Parse(g.rest, "-b -B -c -C -s -e -m? --source --orphan --exclude")
	switch g.verb {
	case "reset":
		g.reset(o)
	case "checkout", "switch":
		g.checkout(o)
	case "restore":
		if !o.Has("-S --staged") || o.Has("-W --worktree") {
			g.loses(o.Operands)
		}
	case "clean":
		if g.ReadOnly = o.Has("-n --dry-run") && !argv.MayHave(g.rest, "-f -i --force --interactive --no-dry-run"); !g.ReadOnly {
			g.loses(o.Operands)
		}
		if !g.ReadOnly && o.Has("-x -X") {
			g.Risk += ", and deletes ignored files"
		}
	case "rm":
		if o.Has("-f --force") && !o.Has("--cached") {
			g.loses(o.Operands)
		}
		if !o.Has("--cached") {
			g.touch(Move, o.Operands...) // git still has them
		}
	case "mv":
		g.transfer("mv", g.rest)
	case "stash":
		if action := o.Operand(0); action == "drop" || action == "clear" || !argv.Known(action) {
			g.grave("discards stashed work" + g.uncommitted(", while there are uncommitted changes to ", nil))
		}
	case "checkout-index", "read-tree":
		if o.Has("-f -u --force") {
			g.loses(nil)
		}
	default:
		return false
	}
	return true
}

func (g *git) reset(o argv.Options) {
	switch target := o.Operand(0); {
	case argv.MayHave(g.rest, "--hard --merge"):
		g.loses(nil)
	case len(o.Operands) == 1 && o.Tail == nil && target != "HEAD" && !g.exists(target):
		g.grave(rewrites)
	}
}

func (g *git) checkout(o argv.Options) {
	created := o.Values("-b -B -c -C --orphan")
	paths := o.Tail
	if g.verb == "checkout" && len(created) == 0 && len(paths) == 0 {
		if first := o.Operand(0); first != "" && (g.exists(first) || strings.ContainsAny(first, "*:") || !argv.Bounded(first)) {
			paths = o.Operands
		} else {
			paths = o.From(1)
		}
	}
	switch {
	case len(paths) > 0:
		g.loses(paths)
	case o.Has("-f -p --force --discard-changes --pathspec-from-file"):
		g.loses(nil)
	}
	if len(paths) == 0 {
		g.visited = append(g.visited, cmp.Or(append(created, o.Operand(0))...))
	}
}

// loses notes that uncommitted work is discarded at some paths, or everywhere.
func (g *git) loses(paths []string) {
	g.grave("discards uncommitted work" + g.uncommitted(" in ", paths))
	g.touch(Change, paths...)
}

// uncommitted names the uncommitted files after a lead-in, if there are any.
func (g *git) uncommitted(lead string, specs []string) string {
	if !workspace.Within(g.Places.Root, g.Dir) {
		return ""
	}
	var paths []string
	for _, spec := range specs {
		path := g.resolve(spec)
		if strings.ContainsAny(spec, "*:") || !argv.Known(path) || !workspace.Within(g.Places.Root, path) {
			paths = nil
			break
		}
		paths = append(paths, path)
	}
	if files := g.Repo.Uncommitted(paths...); len(files) > 0 {
		return lead + Few(files)
	}
	return ""
}

func (g *git) push() {
	o := argv.Parse(g.rest, "-o --push-option --receive-pack --exec --repo")
	g.Risk, g.Signs = "pushes to a remote", true
	g.Remotes = []string{cmp.Or(o.Operand(0), "origin")}
	refspecs, mirror := o.From(1), o.Has("--mirror")
	for _, override := range g.overrides {
		key, value, _ := strings.Cut(override, "=")
		if key = strings.ToLower(key); strings.HasSuffix(key, ".push") {
			refspecs = append(slices.Clip(refspecs), value)
		}
		mirror = mirror || strings.HasSuffix(key, ".mirror")
	}
	switch {
	case mirror || o.Has("--all --branches"):
		refspecs = []string{"*"}
	case len(refspecs) == 0 && !o.Has("--tags"):
		refspecs = []string{"HEAD"}
	}
	force := mirror || o.Has("-f -d --force-with-lease --delete --prune")
	g.Grave = force || !argv.Bounded(g.rest...)
	for _, refspec := range refspecs {
		if force || strings.HasPrefix(refspec, "+") || strings.HasPrefix(refspec, ":") && refspec != ":" {
			g.grave("overwrites or deletes a remote branch")
			g.overwrites(refspec)
		}
	}
}

// overwrites puts a forced refspec at the floor if it may reach a main branch.
func (g *git) overwrites(refspec string) {
	target := strings.TrimPrefix(refspec[strings.LastIndex(refspec, ":")+1:], "+")
	target = cmp.Or(strings.TrimPrefix(strings.TrimPrefix(target, "refs/"), "heads/"), "*")
	current, defaults := g.Repo.Branches()
	targets := []string{target}
	// An unknown name is most often that of the current branch.
	if target == "HEAD" || target == "@" || target == argv.Unknown {
		targets = append([]string{current}, g.visited...)
	}
	for _, branch := range append([]string{"main", "master"}, defaults...) {
		if slices.ContainsFunc(targets, func(t string) bool { return argv.List(t).Matches(branch) }) {
			g.Floor = "force-pushes to or deletes the branch " + branch
			return
		}
	}
}
