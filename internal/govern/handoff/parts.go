package handoff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/clip"
	"tenon/internal/govern"
	"tenon/internal/govern/fault"
	"tenon/internal/govern/lifecycle"
	"tenon/internal/govern/setup"
	"tenon/internal/memory"
	"tenon/internal/page"
	"tenon/internal/policy/argv"
	"tenon/internal/workspace"
)

// mostRecords bounds the memory that is handed on.
const mostRecords = 30

// facts are what the parts are written from.
type facts struct {
	*lifecycle.Book
	states  []*lifecycle.State
	session *lifecycle.Session
	records []memory.Checked
	note    string
	// uncommitted has no records of the work.
	uncommitted []string
}

// compose returns the text of each part, by name.
func compose(ctx context.Context, p *govern.Project) (_ map[string]string, err error) {
	var f facts
	if f.Book, err = lifecycle.Open(p); err != nil {
		return nil, err
	} else if f.states, err = f.All(ctx); err != nil {
		return nil, err
	} else if f.session, err = f.ActiveSession(); err != nil {
		return nil, err
	} else if f.records, err = p.Memory(ctx); err != nil {
		return nil, err
	} else if f.note, err = p.Text(setup.HandoffNote); err != nil {
		return nil, err
	}
	f.uncommitted = slices.DeleteFunc(p.Workspace.Uncommitted(), workspace.IsRecord)
	return map[string]string{
		"summary.md": govern.Generated(f.summary()), "evidence.json": f.evidence(), "risks.md": govern.Generated(f.risks()),
		"next-actions.md": govern.Generated(f.actions()), "recovery.md": govern.Generated(f.recovery()), "memory.md": govern.Generated(f.memory()),
	}, nil
}

func (f facts) summary() string {
	var text strings.Builder
	text.WriteString("# Summary\n\n")
	if f.session != nil {
		text.WriteString("The goal in hand: " + page.Plain(f.session.Goal) + "\n\n")
	}
	text.WriteString("| Feature | Status | Title | Plan |\n|---|---|---|---|\n")
	for _, s := range f.states {
		text.WriteString(page.Row(s.ID, s.Status, s.Title, s.Plan.File))
	}
	if govern.Written(f.note) {
		text.WriteString("\n## From " + setup.HandoffNote + "\n\n" + page.Fenced(f.note) + "\n")
	}
	return text.String()
}

func (f facts) evidence() string {
	type entry struct {
		*lifecycle.State
		LastReceipt *lifecycle.Receipt `json:"lastReceipt,omitempty"`
	}
	entries := []entry{}
	for _, s := range f.states {
		e := entry{State: s}
		if all := s.Receipts(); len(all) > 0 {
			e.LastReceipt = &all[len(all)-1].Value
		}
		entries = append(entries, e)
	}
	return govern.JSON(map[string]any{"version": 1, "generator": govern.Generator, "features": entries})
}

func (f facts) risks() string {
	var items strings.Builder
	for _, s := range f.states {
		for _, risk := range s.Review() {
			if s.Status != govern.NotStarted || s.Claimed != govern.NotStarted || risk.Code == fault.BrokenLedger {
				items.WriteString("- " + page.Plain(risk.Message) + " (`" + string(risk.Code) + "`)\n")
			}
		}
		if s.Status == govern.Blocked {
			items.WriteString("- " + page.Plain(s.ID+" is blocked. "+strings.Join(s.Notes, " ")) + "\n")
		}
	}
	for _, r := range f.records {
		if r.Status == memory.Stale {
			items.WriteString("- " + page.Plain("The memory record "+r.Name+" is stale.") + "\n")
		}
	}
	if len(f.uncommitted) > 0 {
		items.WriteString("- " + page.Plain("Not committed when this was written: "+clip.Line(strings.Join(f.uncommitted, ", "), 2000)) + "\n")
	}
	return "# Risks\n\n" + cmp.Or(items.String(), "The records show none.\n")
}

func (f facts) actions() string {
	var items strings.Builder
	for _, s := range f.states {
		if step := s.Next(); step.Command != "" {
			items.WriteString(page.Plain(step.Remedy) + "\n\n" + page.Fenced(step.Command) + "\n\n")
		}
	}
	return "# Next actions\n\n" + cmp.Or(items.String(), "No feature is open. Add the next with `tenon gov feature add`.\n")
}

func (f facts) recovery() string {
	text := "# Recovery\n\nTo see whether this hand-off and the records hold, and where to go on:\n\n" +
		page.Fenced("tenon gov handoff validate\ntenon gov ledger verify\ntenon gov doctor\ntenon gov next") + "\n"
	if head := f.Workspace.Head(); head != "" {
		text += "\nTo see what changed since the commit that this was written on, and to get a copy of that commit:\n\n" +
			page.Fenced(fmt.Sprintf("git diff %.12s\ngit worktree add --detach ../recovered %.12[1]s", head)) + "\n"
	}
	var again []string
	for _, s := range f.states {
		if len(s.Receipts()) > 0 {
			again = append(again, "tenon gov verify --feature "+argv.Quote(s.ID)+" --execute")
		}
	}
	if len(again) > 0 {
		text += "\nTo make the evidence anew:\n\n" + page.Fenced(strings.Join(again, "\n")) + "\n"
	}
	return text
}

// relevant reports whether a record is a decision, is unsettled, or is about files that are being worked on.
func (f facts) relevant(r memory.Checked) bool {
	about := slices.Clone(r.Files)
	for _, span := range r.Spans {
		about = append(about, span.Path)
	}
	if r.Kind == "decision" || r.Kind == "question" || r.State == "open" || len(about) == 0 {
		return true
	}
	return slices.ContainsFunc(f.uncommitted, func(name string) bool { return govern.Covers(about, name) }) ||
		slices.ContainsFunc(f.states, func(s *lifecycle.State) bool {
			return s.Status != govern.Accepted && slices.ContainsFunc(about, func(name string) bool {
				return len(s.Paths) == 0 || govern.Covers(s.Paths, name) || strings.Contains(s.Plan.Text, name)
			})
		})
}

func (f facts) memory() string {
	chosen := slices.DeleteFunc(slices.Clone(f.records), func(r memory.Checked) bool { return !f.relevant(r) })
	slices.SortStableFunc(chosen, func(a, b memory.Checked) int { return b.Written.Compare(a.Written) })
	chosen = chosen[:min(len(chosen), mostRecords)]
	var text strings.Builder
	fmt.Fprintf(&text, "# Memory\n\nOf the project's %d records, these %d bear on the open work. `tenon memory list` shows all.\n", len(f.records), len(chosen))
	for _, r := range chosen {
		text.WriteString("\n## " + page.Plain(r.Name+" ("+r.Label()+")") + "\n\n")
		if r.Status == memory.Stale {
			text.WriteString("Its evidence has changed, so its text is left out.\n")
		} else {
			text.WriteString(page.Fenced(r.Text) + "\n")
		}
	}
	return text.String()
}
