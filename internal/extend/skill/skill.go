// Package skill reads Agent Skills and prompt files: instructions that cost nothing until they are wanted.
package skill

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

const maxBytes = 256 << 10

// A Skill is a folder with a SKILL.md, or a prompt file, which only the user can call on.
type Skill struct {
	Name, Description string
	// Takes says what follows its name in a slash command.
	Takes      string
	Path, Body string
	// ForModel and ForUser say who may call on it.
	ForModel, ForUser bool
}

// A Folder has skills/ and commands/ in it. If Within is set, no link may lead out of that.
type Folder struct{ Path, Within string }

// Load reads folders, the weakest first. A file that cannot be used is named in the warnings.
func Load(folders []Folder) (skills []Skill, warnings []string) {
	for _, folder := range folders {
		for _, s := range append(promptFiles(filepath.Join(folder.Path, "commands")), skillFiles(filepath.Join(folder.Path, "skills"))...) {
			if err := s.read(folder.Within); err != nil {
				warnings = append(warnings, fmt.Sprintf("ignored %s: %v", s.Path, err))
				continue
			}
			skills = append(slices.DeleteFunc(skills, func(other Skill) bool { return other.Name == s.Name }), s)
		}
	}
	slices.SortFunc(skills, func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })
	return skills, warnings
}

func skillFiles(dir string) (skills []Skill) {
	folders, _ := os.ReadDir(dir)
	for _, folder := range folders {
		files, _ := os.ReadDir(filepath.Join(dir, folder.Name()))
		if i := slices.IndexFunc(files, func(f fs.DirEntry) bool { return strings.EqualFold(f.Name(), "SKILL.md") }); i >= 0 {
			skills = append(skills, Skill{Name: folder.Name(), Path: filepath.Join(dir, folder.Name(), files[i].Name()), ForModel: true})
		}
	}
	return skills
}

// promptFiles names one in a subfolder FOLDER:NAME.
func promptFiles(dir string) (skills []Skill) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if ext := filepath.Ext(name); err == nil && !entry.IsDir() && strings.EqualFold(ext, ".md") && !strings.EqualFold(entry.Name(), "README.md") {
			skills = append(skills, Skill{Name: strings.ReplaceAll(strings.TrimSuffix(name, ext), "/", ":"), Path: filepath.Join(dir, name)})
		}
		return nil
	})
	return skills
}

func (s *Skill) read(within string) error {
	target, err := workspace.Resolve(s.Path, s.Path)
	switch {
	case err != nil:
		return err
	case within != "" && !workspace.Within(within, target):
		return errors.New("it is behind a link that leaves the project")
	case within != "" && !strings.EqualFold(filepath.Ext(target), ".md"): // such as .env
		return errors.New("it is a link to a file that is not Markdown")
	}
	text, err := textfile.Read(target)
	if err != nil || len(text) > maxBytes {
		return cmp.Or(err, fmt.Errorf("it is over %d KiB; move the details to files beside it", maxBytes>>10))
	}
	head, body := textfile.FrontMatter(text)
	field := fields(head)
	hidden, badHidden := flag(field, "disable-model-invocation", false)
	forUser, badForUser := flag(field, "user-invocable", true)
	if err := cmp.Or(textfile.CheckFrontMatter(head, body), badHidden, badForUser); err != nil {
		return err
	}
	s.Path, s.Body, s.Takes = target, strings.TrimSpace(strings.ReplaceAll(textfile.Visible(body), "\r\n", "\n")), field["argument-hint"]
	first, _, _ := strings.Cut(s.Body, "\n")
	s.Name = strings.ToLower(strings.Join(strings.Fields(cmp.Or(field["name"], s.Name)), "-"))
	s.Description = textfile.Visible(cmp.Or(field["description"], strings.Trim(first, "# ")))
	if s.ForModel, s.ForUser = s.ForModel && !hidden, forUser; s.Body == "" {
		return errors.New("it has no instructions")
	}
	return nil
}

// flag reads a switch as YAML spells them. A comment may follow it.
func flag(field map[string]string, key string, usual bool) (bool, error) {
	word, _, _ := strings.Cut(field[key], "#")
	switch strings.ToLower(strings.Trim(word, ` "'`)) {
	case "":
		return usual, nil
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return usual, fmt.Errorf("%s is true or false, not %q", key, field[key])
}

// fields reads the top keys of a front matter, each as one line of text. That is no job for a YAML
// parser, as much of what other agents accept is not YAML: "description: Use when: …", "argument-hint: [a] [b]".
func fields(head string) map[string]string {
	raw, key := map[string]string{}, ""
	for line := range strings.Lines(head) {
		if name, value, ok := strings.Cut(line, ":"); ok && !strings.ContainsAny(line[:1], " \t#") {
			key = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
			if raw[key] = value; strings.Trim(value, " \t\n>|+-") == "" {
				raw[key] = ""
			}
		} else if line[0] != '#' {
			raw[key] += " " + line
		}
	}
	for key, value := range raw {
		value = strings.Join(strings.Fields(value), " ")
		if n := len(value); n > 1 && value[0] == value[n-1] && strings.ContainsAny(value[:1], `"'`) {
			value = value[1 : n-1]
		}
		raw[key] = value
	}
	return raw
}
