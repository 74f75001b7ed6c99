package hint

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/sandbox/plan"
	"tenon/internal/workspace"
)

// paths returns the resolved paths that a text seems to name, the last first, as an
// error puts its program before its file.
func (e evidence) paths(text string) []string {
	const most = 200
	text = strings.NewReplacer("unix://", " ", "${HOME}", "~", "$HOME", "~").Replace(text)
	words := wordsOf(text)
	var paths []string
	for _, word := range slices.Backward(words) {
		word = strings.TrimRight(word, ".?")
		if !strings.ContainsAny(word, "/.") || strings.HasPrefix(word, "//") || len(paths) == most {
			continue
		}
		if path, err := workspace.Resolve(e.Plan.Dir, workspace.ExpandHome(e.Places.Home, word)); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// wordsOf splits a text at blanks and punctuation. An absolute path may have blanks
// if it stands in quotes or between colons.
func wordsOf(text string) (words []string) {
	pattern := regexp.MustCompile(`(?:['"‘]|: )(/(?:[^\s:'"’]| [^\s:/'"’])+)(?:['"’]|:)|([^\s"'\x60‘’“”:;,=()<>[\]|]+)`)
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		words = append(words, match[1]+match[2])
	}
	return words
}

// lines returns the lines of the output that have one of the phrases.
func (e evidence) lines(phrases ...string) string {
	var found strings.Builder
	for line := range strings.Lines(e.text) {
		if containsAny(strings.ToLower(line), phrases...) {
			found.WriteString(line)
		}
	}
	return found.String()
}

func (e evidence) socket() string {
	if e.says("connecting to agent", "connection to your authentication agent") {
		if agent := e.agent("ssh"); agent != "" {
			return ask("the ssh agent", "socket:"+agent)
		}
	}
	if !e.says("connect", "socket", "dial unix", "errno") {
		return ""
	}
	for _, path := range e.paths(e.Command + "\n" + e.text) {
		info, err := os.Stat(path)
		if err == nil && info.Mode().Type() == os.ModeSocket && !plan.Covers(e.Plan.Sockets, path) && !plan.Covers(e.Places.Own, path) {
			return ask("a socket", "socket:"+path)
		}
	}
	return ""
}

func (e evidence) namesDotfile() bool { return strings.Contains(e.Command, "/.") }

func (e evidence) isHidden(path string) bool {
	_, exists := plan.Existing(path)
	return exists && e.Plan.Rules.At(path) == plan.Hidden
}

func (e evidence) hidden() string {
	for _, path := range e.paths(e.Command + "\n" + e.lines("no such file", "denied", "not permitted", "enoent", "read-only", "non-readable")) {
		if e.Plan.Rules.At(path) != plan.Hidden {
			continue
		}
		credentials := e.Places.Credentials()
		for _, name := range slices.Sorted(maps.Keys(credentials)) {
			if plan.Covers(credentials[name], path) {
				return ask("a credential", "credential:"+name)
			}
		}
		return "the sandbox hides " + path + " from every command, as it is Tenon's own"
	}
	return ""
}

// made explains the failure of a command that wanted to make a granted path itself.
func (e evidence) made() string {
	if e.Plan.Made == nil || !e.says("exists", "is a directory", "not a directory") {
		return ""
	}
	return "the sandbox can open only what exists, so it made " + strings.Join(e.Plan.Made, " and ") + " before the command ran"
}

// push finds a repository on this machine, of which git does not say why it cannot write there.
func (e evidence) push() string {
	if !e.says("unable to create temporary object directory") {
		return ""
	}
	for _, path := range e.paths(e.lines("failed to push")) {
		if e.Plan.Rules.At(path) == plan.Read {
			return ask("a write outside the project", "path:"+path)
		}
	}
	return ""
}

func (e evidence) write() string {
	readOnly := e.lines("read-only file system", "erofs")
	denied := e.lines("permission denied", "not permitted", "eacces", "resource busy")
	pins := e.Plan.Rules.Pins(e.Plan.Protected)
	for _, line := range slices.Backward(strings.Split(denied+readOnly, "\n")) {
		for _, path := range e.paths(line) {
			if plan.Covers(e.Plan.Protected, path) || slices.Contains(pins, path) && e.says("resource busy") {
				return "the sandbox protects " + path + "; only the user can change it"
			}
			if changesFolder(line, path) && !isProgram(path) {
				path = filepath.Dir(path)
			}
			if e.Plan.Rules.At(path) == plan.Read && !isSystem(path) && !isProgram(path) {
				return ask("a write outside the project", "path:"+path)
			}
		}
	}
	if readOnly != "" {
		return ask("a write outside the project", "path:THE_FILE_OR_FOLDER")
	}
	return ""
}

// changesFolder reports whether an error is about removing, renaming or linking a
// file, which takes the right to write its folder. A lock is renamed over its file.
func changesFolder(line, path string) bool {
	line = strings.ToLower(strings.ReplaceAll(line, path, ""))
	return filepath.Ext(path) == ".lock" || strings.HasPrefix(line, "mv: ") || strings.HasPrefix(line, "ln: ") ||
		containsAny(line, "remove", "unlink", "rename", "temporary file", "cp: cannot create directory")
}

func isSystem(path string) bool { return plan.Covers([]string{"/proc", "/sys", "/dev"}, path) }

// isProgram tells the name with which an error starts from the file that it is about.
func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
