package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"tenon/internal/tui/editor"
	"tenon/internal/tui/fuzzy"
	"tenon/internal/tui/styled"
)

// A menu is a list to choose from with the arrow keys.
type menu struct {
	items []item
	// query is what the items were found by, and is marked in them.
	query         string
	selected, top int
}

type item struct {
	label, help string
	// value is what choosing the item puts in the input.
	value string
	// path keeps the end of a label that is too long.
	path bool
}

func (u *menu) press(key string) bool {
	by := map[string]int{"up": -1, "ctrl+p": -1, "down": 1, "ctrl+n": 1}[key]
	if by == 0 || len(u.items) == 0 {
		return false
	}
	u.selected = (u.selected + by + len(u.items)) % len(u.items)
	return true
}

func (u *menu) rows(width, height int) (rows []styled.Line) {
	height = max(1, height)
	u.top = min(max(u.top, u.selected-height+1), u.selected)
	column := 0
	for _, it := range u.items {
		if it.help != "" {
			column = min(max(column, styled.Width(it.label)), width/3)
		}
	}
	for i, it := range u.items[u.top:min(len(u.items), u.top+height)] {
		row, label := styled.Line{Margin: styled.Spaces(2)}, styled.Head(it.label, width-2)
		if it.path {
			label = styled.Tail(it.label, width-2)
		} else if it.help != "" && u.top+i != u.selected {
			label = styled.Head(it.label, column)
		}
		row.Body = styled.Plain.Text(label)
		fuzzy.Marks(label, u.query, func(from, to int) { row.Body = row.Body.Mark(from, to, styled.Accent) })
		if u.top+i == u.selected {
			row.Margin, row.Body, row.Fill = styled.Accent.Text("❯ "), row.Body.Over(styled.Bold), styled.Raised
		}
		if it.help != "" {
			row.Body = append(row.Body, styled.Spaces(column-styled.Width(label))...).Add(styled.Dim, "  "+it.help).Head(width - 2)
		}
		rows = append(rows, row)
	}
	return rows
}

// A search narrows a list of texts by what is typed.
type search struct {
	menu  menu
	query editor.Editor
	texts []string
	index *fuzzy.Index
	// found has the place in texts of each item of the menu.
	found []int
}

// mostFound is more than anyone scrolls through before typing.
const mostFound = 500

func newSearch(texts []string) *search {
	s := &search{texts: texts, index: fuzzy.New(texts)}
	s.find()
	return s
}

func (s *search) find() {
	s.menu = menu{query: s.query.Text()}
	s.found = s.index.Texts(s.menu.query, mostFound)
	for _, i := range s.found {
		text := s.texts[i][:styled.Fit(s.texts[i], 500)]
		s.menu.items = append(s.menu.items, item{label: strings.NewReplacer("\n", " ↵ ", "\t", "  ").Replace(text)})
	}
}

func (s *search) press(msg tea.KeyPressMsg) {
	if !s.menu.press(msg.Keystroke()) {
		edit(&s.query, msg)
	}
}

// refresh finds anew if the query has changed.
func (s *search) refresh() {
	if s.query.Text() != s.menu.query {
		s.find()
	}
}

// chosen returns the place in the list of the selected text, or -1.
func (s *search) chosen() int {
	if s.refresh(); len(s.found) == 0 {
		return -1
	}
	return s.found[s.menu.selected]
}

func (s *search) rows(width, height int) []styled.Line {
	if s.refresh(); len(s.found) == 0 {
		return []styled.Line{line(styled.Dim.Text("  nothing matches"))}
	}
	return s.menu.rows(width, height)
}
