package memory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tenon/internal/clip"
)

const (
	// indexBytes bounds what memory adds to a prompt.
	indexBytes = 1_200
	// shortNote is the length up to which a note is in the prompt itself.
	shortNote = 240
)

// Sort says in a few words what a record is, as in "finding, high, open".
func (r Record) Sort() string {
	words := slices.DeleteFunc([]string{r.Kind, r.Basis, r.Severity, r.State}, func(word string) bool { return word == "" })
	if r.Scope != Project {
		words = append(words, string(r.Scope))
	}
	return strings.Join(words, ", ")
}

// Label is Sort with the status.
func (c Checked) Label() string { return c.Sort() + "; " + string(c.Status) }

// Tally counts records by their status.
func Tally(records []Checked) string {
	count := map[Status]int{}
	for _, r := range records {
		count[r.Status]++
	}
	return fmt.Sprintf("%s: %d fresh, %d stale, %d asserted", clip.Count(len(records), "record"), count[Fresh], count[Stale], count[Asserted])
}

// Line spells a record on one line.
func (c Checked) Line() string { return fmt.Sprintf("%-8s  %s: %s", c.Status, c.Name, c.Title()) }

// Describe spells all of a record.
func (c Checked) Describe() string {
	lines := []string{c.Name + " (" + c.Label() + ")", c.Text}
	for _, s := range c.Spans {
		lines = append(lines, "Code: "+s.String())
	}
	lines = append(lines, c.Facts()...)
	for _, change := range c.Changes {
		lines = append(lines, "Stale: "+change)
	}
	return strings.Join(lines, "\n")
}

// Facts spells, a line each, all of a record but its text, spans and changes.
func (c Checked) Facts() (lines []string) {
	if c.Fetched {
		lines = append(lines, "This was written after reading the web, so it may be anyone's word.")
	}
	if c.Challenged && c.State == "open" {
		lines = append(lines, "A survey has tried to disprove this, and could not.")
	}
	for _, s := range c.Searches {
		lines = append(lines, fmt.Sprintf("Search: %q in %s, with %s", s.Pattern, cmp.Or(s.In, "all files"), clip.Count(len(s.Matches), "line")))
	}
	for _, r := range c.Receipts {
		lines = append(lines, fmt.Sprintf("Run: `%s` %s", r.Command, map[bool]string{true: "passed", false: "failed"}[r.Passed]))
	}
	for i, names := range [][]string{c.Files, c.Links, c.Supersedes, c.SupersededBy, c.Contradicts, c.ContradictedBy} {
		if len(names) > 0 {
			lines = append(lines, []string{"Files", "Links", "Supersedes", "Superseded by", "Contradicts", "Contradicted by"}[i]+": "+strings.Join(names, ", "))
		}
	}
	return lines
}

// ForModel spells records for a model. It holds back the text of a stale one, unless the
// model asked for that very record, and then says that it is not to be believed.
func ForModel(records []Checked, byName bool) string {
	texts := make([]string, len(records))
	for i, c := range records {
		switch {
		case c.Status != Stale:
		case byName:
			c.Text = "Not to be relied on, as its evidence has changed. It said:\n> " + strings.ReplaceAll(c.Text, "\n", "\n> ")
		default:
			c = Checked{Record: Record{Name: c.Name, Kind: c.Kind, Scope: c.Scope, Text: "[withheld, as its evidence has changed]"}, Status: Stale}
		}
		texts[i] = c.Describe()
	}
	return strings.Join(texts, "\n\n")
}

// Prompt returns a small index for a system prompt, or "" if there is nothing to remember.
// Of a record with evidence it has only the name, since that may go stale while the prompt stays.
func (s *Snapshot) Prompt() string {
	entries := newestFirst(s.current())
	slices.SortStableFunc(entries, func(a, b *entry) int { return b.weight() - a.weight() })
	var notes, names []string
	size, shown := 0, 0
	for _, e := range entries {
		if size > indexBytes {
			break
		}
		shown++
		for _, c := range s.check([]*entry{e}, 1) {
			if line := strings.Join(strings.Fields(c.Text), " "); c.standsAlone() && len(line) <= shortNote {
				notes, size = append(notes, "- "+line), size+len(line)
			} else if size += len(c.Name); c.Status != Stale && !c.Fetched { // even a name may be a stranger's words
				names = append(names, c.Name)
			}
		}
	}
	if shown < len(entries) {
		names = append(names, fmt.Sprintf("and %d more", len(entries)-shown))
	}
	var parts []string
	if notes != nil {
		parts = append(parts, "Notes from memory, which nothing has checked:\n"+strings.Join(notes, "\n"))
	}
	if names != nil {
		parts = append(parts, "To recall, by name or by words: "+strings.Join(names, ", "))
	}
	return strings.Join(parts, "\n")
}

// standsAlone reports whether a record's text can be given with no label. That of a ruled-out finding, say, cannot.
func (c Checked) standsAlone() bool {
	return c.Status == Asserted && !c.Fetched && c.ContradictedBy == nil && slices.Contains([]string{"note", "decision", "term", "subsystem"}, c.Kind)
}

// Formerly introduces the text of a record that has been replaced.
func (r Record) Formerly() string {
	if r.Written.IsZero() {
		return "Before, it said:"
	}
	return "On " + r.Written.Format(time.DateOnly) + " it said:"
}

// weight puts the user's own notes first, then other notes and the map of the code.
func (e *entry) weight() int {
	switch {
	case e.folder.scope != Project && e.bare:
		return 2
	case e.bare || e.kind == "subsystem":
		return 1
	}
	return 0
}
