package desktop

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"tenon/internal/atomicfile"
	"tenon/internal/policy/argv"
)

// mark is in each file that Install writes. A file without it is someone else's.
const mark = "Written by tenon desktop install"

var (
	//go:embed entries/tenon.desktop
	desktopEntry string
	//go:embed entries/Info.plist
	serviceInfo string
	//go:embed entries/document.wflow
	serviceDocument string
)

// An Entry is what puts Send to Tenon in one system's menus.
type Entry struct {
	// Command opens the picker. It is spelled for a shell.
	Command string
	files   []file
	// folders are the entry's own, the innermost first.
	folders []string
}

type file struct{ path, content string }

// EntryFor returns the entry of a system, named as by GOOS, that runs program.
func (env Env) EntryFor(system, program string) (e Entry, err error) {
	home := env.Get("HOME")
	if system == "windows" {
		return e, errors.New("there is no entry for Windows; pipe text to tenon send or tenon note instead")
	} else if !filepath.IsAbs(home) {
		return e, errors.New("HOME must name your home folder")
	}
	args := append(env.carried(), program, "desktop", "pick")
	if e.Command, err = shellLine(args); err != nil {
		return e, err
	}
	if system == "darwin" {
		contents := filepath.Join(home, "Library/Services/Send to Tenon.workflow/Contents")
		// In the background, so that the Service ends while the picker is still open.
		script := `text=$(cat); printf %s "$text" | ` + e.Command + " --stdin >/dev/null 2>&1 &"
		e.folders, e.files = []string{contents, filepath.Dir(contents)}, []file{
			{filepath.Join(contents, "Info.plist"), serviceInfo},
			{filepath.Join(contents, "document.wflow"), strings.Replace(serviceDocument, "{script}", html.EscapeString(script), 1)},
		}
		return e, nil
	}
	data := env.Get("XDG_DATA_HOME")
	if !filepath.IsAbs(data) {
		data = filepath.Join(home, ".local/share")
	}
	e.files = []file{{filepath.Join(data, "applications/send-to-tenon.desktop"), strings.ReplaceAll(desktopEntry, "{command}", execLine(args))}}
	return e, nil
}

// carried returns the start of a command that finds the same sessions as this shell, whose variables a menu lacks.
func (env Env) carried() (args []string) {
	for _, name := range []string{"TENON_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
		if value := env.Get(name); filepath.IsAbs(value) {
			args = append(args, name+"="+value)
		}
	}
	if args == nil {
		return nil
	}
	return append([]string{"env"}, args...)
}

func shellLine(args []string) (string, error) {
	for _, arg := range args {
		if !utf8.ValidString(arg) || strings.ContainsFunc(arg, unicode.IsControl) {
			return "", fmt.Errorf("%q cannot be written in a menu entry; use a plainer path", arg)
		}
	}
	return argv.Quote(args...), nil
}

// execLine spells a desktop entry's Exec. Its backslashes are read twice: as a string's, then as a quoted argument's.
func execLine(args []string) string {
	escape := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`)
	words := make([]string, len(args))
	for i, arg := range args {
		if words[i] = strings.ReplaceAll(arg, "%", "%%"); strings.ContainsAny(arg, " \"'\\><~|&;$*?#()`") {
			words[i] = `"` + escape.Replace(words[i]) + `"`
		}
	}
	return strings.Join(words, " ")
}

// A Change is what becomes of a file: write, remove, or keep for one that is not Tenon's.
type Change struct {
	Do   string `json:"do"`
	Path string `json:"path"`
}

// state returns a file's content, which is nil if there is none, and whether it is someone else's.
func (f file) state() (content []byte, foreign bool, err error) {
	if content, err = os.ReadFile(f.path); errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return content, !bytes.Contains(content, []byte(mark)), err
}

// Install writes the files that are missing or differ, or none if any is someone else's.
func (e Entry) Install(dryRun bool) (changes []Change, err error) {
	var due []file
	for _, f := range e.files {
		switch content, foreign, err := f.state(); {
		case err != nil:
			return nil, err
		case foreign:
			return nil, fmt.Errorf("%s was not written by Tenon; move it away first", f.path)
		case string(content) != f.content:
			due = append(due, f)
		}
	}
	for _, f := range due {
		if changes = append(changes, Change{"write", f.path}); !dryRun {
			err = errors.Join(err, atomicfile.UpdateAs(f.path, 0o644, func([]byte) ([]byte, error) { return []byte(f.content), nil }))
		}
	}
	return changes, err
}

// Uninstall removes what Install wrote, and nothing else.
func (e Entry) Uninstall(dryRun bool) (changes []Change, err error) {
	for _, f := range e.files {
		switch content, foreign, readErr := f.state(); {
		case readErr != nil:
			err = errors.Join(err, readErr)
		case foreign:
			changes = append(changes, Change{"keep", f.path})
		case content != nil:
			if changes = append(changes, Change{"remove", f.path}); !dryRun {
				err = errors.Join(err, os.Remove(f.path))
			}
		}
	}
	for _, folder := range e.folders {
		if !dryRun {
			_ = os.Remove(folder) // one that holds more stays
		}
	}
	return changes, err
}
