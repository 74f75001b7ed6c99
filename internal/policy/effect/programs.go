package effect

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/policy/argv"
)

// runners start a program of the project. The words after the verb are that command.
var runners = []habit{
	{names: "uv poetry pipenv pdm hatch conda micromamba", verbs: "run"},
	{names: "bundle pnpm yarn npm direnv mise", verbs: "exec"},
}

// other handles every program that is not known by what it does to files.
func (c *call) other() {
	if c.describesItself() {
		c.ReadOnly = true
		return
	}
	c.mention(Mention, c.args)
	c.kindOfProgram()
	if i := slices.IndexFunc(habits, c.has); i >= 0 && !c.staysLocal(habits[i]) {
		h := habits[i]
		c.Risk, c.Trusted, c.Signs = h.risk, h.trusted, h.trusted != ""
	} else if !argv.Bounded(c.args[:min(1, len(c.args))]...) && c.hasHabits() {
		c.unreadable("has a subcommand that is known only at run time")
	}
	switch {
	case argv.List("npx bunx pnpx").Has(c.name):
		c.npx(c.args)
	case len(c.args) > 0 && argv.List("npm/exec npm/x bun/x").Has(c.name+"/"+c.args[0]):
		c.npx(c.args[1:])
	case slices.ContainsFunc(runners, c.has):
		rest := argv.Lead(argv.Verbs(c.args)[0][1:], "-n -p --with --python --project --group --extra").Operands
		c.Runs = append(c.Runs, argv.Join(rest))
		c.Kind = slices.Concat(c.Plain[:len(c.Plain)-len(rest)], rest[:min(1, len(rest))])
		if len(rest) == 0 || isInterpreter(argv.Program(rest[0])) {
			c.Kind = nil
		}
	case c.name == "go" && slices.Contains(c.args, "clean") && slices.Contains(c.args, "-modcache"):
		c.grave("empties the module cache of all projects")
	case c.name == "ssh" || c.name == "scp" || c.name == "sftp":
		// These flags can name a local command, which would run with the keys in reach.
		c.Signs = !argv.Parse(c.args, "-o -F -S").Has("-F -S") && !strings.Contains(strings.ToLower(strings.Join(c.args, " ")), "command")
	}
}

// describesItself reports whether a toolchain only prints its version or settings. Those
// that a project's files can replace with another program, as cargo and yarn, are left out.
func (c *call) describesItself() bool {
	const toolchains argv.List = "node npm python python3 ruby perl php java javac gcc g++ clang make cmake docker pip pip3 uv"
	if len(c.args) == 0 {
		return false
	}
	if c.name == "go" {
		return c.args[0] == "env" && !argv.MayHave(c.args, "-w -u --w --u") || slices.Equal(c.args, []string{"version"})
	}
	return len(c.args) == 1 && (toolchains.Has(c.name) && argv.List("--version -version").Has(c.args[0]) ||
		argv.List("node/-v npm/-v python/-V python3/-V").Has(c.name+"/"+c.args[0]))
}

// kindOfProgram sets Kind for a program that may have subcommands.
func (c *call) kindOfProgram() {
	const (
		anything argv.List = "sudo doas pkexec run0 su runuser env exec eval let source . time nohup setsid watch xargs parallel flock ssh"
		nested   argv.List = "gh glab aws az gcloud"
		groups   argv.List = "run compose mod pip tool container image"
	)
	switch {
	case anything.Has(c.name), len(c.Plain) > 1 && argv.IsFlag(c.Plain[1]) && c.hasHabits():
	case nested.Has(c.name), len(c.args) > 0 && groups.Has(c.args[0]):
		c.kindOf(2)
	default:
		c.kindOf(1)
	}
}

// npx is ordinary for a program that the project has installed, and downloads any other.
func (c *call) npx(args []string) {
	o := argv.Lead(args, "-p -c --package --call")
	c.Runs = append(o.Values("-c --call"), argv.Join(o.Operands))
	if c.Kind = nil; len(o.Operands) > 0 && !isInterpreter(argv.Program(o.Operands[0])) {
		c.Kind = c.Plain[:len(c.Plain)-len(o.Operands)+1]
	}
	for dir := c.Dir; !o.Has("-p --package"); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "node_modules", ".bin", o.Operand(0))); err == nil {
			return
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	if !o.Has("--no-install --offline") {
		c.Risk = installs
	}
}

// tenon handles Tenon's own command line, through which a model could widen its own rights.
func (c *call) tenon() {
	const guarded argv.List = "policy/trust policy/revoke settings/set settings/unset settings/key bundle/install bundle/upgrade bundle/uninstall"
	c.other()
	for _, tail := range argv.Verbs(c.args) {
		for _, rest := range argv.Verbs(tail[1:]) {
			if guarded.Has(tail[0] + "/" + rest[0]) {
				c.Floor = "changes Tenon's own rules, approvals, keys or trust"
			} else if tail[0] == "gov" && forPeople(rest) {
				c.Floor = onlyPeople
			}
		}
	}
	if argv.MayHave(c.args, "-y --yes --sandbox --trust-project --trust-hooks") {
		c.grave("may start Tenon with wider rights")
	}
}

const onlyPeople = "confirms, approves or accepts work, which only a person may do"

// forPeople reports whether the arguments of tenon gov give a person's word, or lift the commit guard.
func forPeople(args []string) bool {
	return argv.List("approve accept").Has(args[0]) || args[0] == "gate" && argv.MayHave(args, "--confirm") ||
		args[0] == "loop" && slices.Contains(args, "approve") || args[0] == "hooks" && slices.Contains(args, "uninstall")
}

// signsForTenon reports whether ssh-keygen would sign in the namespace of tenon gov.
func (c *call) signsForTenon() bool {
	has := func(end string) bool {
		return slices.ContainsFunc(c.args, func(arg string) bool { return strings.HasSuffix(arg, end) })
	}
	return c.name == "ssh-keygen" && has("sign") && has("tenon-gov")
}
