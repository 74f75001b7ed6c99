package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/clip"
	"tenon/internal/memory"
)

func (p *project) overview(ctx context.Context, _ struct{}) (string, error) {
	s := p.memory.Read(ctx)
	return withFaults(s, cmp.Or(s.Prompt(), "There is no record to go by yet.")), nil
}

func withFaults(s *memory.Snapshot, text string) string {
	return strings.Join(append([]string{text}, s.Faults...), "\nNot read: ")
}

func (p *project) remember(ctx context.Context, a memory.RememberArgs) (string, error) {
	d, err := a.Draft()
	if err != nil {
		return "", err
	}
	d.Scope = memory.Project // and so never in the place of a private one
	added, err := p.memory.Add(ctx, d)
	if err != nil {
		return "", err
	}
	if added.Kind == "subsystem" {
		if err := p.markAllRead(ctx); err != nil {
			return added.Report() + " Files read so far were not counted: " + err.Error(), nil //nolint:nilerr // the record is saved
		}
	}
	return added.Report(), nil
}

type listArgs struct {
	Kind   string `json:"kind,omitempty" jsonschema:"as for remember"`
	Status string `json:"status,omitempty" jsonschema:"fresh, stale or asserted"`
	Skip   int    `json:"skip,omitempty" jsonschema:"how many to pass over"`
}

func (p *project) list(ctx context.Context, a listArgs) (string, error) {
	status, kinds := memory.Status(a.Status), memory.Choices()["kind"]
	switch {
	case a.Kind != "" && !slices.Contains(kinds, a.Kind):
		return "", fmt.Errorf("kind is one of %s", strings.Join(kinds, ", "))
	case !slices.Contains([]memory.Status{"", memory.Fresh, memory.Stale, memory.Asserted}, status):
		return "", errors.New("status is fresh, stale or asserted")
	}
	s := p.memory.Read(ctx)
	var lines []string
	for _, r := range s.All() {
		if cmp.Or(a.Kind, r.Kind) == r.Kind && cmp.Or(status, r.Status) == r.Status {
			lines = append(lines, heading(r))
		}
	}
	return withFaults(s, page(clip.Count(len(lines), "record")+".", lines, a.Skip)), nil
}

// heading gives no text that needs a warning with it.
func heading(r memory.Checked) string {
	if r.Status == memory.Stale || r.Fetched || r.ContradictedBy != nil {
		return r.Name + " (" + r.Label() + ")"
	}
	return r.Name + " (" + r.Label() + "): " + r.Title()
}

type checkArgs struct {
	Since string `json:"since,omitempty" jsonschema:"a git revision; check only what the changes since then touch"`
	Skip  int    `json:"skip,omitempty" jsonschema:"how many to pass over"`
}

func (p *project) checkMemory(ctx context.Context, a checkArgs) (_ string, err error) {
	s := p.memory.Read(ctx)
	var records []memory.Checked
	if a.Since == "" {
		records = s.All()
	} else if records, err = s.Touched(a.Since); err != nil {
		return "", err
	}
	var stale []string
	for _, r := range records {
		if r.Status == memory.Stale {
			stale = append(stale, strings.Join(append([]string{"\n" + heading(r)}, r.Changes...), "\n"))
		}
	}
	return withFaults(s, page(fmt.Sprintf("%s checked, %d stale.", clip.Count(len(records), "record"), len(stale)), stale, a.Skip)), nil
}

type historyArgs struct {
	Name string `json:"name"`
}

func (p *project) history(ctx context.Context, a historyArgs) (string, error) {
	r, err := p.memory.Read(ctx).Get(a.Name)
	if err != nil {
		return "", err
	}
	var texts []string
	for _, old := range p.memory.History(r.Record) {
		texts = append(texts, fmt.Sprintf("Replaced, and not to be relied on. %s\n> %s", old.Formerly(), strings.ReplaceAll(old.Text, "\n", "\n> ")))
	}
	return cmp.Or(strings.Join(texts, "\n\n"), r.Name+" has not been replaced."), nil
}

// page returns a head and as many items as fit, and says how to get the rest.
func page(head string, items []string, skip int) string {
	lines, size := []string{head}, 0
	for i := max(skip, 0); i < len(items); i++ {
		if size += len(items[i]) + 1; size > pageBytes*3/4 && len(lines) > 1 {
			return strings.Join(lines, "\n") + fmt.Sprintf("\n[%d more; go on with skip %d]", len(items)-i, i)
		}
		lines = append(lines, items[i])
	}
	return strings.Join(lines, "\n")
}
