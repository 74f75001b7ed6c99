package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/workspace"
	"tenon/tool"
)

const (
	// recalled is how many records one recall gives, and onRead how many come with a file.
	recalled, onRead = 6, 4
)

// These say how the tools are used.
const (
	RememberDescription = "Save something that a later session would otherwise have to work out again. Tenon reads the cited lines itself, " +
		"and later says whether they still stand. A statement with only, all or never needs a search. To correct a record, use its name."
	RecallDescription = "Look in the project's memory, by words, by a file or folder, or by a record's name. Each record's evidence is checked now."
)

// RememberArgs are what a model gives for a record.
type RememberArgs struct {
	Text  string `json:"text"`
	Cites []struct {
		At    string `json:"at" jsonschema:"PATH:FROM-TO, or PATH with a quote"`
		Quote string `json:"quote,omitempty"`
	} `json:"cites,omitempty"`
	Search      string   `json:"search,omitempty" jsonschema:"a regular expression whose whole result is evidence"`
	SearchIn    string   `json:"search_in,omitempty" jsonschema:"a glob"`
	Name        string   `json:"name,omitempty"`
	Kind        string   `json:"kind,omitempty" jsonschema:"note (default), claim, decision, term, question, subsystem, seam, concern or finding"`
	Basis       string   `json:"basis,omitempty" jsonschema:"of a claim: observed or inferred"`
	Severity    string   `json:"severity,omitempty" jsonschema:"of a finding: low, medium, high or critical"`
	State       string   `json:"state,omitempty" jsonschema:"of a finding: open, ruled-out, fixed or verified"`
	Files       []string `json:"files,omitempty" jsonschema:"paths or globs that it is about, from the repository's root"`
	Links       []string `json:"links,omitempty" jsonschema:"names of records; for a seam, its subsystems"`
	Supersedes  []string `json:"supersedes,omitempty"`
	Contradicts []string `json:"contradicts,omitempty"`
}

// Draft returns the arguments as a draft for the project.
func (a RememberArgs) Draft() (Draft, error) {
	d := Draft{Record: Record{
		Name: a.Name, Text: a.Text, Kind: a.Kind, Basis: a.Basis, Severity: a.Severity, State: a.State,
		Files: a.Files, Links: a.Links, Supersedes: a.Supersedes, Contradicts: a.Contradicts,
	}}
	for _, cite := range a.Cites {
		c, err := ParseCitation(cite.At, cite.Quote)
		if err != nil {
			return d, err
		}
		d.Cites = append(d.Cites, c)
	}
	if a.Search != "" {
		d.Searches = []Search{{Pattern: a.Search, In: a.SearchIn}}
	}
	return d, nil
}

// Report says what was saved.
func (a Added) Report() string {
	text := fmt.Sprintf("%s%s %s (%s).", strings.ToUpper(a.Outcome[:1]), a.Outcome[1:], a.Name, a.Label())
	if len(a.Similar) > 0 {
		text += " It is much like " + strings.Join(a.Similar, ", ") + "; if one is now needless, supersede it."
	}
	return text
}

// RecallArgs say what to look for. One of them is enough.
type RecallArgs struct {
	Query string `json:"query,omitempty"`
	Path  string `json:"path,omitempty"`
	Name  string `json:"name,omitempty"`
}

// Recall returns what the arguments ask for, and that as a model is to read it.
func (m *Memory) Recall(ctx context.Context, a RecallArgs) (records []Checked, text string, err error) {
	s := m.Read(ctx)
	if a.Name == "" && s.byName[strings.ToLower(a.Query)] != nil {
		a.Name = a.Query
	}
	switch {
	case a.Name != "":
		record, err := s.Get(a.Name)
		return []Checked{record}, ForModel([]Checked{record}, true), err
	case a.Path != "":
		path, err := workspace.Resolve(m.Workspace.Dir, a.Path)
		if err != nil {
			return nil, "", err
		}
		records = s.On(workspace.Display(m.Workspace.Root, path), recalled)
	case a.Query != "":
		records = s.Search(a.Query, recalled)
	default:
		return nil, "", errors.New("give a query, a path or a name")
	}
	return records, cmp.Or(ForModel(records, false), "Nothing is remembered about that."), nil
}

// InStore reports whether a path is among the project's records, whose text may be stale.
func (m *Memory) InStore(path string) bool {
	return workspace.Within(filepath.Join(m.Workspace.Root, ProjectFolder), path)
}

// Tools gives one session its memory. It must be given every event.
type Tools struct {
	*Memory
	// Observe runs a command for its receipt.
	Observe func(ctx context.Context, command string) (event.Receipt, error)
	// HasFetched reports whether the session has read the web.
	HasFetched func() bool
	// Keep stores a content for undo.
	Keep      func(data []byte) error
	PageBytes int

	mu sync.Mutex
	// given has the records that the model has in its context, and looked the files that it has read.
	given, looked map[string]bool
}

// Apply takes in the next event.
func (t *Tools) Apply(body event.Body) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch b := body.(type) {
	case event.CallResult:
		for _, name := range b.Records {
			t.given = with(t.given, name)
		}
	case event.Summary, event.Rewind:
		t.given, t.looked = nil, nil
	}
}

func with(set map[string]bool, key string) map[string]bool {
	if set == nil {
		set = map[string]bool{}
	}
	set[key] = true
	return set
}

type rememberArgs struct {
	RememberArgs
	Command string `json:"command,omitempty" jsonschema:"run now, for a receipt; a finding is verified when the one that failed passes"`
}

// Remember returns the tool that writes a record.
func (t *Tools) Remember() tool.Tool {
	return tool.New("remember", RememberDescription, func(a rememberArgs) (tool.Action, error) {
		d, err := a.Draft()
		if err != nil {
			return tool.Action{}, err
		}
		// Wherever the records are kept, to write one is judged as an edit of the project.
		access := tool.Access{Command: a.Command, Writes: []string{filepath.Join(t.Workspace.Root, ProjectFolder, cmp.Or(filepath.Base(a.Name), slug(a.Text))+".md")}}
		for _, c := range d.Cites {
			if path, err := workspace.Resolve(t.Workspace.Dir, c.Path); err == nil {
				access.Reads = append(access.Reads, path)
			}
		}
		return tool.Action{Title: strings.TrimSpace(a.Text + "\n" + a.Command), Access: access, Run: func(ctx context.Context) (event.Output, error) {
			return t.remember(ctx, d, a.Command)
		}}, nil
	})
}

func (t *Tools) remember(ctx context.Context, d Draft, command string) (output event.Output, err error) {
	var outcome string
	if d.Fetched = t.HasFetched(); command != "" {
		receipt, err := t.Observe(ctx, command)
		if err != nil {
			return output, err
		}
		d.Ran, outcome = []event.Receipt{receipt}, fmt.Sprintf("\nThe command exited with %d:\n%s", receipt.Exit, receipt.Tail)
	}
	added, err := t.Add(ctx, d)
	if err != nil {
		return event.Output{Text: strings.TrimSpace(outcome)}, err
	}
	output = event.Output{Text: added.Report() + outcome, Records: []string{added.Name}}
	state := func(data []byte) (f event.File) {
		if data != nil {
			f, err = event.File{ID: workspace.BlobID(data), Perm: 0o644}, errors.Join(err, t.Keep(data))
		}
		return f
	}
	for _, w := range added.Writes {
		output.Changes = append(output.Changes, event.Change{Path: w.Path, Before: state(w.Before), After: state(w.After)})
	}
	return output, err
}

// RecallTool returns the tool that looks records up.
func (t *Tools) RecallTool() tool.Tool {
	return tool.New("recall", RecallDescription, func(a RecallArgs) (tool.Action, error) {
		return tool.Action{Title: a.Query + a.Path + a.Name, Run: func(ctx context.Context) (event.Output, error) {
			records, text, err := t.Recall(ctx, a)
			if err != nil {
				return event.Output{}, err
			}
			return t.give(event.Output{}, records, text), nil
		}}, nil
	})
}

func (t *Tools) give(output event.Output, records []Checked, text string) event.Output {
	output.Text += clip.Output([]byte(text), t.PageBytes, false)
	for _, r := range records {
		output.Records, output.Fetched = append(output.Records, r.Name), output.Fetched || r.Fetched
	}
	return output
}

// OnRead returns the read tool, with the records on a file added the first time that it is read.
func (t *Tools) OnRead(read tool.Tool) tool.Tool { return reader{read, t} }

type reader struct {
	tool.Tool
	memory *Tools
}

func (r reader) Prepare(args string) (tool.Action, error) {
	action, err := r.Tool.Prepare(args)
	run := action.Run
	action.Run = func(ctx context.Context) (event.Output, error) {
		output, err := run(ctx)
		if err == nil && output.Seen != nil {
			output = r.memory.along(ctx, output, workspace.Display(r.memory.Workspace.Root, action.Access.Reads[0]))
		}
		return output, err
	}
	return action, err
}

// caution says what to make of a record that is read as a file, as it may have to be to mend it.
func (t *Tools) caution(ctx context.Context, output event.Output, file string) event.Output {
	r, err := t.Read(ctx).Get(strings.TrimSuffix(file, filepath.Ext(file)))
	if err != nil || r.Status == Stale || r.SupersededBy != nil {
		output.Text += "\n\n[Not to be relied on: this is no record whose evidence stands now. Use recall.]"
	}
	output.Fetched = output.Fetched || r.Fetched
	return output
}

func (t *Tools) along(ctx context.Context, output event.Output, name string) event.Output {
	if file, ok := strings.CutPrefix(name, ProjectFolder+"/"); ok {
		return t.caution(ctx, output, file)
	}
	t.mu.Lock()
	looked := t.looked[name]
	t.looked = with(t.looked, name)
	t.mu.Unlock()
	if looked {
		return output
	}
	records := t.Read(ctx).On(name, 2*onRead)
	t.mu.Lock()
	records = slices.DeleteFunc(records, func(c Checked) bool { return c.Status == Stale || t.given[c.Name] })
	t.mu.Unlock()
	if records = records[:min(len(records), onRead)]; len(records) == 0 {
		return output
	}
	return t.give(output, records, "\n\n[Remembered about this file, and not part of it:]\n"+ForModel(records, false))
}
