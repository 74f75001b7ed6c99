package script

import (
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/policy/argv"
)

// A Search is what the arguments of find ask for.
type Search struct {
	// Roots are where it looks, and Found stands for the paths that it may find.
	Roots, Found []string
	// Commands are run for them, and have {} for a path.
	Commands [][]string
	// Outputs are the files that it writes.
	Outputs []string
	Deletes bool
}

// ParseFind reads the arguments of find.
func ParseFind(args []string) Search {
	var f Search
	for len(args) > 0 && argv.List("-H -L -P -E -X -x -s -O* --").Matches(args[0]) {
		args = args[1:]
	}
	for ; len(args) > 0 && !argv.IsFlag(args[0]) && args[0] != "(" && args[0] != "!"; args = args[1:] {
		f.Roots = append(f.Roots, args[0])
	}
	if len(f.Roots) == 0 {
		f.Roots = []string{"."}
	}
	tests := args
	for i := 0; i < len(args); i++ {
		at := i
		switch args[i] {
		case "-delete":
			f.Deletes = true
		case "-exec", "-execdir", "-ok", "-okdir":
			for i++; i < len(args) && args[i] != ";" && (args[i] != "+" || args[i-1] != "{}"); {
				i++
			}
			f.Commands = append(f.Commands, args[at+1:i])
		case "-fprint", "-fprint0", "-fprintf", "-fls":
			f.Outputs = append(f.Outputs, args[i+1:min(i+2, len(args))]...)
		case "-files0-from":
			f.Roots = []string{argv.Unknown}
		default:
			continue
		}
		tests = args[:min(at, len(tests))]
	}
	f.Found = found(f.Roots, wantedNames(tests, slices.Contains(args[len(tests):], "-o")))
	return f
}

func found(roots, names []string) []string {
	var paths []string
	for _, root := range roots {
		below := strings.TrimSuffix(root, "/") + "/" + argv.Some
		if len(names) == 0 {
			paths = append(paths, root, below)
		}
		for _, name := range names {
			paths = append(paths, below+"/"+name)
		}
	}
	return paths
}

// wantedNames returns the names that all found files have, or none if that is not sure.
func wantedNames(tests []string, moreAlternatives bool) []string {
	var names []string
	isName := argv.List("-name -iname").Has
	for i := 0; i+1 < len(tests); i++ {
		switch test, next := tests[i], tests[i+1]; {
		case argv.List("! -not").Has(test) && (isName(next) || next == "("):
			return nil
		case argv.List("-o -or ,").Has(test) && (!isName(next) || len(names) == 0):
			return nil
		case isName(test) && strings.Trim(next, "*?.") == "":
			return nil
		case isName(test):
			names = append(names, strings.ReplaceAll(next, "*", argv.Some))
		}
	}
	if moreAlternatives {
		return nil
	}
	return names
}

// find reads the commands that find runs, and returns what it prints.
func (r *reader) find(c Command, s state) string {
	r.record(c, s)
	f := ParseFind(c.Args[1:])
	if slices.Contains(c.Args, "-execdir") || slices.Contains(c.Args, "-okdir") {
		for i, path := range f.Found {
			f.Found[i] = Join(s.realDir, path)
		}
		s = s.moveTo(filepath.Join(f.Roots[0], argv.Some), true)
	}
	for _, args := range f.Commands {
		if len(args) > 0 {
			r.each(Command{Args: args, Globs: c.Globs}, "{}", f.Found, s)
		}
	}
	if len(f.Commands) > 0 || slices.Contains(c.Args, "-printf") {
		return argv.Unknown
	}
	return strings.Join(f.Found, "\n") + "\n"
}
