package plan

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// makeGranted makes a granted path that is missing, as only what exists can be
// opened, and reports whether it did. It goes by what the command does with the path.
func makeGranted(path, command string) bool {
	if !missing(path) {
		return false
	}
	name := filepath.Base(path)
	// targets reports whether the path ends a word that follows the pattern.
	targets := func(pattern string) bool {
		word := `[^;&|]*` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `["']?($|[\s;&|)])`
		return regexp.MustCompile(`(` + pattern + `)` + word).MatchString(command)
	}
	switch {
	case targets(`\b(mv|ln)\s|\bcp\s+(-\S+\s+)*(-[a-zA-Z]*[arR]|--recursive|--archive)`):
		return false // they would put their result inside a folder of that name
	case targets(`\bmkdir\s`), strings.Contains(command, name+"/"):
	case targets(`>|\b(touch|tee|cp)\s|\s-o\s`), hasExtension(name):
		return makeFile(path) == nil
	}
	return os.MkdirAll(path, 0o777) == nil
}

func makeFile(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	return file.Close()
}
