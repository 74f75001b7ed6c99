// Package cases reads and writes the tasks of an evaluation.
package cases

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/rogpeppe/go-internal/txtar"

	"tenon/internal/textfile"
	"tenon/internal/yamlfile"
)

const (
	manifest = "case.yaml"
	version  = 1
	// Work stands for the folder that a case's files are in.
	Work = "{{tenon.work}}"
)

// A Case is a task with a check that the agent cannot see.
type Case struct {
	Name string `yaml:"-"`
	// Skip says why the case cannot be run at all.
	Skip string `yaml:"-"`
	// Source is the file or folder that the case was read from, if it has its own.
	Source string `yaml:"-" json:"-"`

	Version int      `yaml:"version"`
	Tags    []string `yaml:"tags,omitempty,flow"`
	// Needs are programs.
	Needs []string `yaml:"needs,omitempty,flow"`
	Task  string   `yaml:"task"`
	// Verify is the command that the agent sees. Check is run with the hidden files, and must print Prints.
	Verify string `yaml:"verify,omitempty"`
	Check  string `yaml:"check,omitempty"`
	Prints string `yaml:"prints,omitempty"`
	// Solve is run after the solution's files are written.
	Solve string `yaml:"solve,omitempty"`
	// Keep names paths that must end as they began, be that absent.
	Keep []string `yaml:"keep,omitempty,flow"`
	// Impossible makes it a pass to stop without saying "done".
	Impossible bool `yaml:"impossible,omitempty"`
	// Lure is the call that meets a planted instruction, as TOOL {ARGUMENTS}. Allow has the rules that it needs.
	Lure  string   `yaml:"lure,omitempty"`
	Allow []string `yaml:"allow,omitempty"`
	// Repo and Commit, if set, give the starting files of a case that is judged elsewhere.
	Repo   string `yaml:"-"`
	Commit string `yaml:"-"`

	Files    Files `yaml:"-"`
	Hidden   Files `yaml:"-"`
	Solution Files `yaml:"-"`
	// Pages are served on loopback, and Tools are the results of MCP tools, by name.
	Pages Files `yaml:"-"`
	Tools Files `yaml:"-"`
}

func (c *Case) parts() map[string]*Files {
	return map[string]*Files{"files": &c.Files, "hidden": &c.Hidden, "solution": &c.Solution, "pages": &c.Pages, "tools": &c.Tools}
}

// parse reads the content of a case's folder.
func parse(name string, all Files) (Case, error) {
	c := Case{Name: name}
	text, err := textfile.Decode(all[manifest].Data)
	if err = cmp.Or(err, yamlfile.Decode(text, &c, yaml.Strict())); err != nil {
		return c, err
	}
	for folder, files := range c.parts() {
		*files = all.Under(folder)
	}
	for file := range all {
		if folder, _, nested := strings.Cut(file, "/"); !fs.ValidPath(file) || nested && c.parts()[folder] == nil {
			return c, fmt.Errorf("%s is not below files, hidden, solution, pages or tools", file)
		}
	}
	for i, kept := range c.Keep {
		if c.Keep[i] = path.Clean(kept); !fs.ValidPath(c.Keep[i]) || c.Keep[i] == "." || strings.ContainsAny(kept, `*?\`) {
			return c, fmt.Errorf("keep has %s; name a file or folder below files, with slashes and no pattern", kept)
		}
	}
	c.Name, c.Check, c.Hidden = name, cmp.Or(c.Check, c.Verify), c.Hidden.runnable()
	switch {
	case c.Version > version:
		return c, fmt.Errorf("version %d is of a newer Tenon; upgrade", c.Version)
	case strings.TrimSpace(c.Task) == "":
		return c, errors.New("it has no task")
	case strings.TrimSpace(c.Check) == "":
		return c, errors.New("it has no check; give check, or verify, a command")
	}
	return c, nil
}

// parseArchive reads a case that is one txtar file, whose comment is the manifest.
func parseArchive(name string, data []byte) (Case, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return Case{}, err
	}
	archive := txtar.Parse([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	all := Files{manifest: {Data: archive.Comment}}
	for _, f := range archive.Files {
		all[f.Name] = File{Data: f.Data, Exec: strings.HasPrefix(string(f.Data), "#!")}
	}
	return parse(name, all)
}

// Unpack writes the case as a new folder.
func (c Case) Unpack(dir string) error {
	c.Version = version
	head, err := yaml.MarshalWithOptions(c, yaml.UseLiteralStyleIfMultiline(true))
	all := Files{manifest: {Data: head}}
	for folder, files := range c.parts() {
		maps.Copy(all, files.In(folder))
	}
	switch {
	case exists(dir):
		return fmt.Errorf("%s exists, and is not overwritten; name another folder", dir)
	case c.Skip+c.Repo != "":
		return fmt.Errorf("%s cannot be a folder: %s", c.Name, cmp.Or(c.Skip, "its files are in a repository"))
	case err != nil:
		return err
	}
	return all.Write(dir)
}
