package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/policy/argv"
	"tenon/internal/policy/effect"
	"tenon/internal/policy/script"
	"tenon/internal/workspace"
)

// A file is a path that a step touches.
type file struct {
	op effect.Op
	// path has its links resolved, and named is as it was written, made absolute.
	path, named string
	// byTool is set for a file tool, which records what it replaces.
	byTool bool
}

func (f file) writes() bool { return f.op >= effect.Change }

// toolFile makes a file of a path that a tool has resolved. If the tool failed to, the path is unknown.
func toolFile(op effect.Op, path string) file {
	if !filepath.IsAbs(path) {
		path = argv.Unknown
	}
	return file{op: op, path: path, named: path, byTool: true}
}

// sinks can be read and written without any effect.
const sinks argv.List = "/dev/null /dev/stdin /dev/stdout /dev/stderr /dev/tty /dev/zero /dev/random /dev/urandom /dev/fd/*"

// locate resolves a path that a command touches, and reports whether it matters.
func locate(dir string, t effect.Touch) (file, bool) {
	full := script.Join(dir, t.Path)
	if strings.HasPrefix(t.Path, argv.Unknown) {
		full = t.Path
	}
	f := file{op: t.Op, named: filepath.Clean(full)}
	switch {
	case sinks.Matches(filepath.ToSlash(f.named)) && t.Op < effect.Move && !strings.Contains(full, ".."):
		return f, false
	case strings.HasPrefix(full, argv.Unknown):
		f.path, f.named = full, full
	case t.Op >= effect.Move && !argv.List(". ..").Has(filepath.Base(full)) && !strings.HasSuffix(full, "/"):
		// It is a link itself that is removed, not its target.
		parent, name := filepath.Split(full)
		f.path = filepath.Join(script.Resolve(dir, parent), name)
	default:
		f.path = script.Resolve(dir, full)
	}
	// Dots after an unknown part lead to no known place.
	if !argv.Bounded(full) && argv.Bounded(f.path) {
		f.path = full
	}
	return f, true
}

// within is like workspace.Within, but ignores letter case, as a file system may.
func within(dir, path string) bool {
	n := len(dir)
	return n > 0 && len(path) >= n && (len(path) == n || os.IsPathSeparator(path[n]) || os.IsPathSeparator(dir[n-1])) &&
		strings.EqualFold(dir, path[:n])
}

func withinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(dir, path) })
}

func holdsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return within(dir, path) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// parts returns the names in a path, in lower case.
func parts(path string) []string {
	return strings.Split(strings.ToLower(filepath.ToSlash(path)), "/")
}

func (p *Policy) show(path string) string {
	if path == p.Places.Root || !filepath.IsAbs(path) {
		return path
	}
	return workspace.Display(p.Places.Root, path)
}

// weigh raises a step's class by the files that it touches.
func (j *judgement) weigh(s *step) {
	deleted := 0
	for _, f := range s.files {
		if why := j.forbidden(f); why != "" {
			s.forbid(why)
			return
		}
	}
	for _, f := range s.files {
		why, usual := j.danger(f, &deleted)
		if why == "" {
			continue
		}
		s.risk(why)
		// A folder outside the workspace can be approved as a whole, but not for all commands of a kind.
		s.grave = s.grave || !usual || s.command != nil
	}
}

// danger says why it is risky to touch a file, if it is, and whether that is only
// because the file lies outside the workspace. It counts the files that are deleted.
func (j *judgement) danger(f file, deleted *int) (why string, outside bool) {
	name := j.show(f.path)
	switch {
	case argv.List("/dev/tcp/* /dev/udp/*").Matches(f.named):
		return "uses the network", false
	case f.op == effect.Look:
	case f.op != effect.Change && f.op != effect.Overwrite && f.op != effect.Delete && j.isSecret(f):
		return "reads " + name + ", which may hold secrets", false
	case f.op == effect.Mention && j.guarded(f.path) != "":
		return "may write " + name + ", " + j.guarded(f.path), false
	case f.writes():
		return j.writeDanger(f, deleted)
	}
	return "", false
}

func (j *judgement) writeDanger(f file, deleted *int) (why string, outside bool) {
	name, verb := j.show(f.path), "writes "
	if f.op >= effect.Move {
		verb = "removes "
	}
	switch {
	case !argv.Bounded(f.path):
		return verb + "a path that is known only at run time", false
	case f.op >= effect.Move && within(f.path, j.Places.Root):
		return "removes the whole workspace, " + j.Places.Root, false
	case j.isCredential(f.path):
		return verb + name + ", which holds credentials", false
	case workspace.Within(j.Places.Root, f.path):
		if slices.Contains(parts(name), ".git") {
			return verb + name + ", which belongs to git", false
		}
		if strings.EqualFold(name, ".mcp.json") {
			return verb + name + ", whose servers run outside the sandbox", false
		}
		return j.loss(f, deleted), false
	case j.isTemp(f):
		return "", false
	}
	return verb + name + ", outside the workspace", true
}

// isTemp reports whether a file is scratch. The home folder and the repository may
// lie in a temp folder, and are still not.
func (j *judgement) isTemp(f file) bool {
	return !withinAny(j.Places.GitDirs, f.path) && slices.ContainsFunc(j.temp.get(j.Places.Temp), func(temp string) bool {
		whole := f.path == temp || f.path == filepath.Join(temp, argv.Some)
		return workspace.Within(temp, f.path) && (!whole || f.op < effect.Move) &&
			(!within(j.Places.Home, f.path) || within(j.Places.Home, temp))
	})
}
