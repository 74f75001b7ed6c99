package hint

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"tenon/internal/sandbox/plan"
	"tenon/internal/workspace"
)

// paths returns the resolved paths that a text seems to name, the last first, as an
// error puts its program before its file.
func (e evidence) paths(text string) []string {
	const most = 200
	text = strings.NewReplacer("unix://", " ", "${HOME}", "~", "$HOME", "~").Replace(text)
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`‘’“”:;,=()<>[]|", r) })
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
	for _, path := range e.paths(e.Command + "\n" + e.lines("no such file", "denied", "not permitted", "enoent", "read-only")) {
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

func (e evidence) write() string {
	readOnly := e.lines("read-only file system", "erofs")
	denied := e.lines("permission denied", "not permitted", "eacces", "resource busy")
	pins := e.Plan.Rules.Pins(e.Plan.Protected)
	for _, path := range e.paths(denied + readOnly) {
		if plan.Covers(e.Plan.Protected, path) || slices.Contains(pins, path) && e.says("resource busy") {
			return "the sandbox protects " + path + "; only the user can change it"
		}
		if e.Plan.Rules.At(path) != plan.Read || isProgram(path) || plan.Covers([]string{"/proc", "/sys", "/dev"}, path) {
			continue
		}
		if filepath.Ext(path) == ".lock" { // it is renamed over its file
			path = filepath.Dir(path)
		}
		return ask("a write outside the project", "path:"+path)
	}
	if readOnly != "" {
		return ask("a write outside the project", "path:THE_FILE_OR_FOLDER")
	}
	return ""
}

// isProgram tells the name with which an error starts from the file that it is about.
func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
