package chat

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"tenon/event"
	"tenon/internal/memory"
)

func isNote(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "# ") && !strings.Contains(line, "\n")
}

func (c *Chat) openMemory() (*memory.Memory, error) {
	site, err := c.configured(nil)
	if err != nil {
		return nil, err
	} else if site.Settings.NoMemory {
		return nil, errors.New("memory is switched off; start without --no-memory")
	}
	return site.Memory()
}

// remember also tells a session that has begun, as its prompt was made without the note.
func (c *Chat) remember(ctx context.Context, text string) (Outcome, error) {
	m, err := c.openMemory()
	if err != nil {
		return Outcome{}, err
	}
	added, err := m.Add(ctx, memory.Draft{Record: memory.Record{Text: text}})
	if err == nil && c.Farewell() != "" {
		_, err = c.Send(ctx, event.Note{Source: "memory", Text: "The user has saved this: " + added.Text})
	}
	if err != nil {
		return Outcome{}, err
	}
	return say("%s It is in %s.", added.Report(), c.site.Workspace.Name(added.Writes[0].Path)), nil
}

func (c *Chat) memory(ctx context.Context, words string) (Outcome, error) {
	const found = 10
	m, err := c.openMemory()
	if err != nil {
		return Outcome{}, err
	}
	s := m.Read(ctx)
	records, lines := s.Search(words, found), s.Faults
	if words == "" {
		records = s.All()
	}
	for _, r := range records {
		lines = append(lines, r.Line())
	}
	return Outcome{Text: cmp.Or(strings.Join(lines, "\n"), "No records. A line that starts with # and a space saves a note.")}, nil
}
