// Package digest lays out a project's records for people: as Markdown, or as a page.
package digest

import (
	"cmp"
	"path/filepath"
	"slices"

	"tenon/internal/memory"
	"tenon/internal/workspace"
)

// A Digest is the records of a project, checked, with how far it has been read.
type Digest struct {
	Version  int              `json:"version"`
	Project  string           `json:"project"`
	Commit   string           `json:"commit,omitempty"`
	Records  []memory.Checked `json:"records"`
	Coverage memory.Coverage  `json:"coverage"`
}

// Of checks every record.
func Of(w *workspace.Workspace, s *memory.Snapshot) (d Digest, err error) {
	d = Digest{Version: 1, Project: filepath.Base(w.Root), Commit: w.Head(), Records: s.All()}
	d.Coverage, err = s.Coverage()
	return d, err
}

// A section is the records of one kind.
type section struct {
	kind, title string
	records     []memory.Checked
}

// sections leaves out the empty ones, and puts the findings that matter most first.
func (d Digest) sections() []section {
	all := []section{
		{kind: "subsystem", title: "Subsystems"}, {kind: "finding", title: "Findings"}, {kind: "concern", title: "Concerns"},
		{kind: "question", title: "Open questions"}, {kind: "seam", title: "Seams"}, {kind: "claim", title: "Claims"},
		{kind: "decision", title: "Decisions"}, {kind: "term", title: "Terms"}, {kind: "note", title: "Notes"},
	}
	states, severities := []string{"open", "fixed", "verified", "ruled-out"}, []string{"critical", "high", "medium", "low"}
	for i := range all {
		all[i].records = d.where(func(r memory.Checked) bool { return r.Kind == all[i].kind })
		slices.SortStableFunc(all[i].records, func(a, b memory.Checked) int {
			return cmp.Or(slices.Index(states, a.State)-slices.Index(states, b.State), slices.Index(severities, a.Severity)-slices.Index(severities, b.Severity))
		})
	}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.records) == 0 })
}

func (d Digest) where(keep func(memory.Checked) bool) []memory.Checked {
	return slices.DeleteFunc(slices.Clone(d.Records), func(r memory.Checked) bool { return !keep(r) })
}

func (d Digest) area(name string) (area memory.Area) {
	if i := slices.IndexFunc(d.Coverage.Areas, func(a memory.Area) bool { return a.Name == name }); i >= 0 {
		area = d.Coverage.Areas[i]
	}
	return area
}

const caveat = "Fresh means that a record's evidence stands, not that its sentence is true."
