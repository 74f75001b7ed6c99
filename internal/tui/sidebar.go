package tui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/transcript"
	"tenon/internal/tui/feed"
	"tenon/internal/tui/styled"
)

const (
	// sidebarWidth includes the border, and sidebarText does not.
	sidebarWidth, sidebarText = 34, 31
	// The sidebar shows by itself from wideScreen columns on, and cannot below narrowScreen.
	wideScreen, narrowScreen = 116, 60
)

// A sidebar shows where the session stands.
type sidebar struct {
	// flipped is set if the user wants the opposite of what the width suggests.
	flipped bool
	// files are the transcript's, unless stale is set.
	files []event.Change
	stale bool
}

func (s *sidebar) shown(width int) bool {
	return width >= narrowScreen && width >= wideScreen != s.flipped
}

func (s *sidebar) rows(t *transcript.Transcript, height int) []styled.Text {
	if s.stale {
		s.files, s.stale = t.Files(), false
	}
	sign, style := feed.Sign(t.Check)
	state := []styled.Text{style.Text(sign + string(cmp.Or(t.Check, transcript.NotChecked)))}
	if command := t.Verifier(); command != "" {
		state = append(state, styled.Dim.Text(styled.Head("  "+command, sidebarText)))
	}
	rows := slices.Concat(section("Verify", "", state), contextSection(t), costSection(t))
	// The lists share what is left, less their headings.
	files := fileRows(s.files[:min(len(s.files), height)], t.Setup.Dir)
	room := height - len(rows) - 4
	tasks, done := taskRows(t.Tasks, max(room/2, room-len(files)))
	return slices.Concat(rows,
		section("Tasks", fmt.Sprintf("%d/%d", done, len(t.Tasks)), tasks),
		section("Changed", fmt.Sprint(len(s.files)), shorten(files, room-len(tasks))))
}

func section(name, figure string, rows []styled.Text) []styled.Text {
	if len(rows) == 0 {
		return nil
	}
	return append([]styled.Text{nil, styled.Spread(styled.Bold.Text(name), styled.Dim.Text(figure), sidebarText)}, rows...)
}

func shorten(rows []styled.Text, limit int) []styled.Text {
	if limit = max(1, limit); len(rows) <= limit {
		return rows
	}
	return append(rows[:limit-1], styled.Dim.Text("…"))
}

// fullness returns how much of the context window is used, and how much that matters.
func fullness(t *transcript.Transcript) (percent int, style styled.Style) {
	if percent = min(100, 100*t.Context/max(1, t.Setup.Window)); percent >= 80 {
		return percent, styled.Warn
	}
	return percent, styled.Dim
}

func contextSection(t *transcript.Transcript) []styled.Text {
	if t.Setup.Window == 0 {
		return nil
	}
	percent, style := fullness(t)
	used := (percent*sidebarText + 99) / 100
	return section("Context", transcript.Tokens(t.Context)+" of "+transcript.Tokens(t.Setup.Window),
		[]styled.Text{style.Text(strings.Repeat("━", used)).Add(styled.Faint, strings.Repeat("─", sidebarText-used))})
}

func costSection(t *transcript.Transcript) []styled.Text {
	u, cost := t.Usage, ""
	if u.Prompt() == 0 && t.Cost == 0 {
		return nil
	}
	if t.Cost > 0 {
		cost = transcript.Dollars(t.Cost)
	}
	text := transcript.Tokens(u.Prompt()) + " in, " + transcript.Tokens(u.Output) + " out"
	if u.CacheRead > 0 {
		text += fmt.Sprintf(", %d%% cached", 100*u.CacheRead/u.Prompt())
	}
	return section("Cost", cost, []styled.Text{styled.Dim.Text(styled.Head(text, sidebarText))})
}

// taskRows lists the tasks. If room is short, those that are done go first.
func taskRows(tasks []event.Task, limit int) (rows []styled.Text, done int) {
	over := 0
	for i, task := range tasks {
		margin, style := styled.Dim.Text("○ "), styled.Plain
		switch task.Status {
		case "doing":
			margin, style = styled.Accent.Text("● "), styled.Bold
		case "done":
			margin, style = styled.Good.Text("✓ "), styled.Dim
			done++
		case "dropped":
			margin, style = styled.Dim.Text("- "), styled.Dim|styled.Strike
		}
		for _, row := range styled.Paragraphs(margin, styled.Head(task.Text, 2*sidebarText), style, sidebarText) {
			rows = append(rows, row.Text())
		}
		if done == i+1 {
			over = len(rows)
		}
	}
	return shorten(rows[max(0, min(over, len(rows)-limit)):], limit), done
}

func fileRows(files []event.Change, dir string) (rows []styled.Text) {
	for _, c := range files {
		row := styled.Warn.Text("M ")
		if c.Before == (event.File{}) {
			row = styled.Good.Text("A ")
		} else if c.After == (event.File{}) {
			row = styled.Bad.Text("D ")
		}
		path, err := filepath.Rel(dir, c.Path)
		if err != nil {
			path = c.Path
		}
		rows = append(rows, row.Add(styled.Plain, styled.Tail(path, sidebarText-2)))
	}
	return rows
}
