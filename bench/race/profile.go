//go:build linux

package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

//go:embed agents.json
var builtinProfiles []byte

// A Profile says how to start one agent and what it calls its tools.
// Strings may hold {{placeholders}}; README.md lists them.
type Profile struct {
	Name     string                     `json:"name"`
	Bin      string                     `json:"bin"` // glob below the peers folder
	Protocol string                     `json:"protocol"`
	Model    string                     `json:"model"`
	Env      map[string]string          `json:"env"`
	Files    map[string]json.RawMessage `json:"files"` // below HOME: a JSON object, or a list of lines
	Run      []string                   `json:"run"`
	Resume   []string                   `json:"resume"`
	TUI      []string                   `json:"tui"`
	Tools    map[string]Tool            `json:"tools"`
}

// A Tool is the template of a call: Args for a JSON tool, Input for a free-form one.
type Tool struct {
	Name  string          `json:"name"`
	Args  json.RawMessage `json:"args"`
	Input string          `json:"input"`
}

// loadProfiles reads the profiles at path, or the built-in ones if path is empty.
func loadProfiles(path string) ([]Profile, error) {
	data := builtinProfiles
	if path != "" {
		var err error
		if data, err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	var profiles []Profile
	if err := decodeStrict(data, &profiles); err != nil {
		return nil, fmt.Errorf("profiles: %w", err)
	}
	return profiles, nil
}

func findProfile(profiles []Profile, name string) (Profile, error) {
	for _, p := range profiles {
		if p.Name == name {
			return p, nil
		}
	}
	return Profile{}, fmt.Errorf("no profile named %q", name)
}

// translate turns a step into the reply that this agent understands.
func (p Profile) translate(s Step, repo string) (reply, error) {
	switch s.Do {
	case "text":
		return reply{text: s.Text}, nil
	case "tool":
		if s.Name == "" {
			return reply{}, fmt.Errorf("a tool step needs a name")
		}
		return reply{tool: s.Name, args: compact(s.Args)}, nil
	}
	tool, ok := p.Tools[s.Do]
	if !ok {
		return reply{}, fmt.Errorf("profile %s has no tool for %q", p.Name, s.Do)
	}
	v := vars{
		"command": s.Command, "path": s.Path, "abspath": filepath.Join(repo, s.Path),
		"old": s.Old, "new": s.New, "content": s.Content, "pattern": s.Pattern,
	}
	if tool.Input != "" {
		return reply{tool: tool.Name, args: v.expand(tool.Input), freeform: true}, nil
	}
	return reply{tool: tool.Name, args: v.expandJSON(tool.Args)}, nil
}

// writeFiles creates the agent's configuration below home.
func (p Profile) writeFiles(home string, v vars) error {
	for name, raw := range p.Files {
		content := v.expandJSON(raw)
		var lines []string
		if json.Unmarshal(raw, &lines) == nil {
			content = v.expand(strings.Join(lines, "\n"))
		}
		if err := writeFile(filepath.Join(home, name), content+"\n"); err != nil {
			return err
		}
	}
	return nil
}

// vars holds the values of placeholders. In a template, {{name}} stands for
// the value and {{name|json}} for the value as a quoted JSON string.
type vars map[string]string

func (v vars) expand(template string) string {
	return v.replacer(func(s string) string { return s }).Replace(template)
}

func (v vars) expandJSON(template json.RawMessage) string {
	return v.replacer(escapeJSON).Replace(compact(template))
}

func (v vars) replacer(escape func(string) string) *strings.Replacer {
	var pairs []string
	for name, value := range v {
		pairs = append(pairs,
			"{{"+name+"}}", escape(value),
			"{{"+name+"|json}}", escape(toJSON(value)))
	}
	return strings.NewReplacer(pairs...)
}

func escapeJSON(s string) string {
	quoted := toJSON(s)
	return quoted[1 : len(quoted)-1]
}

func compact(raw json.RawMessage) string {
	if len(raw) == 0 {
		return "{}"
	}
	return toJSON(raw)
}

// toJSON encodes a value that is known to be encodable.
func toJSON(v any) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(b.String(), "\n")
}
