// Package memory keeps what is known of a project, one Markdown file for each record, and
// checks a record's evidence whenever it is written or recalled.
package memory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"

	"tenon/internal/clip"
	"tenon/internal/textfile"
	"tenon/internal/yamlfile"
)

const version = 1

// A Record is one thing that is known. Only Text is needed.
type Record struct {
	Name  string `yaml:"-" json:"name"`
	Scope Scope  `yaml:"-" json:"scope"`
	Text  string `yaml:"-" json:"text"`
	// file is the name of the file that it was read from, whose ending may be in capitals.
	file string

	Version int    `yaml:"version" json:"-"`
	Kind    string `yaml:"kind" json:"kind"`
	// Basis is a claim's: observed or inferred.
	Basis string `yaml:"basis,omitempty" json:"basis,omitempty"`
	// Severity and State are a finding's.
	Severity string `yaml:"severity,omitempty" json:"severity,omitempty"`
	State    string `yaml:"state,omitempty" json:"state,omitempty"`
	// Challenged marks a finding that a survey has failed to disprove.
	Challenged bool `yaml:"challenged,omitempty" json:"challenged,omitempty"`
	// Files are the paths and globs that the record is about. Of a subsystem's, Read
	// has the marks of those that a survey has read.
	Files []string `yaml:"files,omitempty" json:"files,omitempty"`
	Read  []string `yaml:"read,omitempty" json:"-"`

	// These name other records. A seam links the subsystems that it lies between.
	Links       []string `yaml:"links,omitempty" json:"links,omitempty"`
	Supersedes  []string `yaml:"supersedes,omitempty" json:"supersedes,omitempty"`
	Contradicts []string `yaml:"contradicts,omitempty" json:"contradicts,omitempty"`

	// Fetched marks a record from a session that had read the web.
	Fetched bool      `yaml:"fetched,omitempty" json:"fetched,omitempty"`
	Written time.Time `yaml:"written,omitempty" json:"written,omitzero"`

	Spans    []Span    `yaml:"spans,omitempty" json:"spans,omitempty"`
	Searches []Search  `yaml:"searches,omitempty" json:"searches,omitempty"`
	Receipts []Receipt `yaml:"receipts,omitempty" json:"receipts,omitempty"`
}

// A Scope says whose a record is.
type Scope string

// The scopes.
const (
	Project Scope = "project" // committed with the project
	Private Scope = "private" // the user's, for this project
	User    Scope = "user"    // the user's, for all projects
)

// sees reports whether a record of one scope may name one of another: only if that is wherever it is.
func (s Scope) sees(other Scope) bool { return s == other || s == Private }

// Choices has the values of the fields that have a fixed set. The first is the default.
func Choices() map[string][]string {
	return map[string][]string{
		"kind":     {"note", "claim", "decision", "term", "question", "subsystem", "seam", "concern", "finding"},
		"basis":    {"observed", "inferred"},
		"severity": {"medium", "low", "high", "critical"},
		"state":    {"open", "ruled-out", "fixed", "verified"},
	}
}

// Title is the start of the text.
func (r Record) Title() string { return clip.Line(strings.TrimLeft(r.Text, "# "), 100) }

// Covers reports whether a file, by its name from the root, is one of the record's Files.
func (r Record) Covers(name string) bool {
	return slices.ContainsFunc(r.Files, func(path string) bool { return covers(path, name) })
}

func (r Record) hasEvidence() bool { return len(r.Spans)+len(r.Searches)+len(r.Receipts) > 0 }

// normalise fills in defaults, and checks what needs no evidence to check.
func (r *Record) normalise() error {
	if r.Text = strings.TrimSpace(r.Text); r.Text == "" {
		return errors.New("it has no text")
	}
	choose := func(field string, value *string, wanted bool) error {
		choices := Choices()[field]
		switch *value = strings.NewReplacer(" ", "-", "_", "-").Replace(strings.ToLower(strings.TrimSpace(*value))); {
		case *value == "" && wanted:
			*value = choices[0]
		case *value != "" && !slices.Contains(choices, *value):
			return fmt.Errorf("%s %q is not one of %s", field, *value, strings.Join(choices, ", "))
		}
		return nil
	}
	err := choose("kind", &r.Kind, true)
	if r.Kind == "claim" && r.Basis == "" && !r.hasEvidence() {
		r.Basis = "inferred"
	}
	return errors.Join(err, choose("basis", &r.Basis, r.Kind == "claim"),
		choose("severity", &r.Severity, r.Kind == "finding"), choose("state", &r.State, r.Kind == "finding"))
}

var conflict = lazily(`(?ms)^<{7} .*^={7}$.*^>{7} `)

// Parse reads a record's file. One with no front matter is a note. Keys that it does not know
// are passed over, as other programs' notes have their own.
func Parse(name string, data []byte) (Record, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return Record{}, fmt.Errorf("it %w", err)
	}
	var r Record
	// Either would hide the front matter, and leave a stale text as a note that needs no evidence.
	if text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text); strings.Contains(text, "<<<<<<<") && conflict().MatchString(text) {
		return r, errors.New("it has a merge conflict; keep one side")
	}
	head, body := textfile.FrontMatter(text)
	if err := cmp.Or(textfile.CheckUTF8(text), textfile.CheckFrontMatter(head, body)); err != nil {
		return r, err
	} else if err := yamlfile.Decode(head, &r); err != nil && strings.Contains(head, ":") {
		return r, err
	} else if err != nil { // two rules with prose between them
		body = text
	}
	if r.Version > version {
		return r, fmt.Errorf("a newer tenon wrote it (format %d); upgrade to read it", r.Version)
	}
	r.Name, r.Text = name, body
	return r, r.normalise()
}

func (r Record) format() ([]byte, error) {
	r.Version = version
	return format(r, r.Text)
}

func format(keys any, text string) ([]byte, error) {
	head, err := yaml.MarshalWithOptions(keys, yaml.IndentSequence(true), yaml.CustomMarshaler(quoteUnlessPlain))
	data := fmt.Appendf(nil, "---\n%s---\n%s\n", head, text)
	if err == nil && len(data) > maxRecordBytes {
		err = fmt.Errorf("a record with its evidence can have %d KiB; split it", maxRecordBytes>>10)
	}
	return data, err
}

var plainWord = lazily(`^[a-z][a-z_-]*$`)

// quoteUnlessPlain spells a string so that every YAML reader takes it for the same one.
func quoteUnlessPlain(text string) ([]byte, error) {
	if plainWord().MatchString(text) && !slices.Contains([]string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}, text) {
		return []byte(text), nil
	}
	return []byte(strconv.Quote(strings.ToValidUTF8(text, "\ufffd"))), nil
}
