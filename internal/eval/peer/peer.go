// Package peer knows how to start coding agents against a model server of one's choice.
package peer

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"strings"

	"tenon/internal/eval/cases"
	"tenon/internal/jsonfile"
)

//go:embed agents.json
var builtin string

// Parse reads a list of profiles.
func Parse(text string) (profiles []Profile, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err = cmp.Or(jsonfile.Check(text), decoder.Decode(&profiles))
	return profiles, err
}

// Presets returns the built-in profiles.
func Presets() ([]Profile, error) { return Parse(builtin) }

// A Profile says how to start one agent and what it calls its tools.
// Strings may hold {{placeholders}}; docs/evaluation.md lists them.
type Profile struct {
	Name     string                     `json:"name"`
	Bin      string                     `json:"bin,omitempty"` // glob below the peers folder
	Protocol string                     `json:"protocol,omitempty"`
	Model    string                     `json:"model,omitempty"`
	Env      map[string]string          `json:"env,omitempty"`
	Files    map[string]json.RawMessage `json:"files,omitempty"` // below HOME: a JSON object, or a list of lines
	Run      []string                   `json:"run"`
	Resume   []string                   `json:"resume,omitempty"`
	TUI      []string                   `json:"tui,omitempty"`
	Tools    map[string]Tool            `json:"tools,omitempty"`
}

// A Tool is the template of a call: Args for a JSON tool, Input for a free-form one.
type Tool struct {
	Name  string          `json:"name"`
	Args  json.RawMessage `json:"args"`
	Input string          `json:"input"`
}

// WriteFiles creates the agent's configuration below home.
func (p Profile) WriteFiles(home string, v Vars) error {
	files := cases.Files{}
	for name, raw := range p.Files {
		content := v.ExpandJSON(raw)
		var lines []string
		if json.Unmarshal(raw, &lines) == nil {
			content = v.Expand(strings.Join(lines, "\n"))
		}
		files[name] = cases.File{Data: []byte(content + "\n")}
	}
	return files.Write(home)
}

// Vars holds the values of placeholders. In a template, {{name}} stands for
// the value and {{name|json}} for the value as a quoted JSON string.
// The string "{{name|number}}" stands for the value without quotes.
type Vars map[string]string

// Expand fills a text in.
func (v Vars) Expand(template string) string {
	return v.replacer(func(s string) string { return s }).Replace(template)
}

// ExpandJSON fills the strings of a document in.
func (v Vars) ExpandJSON(template json.RawMessage) string {
	return v.replacer(escapeJSON).Replace(Compact(template))
}

func (v Vars) replacer(escape func(string) string) *strings.Replacer {
	var pairs []string
	for name, value := range v {
		pairs = append(pairs,
			`"{{`+name+`|number}}"`, value,
			"{{"+name+"}}", escape(value),
			"{{"+name+"|json}}", escape(JSON(value)))
	}
	return strings.NewReplacer(pairs...)
}

func escapeJSON(s string) string {
	quoted := JSON(s)
	return quoted[1 : len(quoted)-1]
}

// Compact returns a document on one line, or an empty object for none.
func Compact(raw json.RawMessage) string {
	if len(raw) == 0 {
		return "{}"
	}
	return JSON(raw)
}

// JSON encodes a value that is known to be encodable.
func JSON(v any) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(b.String(), "\n")
}
