package tui

import (
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"tenon/internal/tui/styled"
)

// Pick lets the user choose one of the items, and narrow them by typing. It returns the
// item's index, or -1 if the user chose none.
func Pick(ctx context.Context, title string, items []string, o Options) (index int, err error) {
	p := &picker{canvas: newCanvas(o), title: title, search: newSearch(items), picked: -1}
	err = show(ctx, p, o)
	return p.picked, err
}

type picker struct {
	canvas
	title  string
	search *search
	picked int
}

// Init implements tea.Model.
func (p *picker) Init() tea.Cmd { return tea.RequestBackgroundColor }

// Update implements tea.Model.
func (p *picker) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		switch msg.Keystroke() {
		case "esc", "ctrl+c", "ctrl+d":
			return p, tea.Quit
		case "enter":
			if p.picked = p.search.chosen(); p.picked >= 0 {
				return p, tea.Quit
			}
		default:
			p.search.press(msg)
		}
	case tea.PasteMsg:
		p.search.query.Paste(msg.Content)
	default:
		p.learn(msg)
	}
	return p, nil
}

// View implements tea.Model.
func (p *picker) View() tea.View {
	width, height := p.inner(), max(1, p.height-4)
	query, list := p.search.query.View(width-2, 1), p.search.rows(width, height)
	title := (styled.Accent | styled.Bold).Text("tenon").Add(styled.Plain, "  "+p.title)
	field := (styled.Accent | styled.Bold).Text("› ").Add(styled.Plain, query.Rows[0])
	if p.search.query.Text() == "" {
		field = field.Add(styled.Dim, "Type to search")
	}
	rows := []styled.Line{line(rule(title, nil, width)), line(field), line(rule(nil, nil, width))}
	for y := range height {
		rows = append(rows, at(list, y))
	}
	count := styled.Dim.Text(fmt.Sprintf("%d of %d", len(p.search.found), len(p.search.texts)))
	rows = append(rows, line(styled.Spread(count, styled.Dim.Text("↑↓ choose · enter open · esc cancel"), width)))
	return p.view(p.paintAll(rows...), tea.NewCursor(2+query.X, 1))
}
