package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"tenon/internal/prompt"
	"tenon/internal/tui/editor"
	"tenon/internal/tui/fuzzy"
)

const mostFiles = 50

// suggestions complete the /command or the @file that is before the caret.
type suggestions struct {
	source completer
	menu   menu
	// before is the text that the menu is for. A choice replaces its last size bytes.
	before string
	size   int
	// command is set for a menu of commands, and moved once the user has used its arrows.
	command, moved bool

	files []string
	index *fuzzy.Index
	// wanted is set while a file is being named, and fetched unless the files may have changed since they were asked for.
	wanted, fetched bool
}

// update makes the menu fit the input, or closes it if quiet is set.
func (s *suggestions) update(input *editor.Editor, quiet bool) {
	before := input.Before()
	if before == s.before {
		return
	}
	s.before, s.menu, s.moved, s.wanted, s.command = before, menu{}, false, false, false
	if query, ok := prompt.Mentioning(before); ok && !quiet {
		s.wanted, s.size = true, len(query)
		s.findFiles()
	} else if !quiet && strings.HasPrefix(before, "/") && before == input.Text() && !strings.Contains(before, "\n") {
		s.command, s.size = true, len(before)
		s.findCommands()
	}
}

func (s *suggestions) findCommands() {
	s.menu.query = s.before[strings.LastIndexByte(s.before, ' ')+1:]
	for _, c := range s.source.Complete(s.before) {
		s.menu.items = append(s.menu.items, item{label: c.Label, help: c.Help, value: c.Line})
	}
}

func (s *suggestions) findFiles() {
	if s.index == nil {
		return
	}
	s.menu = menu{query: strings.TrimPrefix(s.before[len(s.before)-s.size:], `"`)}
	for _, i := range s.index.Paths(s.menu.query, mostFiles) {
		s.menu.items = append(s.menu.items, item{label: s.files[i], value: prompt.Mention(s.files[i]) + " ", path: true})
	}
}

func (s *suggestions) forgetFiles() { s.fetched = false }

// loadFiles lists the files when they are first wanted. Until they are here, the last list serves.
func (m *model) loadFiles() tea.Cmd {
	s := &m.suggest
	if !s.wanted || s.fetched {
		return nil
	}
	s.fetched = true
	return func() tea.Msg {
		files := m.chat.Files(m.ctx)
		index := fuzzy.New(files)
		return step(func() tea.Cmd {
			if s.files, s.index = files, index; s.wanted && !s.moved {
				s.findFiles()
			}
			return nil
		})
	}
}

// press acts on a key if it is the menu's, and says whether the input should then be sent.
func (s *suggestions) press(key string, input *editor.Editor) (handled, send bool) {
	if len(s.menu.items) == 0 || input.Before() != s.before {
		return false, false
	}
	choice := s.menu.items[s.menu.selected].value
	switch {
	case s.menu.press(key):
		s.moved = true
	case key == "esc":
		s.menu, s.wanted = menu{}, false
	case key == "enter" && s.command && !s.moved && strings.Contains(s.before, " "):
		return false, false // an argument that nobody chose, such as --delete, is never added
	case key == "tab", key == "enter":
		typedOut := strings.TrimSpace(choice) == s.before[len(s.before)-s.size:]
		if send = key == "enter" && (s.command || typedOut); send {
			choice = strings.TrimSpace(choice)
		}
		input.Complete(s.size, choice)
	default:
		return false, false
	}
	return true, send
}
