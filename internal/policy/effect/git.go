package effect

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"tenon/internal/places"
	"tenon/internal/policy/argv"
	"tenon/internal/policy/script"
	"tenon/internal/workspace"
)

// A git is one run of git, with its global flags read.
type git struct {
	*call
	verb string
	rest []string
	// overrides are the settings given with -c, as KEY=VALUE.
	overrides []string
	// steered is set if a global flag can make git run other code or use another repository.
	steered bool
}

// A gitUse is a subcommand in certain forms.
type gitUse struct {
	verbs argv.List
	// Any of flags, or else of actions as the first operand, makes the form. A -
	// among the actions stands for no operand. With neither, every form counts.
	flags, actions argv.List
	risk           string
}

const rewrites = "rewrites history"

var gitReads = []gitUse{
	{verbs: `status log diff show blame annotate grep ls-files ls-tree rev-parse rev-list describe shortlog cat-file merge-base
		name-rev for-each-ref show-ref show-branch diff-tree diff-files diff-index range-diff whatchanged cherry count-objects
		check-ignore check-attr version var`},
	{verbs: "stash", actions: "list show"},
	{verbs: "worktree notes", actions: "list"},
	{verbs: "remote", actions: "- get-url"},
	{verbs: "reflog", actions: "- show HEAD"},
	{verbs: "submodule", actions: "- status"},
}

var gitRisks = []gitUse{
	{verbs: "fetch pull ls-remote send-email svn p4 request-pull", risk: network},
	{verbs: "remote", actions: "update prune show", risk: network},
	{verbs: "submodule", actions: "add update", risk: network},
	{verbs: "lfs", actions: "push pull fetch", risk: network},
	{verbs: "subtree", actions: "push pull add", risk: network},
	{verbs: "archive", flags: "--remote", risk: network},
	{verbs: "remote", actions: "set-url", risk: redirectsPushes},
	{verbs: "rebase filter-branch filter-repo replace update-ref fast-import", risk: rewrites},
	{verbs: "commit", flags: "--amend", risk: rewrites},
	{verbs: "submodule", flags: "-f --force", risk: "discards uncommitted work in a submodule"},
	{verbs: "branch", flags: "-D -M -C -f --force", risk: "drops or moves a branch, whose commits may then be lost"},
	{verbs: "checkout switch", flags: "-B -C --force-create", risk: "may move a branch, whose commits are then lost"},
	{verbs: "tag", flags: "-d -f --delete --force", risk: "drops or moves a tag"},
	{verbs: "reflog", actions: "expire delete drop", risk: "erases the record of earlier commits"},
	{verbs: "gc", flags: "--prune", risk: "erases unreachable commits"},
	{verbs: "prune", risk: "erases unreachable commits"},
	{verbs: "credential credential-store credential-cache", risk: "reads secrets"},
}

const (
	redirectsPushes = "changes where pushes go"
	// gitPlain are further subcommands, which need no look for an alias.
	gitPlain argv.List = "add commit merge cherry-pick revert apply am init tag branch bisect remote format-patch"
	// gitValued are flags that take a value, in the subcommands that are read closely.
	gitValued argv.List = "-m -F --message --file --author --format --sort"
)

func (c *call) git() {
	o := argv.Lead(c.args, "-C -c --git-dir --work-tree --namespace --config-env")
	g := git{call: c, verb: o.Operand(0), rest: o.From(1), overrides: o.Values("-c")}
	g.globals(o)
	if !argv.Known(g.verb) || !argv.Bounded(c.args[:len(c.args)-len(g.rest)]...) {
		c.unreadable("has a subcommand or a global flag that is known only at run time")
	}
	if !g.steered {
		c.Plain, c.Trusted = slices.Concat(c.Plain[:1], o.Operands), "ssh git gh netrc"
		c.kindOf(1)
	}
	g.subcommand()
	c.ReadOnly = c.ReadOnly && !g.steered
	c.Signs = c.Signs && !g.steered
	if !c.ReadOnly && g.verb != "clone" && g.verb != "init" {
		if !workspace.Within(c.Places.Root, c.Dir) {
			c.touch(Change, ".")
		}
		c.touch(Change, o.Values("--git-dir --work-tree")...)
	}
}

func (g *git) globals(o argv.Options) {
	for _, f := range o.Flags {
		switch {
		case f.Name == "-C":
			g.Dir = g.resolve(f.Value)
		case f.Name == "-c":
			key, value, _ := strings.Cut(f.Value, "=")
			g.steered = true
			if !places.HarmlessGitKey(key) && !strings.HasPrefix(strings.ToLower(key), "alias.") {
				g.Runs = append(g.Runs, strings.TrimPrefix(value, "!"))
			}
		case !argv.List("-P --no-pager --no-optional-locks --literal-pathspecs --version -v").Has(f.Name):
			g.steered = true
		}
	}
}

func (g *git) resolve(path string) string {
	if !argv.Bounded(path) {
		return argv.Unknown
	}
	return script.Resolve(g.Dir, script.Join(g.Dir, path))
}

func (g *git) is(use gitUse) bool {
	if !use.verbs.Has(g.verb) {
		return false
	}
	o := argv.Parse(g.rest, gitValued)
	return use.flags+use.actions == "" || o.Has(use.flags) || use.actions.Has(cmp.Or(o.Operand(0), "-"))
}

// isPlainly is like is, but the action must come first: in git stash -- list it is a path.
func (g *git) isPlainly(use gitUse) bool {
	return g.is(use) && (use.actions == "" || len(argv.Parse(g.rest, "").Operands) == 0 || !argv.IsFlag(g.rest[0]))
}

func (g *git) subcommand() {
	if g.verb == "" || slices.ContainsFunc(gitReads, g.isPlainly) || g.lists() {
		g.read()
		return
	}
	if i := slices.IndexFunc(gitRisks, g.is); i >= 0 && !g.resumes() {
		g.Risk = gitRisks[i].risk
		g.Signs = g.Risk == network
		g.Grave = !g.Signs && gitRisks[i].flags+gitRisks[i].actions != ""
	}
	g.nested()
	g.settings()
	switch g.verb {
	case "push", "send-pack":
		g.push()
	case "config":
		g.config()
	case "clone", "init", "worktree":
		g.create()
	default:
		if !g.discards() && g.Risk == "" && !gitPlain.Has(g.verb) {
			g.alias()
		}
		if g.verb == "add" || g.verb == "apply" {
			g.mention(Read, g.rest)
		}
	}
}

// resumes reports whether the command only ends or goes on with what another began.
func (g *git) resumes() bool {
	return len(g.rest) == 1 && argv.List("--abort --continue").Has(g.rest[0])
}

// lists reports whether branch, tag or symbolic-ref only shows what there is.
func (g *git) lists() bool {
	const (
		selects argv.List = "-l --list --contains --no-contains --merged --no-merged --points-at"
		shows   argv.List = "-a -r -v -n -i --all --remotes --verbose --show-current --sort --format --color --no-color --column"
	)
	o := argv.Parse(g.rest, "--sort --format -n?")
	if g.verb == "symbolic-ref" {
		return slices.Equal(argv.Without(g.rest, "-q --quiet --short", 0), []string{"HEAD"})
	}
	return (g.verb == "branch" || g.verb == "tag") && argv.Known(g.rest...) && (len(o.Operands) == 0 || o.Has(selects)) &&
		!slices.ContainsFunc(o.Flags, func(f argv.Flag) bool { return !selects.Has(f.Name) && !shows.Has(f.Name) })
}

func (g *git) read() {
	active := argv.List("--output --ext-diff --textconv --filters --show-signature --help")
	if g.verb == "grep" {
		active += " -O --open-files-in-pager"
	}
	// After --, every argument is a path.
	flags := g.rest
	if i := slices.Index(flags, "--"); i >= 0 && argv.Bounded(flags...) {
		flags = slices.DeleteFunc(slices.Clone(flags), func(arg string) bool { return !argv.Known(arg) })
	}
	g.ReadOnly = !argv.MayHave(argv.Without(flags, "--text", 0), active)
	o := argv.Parse(g.rest, "-e -S -G --output --grep")
	g.touch(Overwrite, o.Values("--output")...)
	op, paths := Look, o.Operands
	if argv.List("show diff blame annotate cat-file grep").Has(g.verb) || o.Has("-p --patch") {
		op = Read
	}
	if g.verb == "grep" && !o.Has("-e") {
		paths = o.From(1)
	}
	for _, path := range paths {
		g.touch(op, path[strings.Index(path, ":")+1:]) // as in HEAD:file
	}
}

// nested notes the commands that a subcommand is told to run.
func (g *git) nested() {
	o := argv.Parse(g.rest, "-x --exec --extcmd --upload-pack --receive-pack --tree-filter --index-filter")
	switch lead := argv.Lead(g.rest, ""); {
	case g.verb == "submodule" && lead.Operand(0) == "foreach":
		g.Runs = append(g.Runs, strings.Join(argv.Lead(lead.From(1), "").Operands, " "))
	case g.verb == "bisect" && lead.Operand(0) == "run":
		g.Runs = append(g.Runs, argv.Join(lead.From(1)))
	case g.verb == "rebase" || g.verb == "difftool":
		g.Runs = append(g.Runs, o.Values("-x --exec --extcmd")...)
	case argv.List("push fetch pull clone ls-remote archive filter-branch").Has(g.verb):
		code := o.Values("--exec --upload-pack --receive-pack --tree-filter --index-filter")
		g.Runs = append(g.Runs, code...)
		g.steered = g.steered || len(code) > 0
	}
}

// create handles the subcommands that make a folder.
func (g *git) create() {
	o := argv.Parse(g.rest, "-b -B -o -c -u -j --branch --depth --origin --config --template --filter --initial-branch --separate-git-dir")
	g.steered = g.steered || o.Has("-c -u --config --template")
	g.touch(Change, o.Values("--separate-git-dir")...)
	switch {
	case g.verb == "init":
		g.touch(Change, cmp.Or(o.Operand(0), "."))
	case g.verb == "clone":
		g.touch(Change, cmp.Or(o.Operand(1), "."))
		if isRemote(o.Operand(0)) || !argv.Known(o.Operand(0)) {
			g.Risk, g.Signs = network, true
		}
	case o.Operand(0) == "remove" && o.Has("-f --force"):
		g.grave("discards the uncommitted work in a worktree")
		g.touch(Delete, o.Operand(1))
	default:
		g.touch(Change, o.Operand(1))
	}
}

// alias has the command run what its subcommand stands for, if that is an alias.
func (g *git) alias() {
	expansion := ""
	for _, override := range g.overrides {
		if key, value, _ := strings.Cut(override, "="); strings.EqualFold(key, "alias."+g.verb) {
			expansion = value
		}
	}
	if expansion = cmp.Or(expansion, g.Repo.Alias(g.verb)); expansion == "" {
		return
	}
	code, shell := strings.CutPrefix(expansion, "!")
	if !shell {
		var overrides []string
		for _, override := range g.overrides {
			overrides = append(overrides, "-c", override)
		}
		code = "git " + argv.Join(overrides) + " " + code
	}
	g.Runs = append(g.Runs, code+" "+argv.Join(g.rest))
	g.ReadOnly = !shell
}

func (g *git) exists(path string) bool {
	_, err := os.Lstat(script.Join(g.Dir, path))
	return err == nil
}
