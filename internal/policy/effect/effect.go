// Package effect knows what common programs do with their arguments. It says which
// paths they touch, and leaves it to policy to say which paths matter.
package effect

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"tenon/internal/places"
	"tenon/internal/policy/argv"
	"tenon/internal/policy/script"
)

// An Effect is what one command does.
type Effect struct {
	// ReadOnly is set only if it is certain that the command changes nothing.
	ReadOnly bool
	// Risk and Floor say why the command is risky, or never allowed. Each
	// completes "the command …".
	Risk, Floor string
	// Grave marks a risk that is not usual for the command's kind, as a forced push is.
	Grave bool
	// Opaque is set if the arguments do not tell what the command does.
	Opaque bool

	// Dir is the folder that the paths of Touches start from.
	Dir     string
	Touches []Touch
	// Runs is shell code that the command runs in Dir.
	Runs []string

	// Kind is the first arguments, which say what kind of command this is. It is
	// nil if it is not safe to allow all of that kind.
	Kind []string
	// Plain is the arguments without a harmless folder or global flags.
	Plain []string

	// Trusted names the credentials and agents that the program may be shown, and
	// Signs is set if this command needs them.
	Trusted argv.List
	Signs   bool
	// Settings are the harmless git settings that it makes, and Remotes are the
	// remotes that it pushes to, by name or by path.
	Settings, Remotes []string
}

// A Touch is something done to a path, as it was written.
type Touch struct {
	Op   Op
	Path string
}

// An Op is a way to touch a path.
type Op int

// The ops from Change on write.
const (
	Look      Op = iota // sees its name and size
	Read                // sees its content
	Mention             // gives it to a program that may read or write it
	Change              // makes it, adds to it or sets its mode
	Edit                // rewrites a file from its own content
	Overwrite           // replaces its content
	Move                // takes it away whole, to another place
	Delete              // removes it and all below it
)

// A Repo answers questions about the workspace's git repository.
type Repo interface {
	// Branches returns the current branch, "" if there is none, and the default
	// ones: the remotes' HEADs and init.defaultBranch.
	Branches() (current string, defaults []string)
	// Uncommitted returns the modified, staged or untracked files at or below
	// absolute paths, or everywhere if there are none, relative to the root.
	Uncommitted(paths ...string) []string
	// Ignored reports whether git ignores a path, so that no checkpoint covers it.
	Ignored(path string) bool
	// Alias returns what a git alias expands to, or "".
	Alias(name string) string
}

// A Reader tells the effects of the commands of one script, in order.
type Reader struct {
	Places places.Map
	Repo   Repo
	// visited are the branches that earlier commands switched to.
	visited []string
}

// A call is a command whose effect is being worked out.
type call struct {
	Effect
	*Reader
	command script.Command
	name    string
	args    []string
}

// systemFolders hold programs that are what their names say.
const systemFolders argv.List = "/bin /sbin /usr/bin /usr/sbin /usr/local/bin /opt/homebrew/bin"

// Of returns the effect of a command.
func (r *Reader) Of(command script.Command) Effect {
	first := command.Args[0]
	c := call{Reader: r, command: command, name: argv.Program(first), args: command.Args[1:]}
	if systemFolders.Has(path.Dir(first)) {
		first = path.Base(first)
	}
	c.Dir, c.Plain = command.Dir, slices.Concat([]string{first}, c.args)
	if argv.Known(c.name) && argv.Bounded(first) {
		c.dispatch()
	} else {
		c.unreadable("runs a program whose name is known only at run time")
	}
	if first != c.name && strings.ContainsAny(first, `/\`) || len(command.Env) > 0 {
		c.ReadOnly, c.Trusted, c.Signs = false, "", false
	}
	for _, setting := range command.Env {
		if name, value, _ := strings.Cut(setting, "="); argv.List("*_COMMAND *PAGER *EDITOR *ASKPASS GIT_EXTERNAL_DIFF").Matches(name) {
			c.Runs = append(c.Runs, value)
		}
	}
	c.ReadOnly = c.ReadOnly && !command.Background && c.Risk == "" && c.Floor == ""
	return c.Effect
}

func (c *call) dispatch() {
	switch {
	case c.command.Inert:
		c.ReadOnly = true
	case c.name == "git":
		c.git()
	case c.name == "tenon":
		c.tenon()
	case c.signsForTenon():
		c.Floor = onlyPeople
	case c.reads(), c.writes(), c.fetches(), c.formats(), c.interprets():
	default:
		c.other()
	}
}

func (c *call) touch(op Op, paths ...string) {
	for _, path := range paths {
		if path != "" && path != "-" {
			c.Touches = append(c.Touches, Touch{op, path})
		}
	}
}

// mention notes arguments that may be paths, also in the forms --flag=path and @path.
func (c *call) mention(op Op, args []string) {
	for _, arg := range args {
		if name, value, ok := strings.Cut(arg, "="); ok && !strings.Contains(name, "/") {
			arg = value
		}
		if !argv.IsFlag(arg) && !strings.Contains(arg, "\n") && !strings.Contains(arg, "://") {
			c.touch(op, strings.TrimPrefix(arg, "@"))
		}
	}
}

func (c *call) grave(risk string) { c.Risk, c.Grave = risk, true }

func (c *call) unreadable(risk string) { c.Risk, c.Opaque = risk, true }

// kindOf sets Kind to the program and up to n of the plain words after it.
func (c *call) kindOf(n int) {
	end := 1
	for end <= n && end < len(c.Plain) && isWord(c.Plain[end]) {
		end++
	}
	c.Kind = c.Plain[:end]
}

func isWord(arg string) bool {
	return arg != "" && !argv.IsFlag(arg) && strings.Trim(arg, "abcdefghijklmnopqrstuvwxyz0123456789-_:") == ""
}

// Few spells the first of some names, and counts the rest.
func Few(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
