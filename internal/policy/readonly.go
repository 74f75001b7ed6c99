package policy

import (
	"slices"
	"strings"
)

// readOnly reports whether a program changes nothing and runs nothing else with these arguments.
func readOnly(name string, args []string) bool {
	switch name {
	case "basename", "cat", "cd", "cmp", "cut", "diff", "dirname", "du", "echo", "false", "grep", "head", "ls", "nl",
		"pwd", "realpath", "seq", "sleep", "stat", "tail", "tr", "true", "uname", "wc", "which", "yes":
		return true
	case "find":
		return !hasPrefixed(args, "-delete", "-exec", "-ok", "-fprint", "-fls")
	case "rg":
		return !hasPrefixed(args, "--pre", "--hostname-bin")
	case "git":
		return len(args) > 0 && slices.Contains([]string{"status", "log", "diff", "show", "blame", "ls-files", "rev-parse"}, args[0]) &&
			!hasPrefixed(args, "--ou", "--ext")
	}
	return false
}

func hasPrefixed(args []string, prefixes ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(arg, p) })
	})
}
