package effect

import (
	"strings"

	"tenon/internal/places"
	"tenon/internal/policy/argv"
)

// gitSettings lists the subcommands that record something in the repository's config.
var gitSettings = []struct {
	use  gitUse
	keys string
}{
	{gitUse{verbs: "push pull fetch", flags: "-u --set-upstream"}, "branch.*"},
	{gitUse{verbs: "checkout switch branch worktree"}, "branch.*"},
	{gitUse{verbs: "remote", actions: "add remove rm rename set-url set-branches"}, "remote.*.url remote.*.pushurl remote.*.fetch branch.*"},
	{gitUse{verbs: "submodule"}, "submodule.*.url submodule.*.active"},
}

func (g *git) settings() {
	for _, row := range gitSettings {
		if g.is(row.use) {
			g.Settings = append(g.Settings, strings.Fields(row.keys)...)
		}
	}
}

func (g *git) config() {
	o, action := parseConfig(g.rest)
	switch files := o.Values("-f --file"); {
	case action == "get":
		g.ReadOnly = argv.Known(g.rest...)
		g.touch(Read, files...)
	case len(files) > 0:
		g.touch(Change, files...)
	case o.Has("--global --system"):
		g.Floor = "changes the user's git settings"
	case action == "edit":
		g.Floor = "edits git's config"
	case strings.HasSuffix(action, "-section"):
		for _, section := range o.Operands {
			g.set(section + ".url")
		}
	default:
		g.set(o.Operand(0))
	}
}

// parseConfig reads the arguments of git config, and says what it is to do in the
// words of its newer form. What follows the key is a value, even if it looks like a flag.
func parseConfig(args []string) (o argv.Options, action string) {
	const (
		actions argv.List = "get list set unset edit rename-section remove-section"
		valued  argv.List = "-f -t --file --blob --type --default --comment --value"
	)
	if o = argv.Lead(args, valued); actions.Has(o.Operand(0)) {
		rest := argv.Lead(o.From(1), valued)
		rest.Flags = append(rest.Flags, o.Flags...)
		return rest, strings.Replace(o.Operand(0), "list", "get", 1)
	}
	switch {
	case o.Has("-e --edit"):
		action = "edit"
	case o.Has("--rename-section --remove-section"):
		action = "remove-section"
	case o.Has("--unset-all --add --replace-all"):
	case len(o.Operands) < 2 && argv.Bounded(o.Operands...), o.Has("-l --list --get-all --get-regexp --get-urlmatch"):
		action = "get"
	}
	return o, action
}

func (g *git) set(key string) {
	switch {
	case !argv.Known(key):
		g.unreadable("changes a git setting that is known only at run time")
	case !places.HarmlessGitKey(key):
		g.Floor = "changes the git setting " + key + ", which is not known to be harmless"
	default:
		g.Settings = append(g.Settings, key)
		if strings.HasSuffix(strings.ToLower(key), "url") {
			g.grave(redirectsPushes)
		}
	}
}
