package script

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"tenon/internal/policy/argv"
	"tenon/internal/workspace"
)

// output returns what a command prints, for the few that scripts build arguments from.
func (r *reader) output(args []string, s state) string {
	name, o := args[0], argv.Parse(args[1:], "")
	plain := len(o.Flags) == 0 && argv.Bounded(args...)
	switch {
	case name == "echo":
		return echo(args[1:])
	case name == "printf":
		return printf(args[1:])
	case name == "pwd" && plain:
		return s.dir + "\n"
	case name == "cat" && len(args) == 1:
		return r.input.Text
	case name == "dirname" && plain && len(args) == 2:
		return filepath.Dir(filepath.Clean(args[1])) + "\n"
	case name == "basename" && plain && len(args) > 1:
		return strings.TrimSuffix(filepath.Base(args[1]), o.Operand(1)) + "\n"
	case name == "realpath" && plain && len(args) == 2:
		return s.moveTo(args[1], true).dir + "\n"
	case name == "which" && plain && len(args) == 2, name == "command" && len(args) == 3 && args[1] == "-v":
		return o.Operand(0) + "\n"
	case name == "go" && argv.List("env/GOPATH env/GOROOT").Has(strings.Join(args[1:], "/")) && len(s.steeringEnv()) == 0:
		return "/go" + argv.Some + "\n" // some folder outside the workspace
	case name == "mktemp":
		return r.mktemp(argv.Parse(args[1:], "-p --suffix"), s) + "\n"
	case printsNumbers(name, o):
		return argv.Some + "\n"
	case slices.Equal(args, []string{"git", "rev-parse", "--show-toplevel"}) && workspace.Within(r.places.Root, s.realDir):
		return r.places.Root + "\n"
	}
	return r.listing(name, args[1:])
}

func echo(args []string) string {
	end := "\n"
	for ; len(args) > 0 && argv.IsFlag(args[0]) && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		if strings.Contains(args[0], "n") {
			end = ""
		}
	}
	// Whether echo reads escapes depends on the shell.
	text := strings.Join(args, " ")
	if strings.Contains(text, `\`) {
		return unescape(text) + end + argv.Unknown
	}
	return text + end
}

func printf(args []string) string {
	if len(args) == 0 || strings.Count(args[0], "%") != strings.Count(args[0], "%s") {
		return argv.Unknown
	}
	var out strings.Builder
	for rest := args[1:]; ; {
		text, used, err := expand.Format(&expand.Config{}, args[0], rest)
		if err != nil || out.Len() > maxValue {
			return argv.Unknown
		}
		out.WriteString(text)
		if rest = rest[used:]; used == 0 || len(rest) == 0 {
			return out.String()
		}
	}
}

func printsNumbers(name string, o argv.Options) bool {
	switch name {
	case "nproc", "seq":
		return len(o.Flags) == 0
	case "wc":
		return len(o.Operands) == 0
	case "date":
		return len(o.Operands) == 1 && strings.HasPrefix(o.Operands[0], "+%") && strings.Trim(o.Operands[0], "+%-_:YmdHMSsNFT") == ""
	}
	return false
}

func (r *reader) mktemp(o argv.Options, s state) string {
	dir := cmp.Or(append(o.Values("-p --tmpdir"), r.value(s, "TMPDIR"), "/tmp")...)
	if dir == argv.Unknown && r.looseVariables {
		dir = "/tmp"
	}
	path := cmp.Or(o.Operand(0), "tmp.") + argv.Some
	if len(o.Operands) == 0 || o.Has("-p -t --tmpdir") {
		path = Join(dir, path)
	}
	r.made[filepath.Clean(Join(s.dir, path))] = o.Has("-d --directory")
	return path
}

// isListing reports whether text stands for the names of some files.
func isListing(text string) bool {
	return argv.Bounded(text) && strings.Contains(text, "/"+argv.Some) && strings.Count(text, "\n") == 1
}

// listing returns what a command prints if that is the names of files below the
// working folder, or a selection of such names from its input.
func (r *reader) listing(name string, args []string) string {
	o := argv.Parse(args, "-n -e -g -t --include --exclude --exclude-dir --glob --type")
	searches, picks := name == "grep" || name == "rg", len(o.Operands) == 0
	if searches {
		picks = len(o.Operands) == 1 && !slices.ContainsFunc(o.Flags, func(f argv.Flag) bool { return !argv.List("-v -i -E -F -z").Has(f.Name) })
	}
	switch {
	case picks && argv.List("sort head tail grep").Has(name) && strings.Contains(r.input.Text, "/"+argv.Some):
		return r.input.Text
	case slices.ContainsFunc(o.Operands, LeavesFolder):
	case searches && o.Has("-l -L --files-with-matches"),
		name == "git" && (o.Operand(0) == "ls-files" || o.Has("--name-only") || o.Operand(0) == "grep" && o.Has("-l")),
		name == "ls" && len(o.Flags) == 0, name == "gofmt" && o.Has("-l"):
		return "./" + argv.Some + "\n"
	}
	return argv.Unknown
}
