package tui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tenon/event"
	"tenon/internal/transcript"
	"tenon/internal/tui/feed"
	"tenon/internal/tui/styled"
)

func (m *model) header() styled.Text {
	dir := m.chat.Status().Dir
	if home := m.env.Get("HOME"); len(home) > 1 && strings.HasPrefix(dir+string(filepath.Separator), home+string(filepath.Separator)) {
		dir = "~" + dir[len(home):]
	}
	left := (styled.Accent | styled.Bold).Text("tenon").Add(styled.Dim, "  "+styled.Tail(dir, m.inner()/3))
	if title := m.transcript.Title; title != "" {
		left = left.Add(styled.Dim, " · "+styled.Head(title, m.inner()/2))
	}
	var id styled.Text
	if m.transcript.ID != "" && m.width >= 70 {
		id = styled.Dim.Text(m.transcript.ID)
	}
	return rule(left, id, m.inner())
}

// activity is the rule above the input, which says what goes on.
func (m *model) activity() styled.Text {
	var left, right styled.Text
	if !m.feed.Following() {
		right = styled.Accent.Text("↓ more below").Add(styled.Dim, " · ctrl+end")
	}
	if m.working() && m.question == nil {
		spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		hint := fmt.Sprintf("  %s · esc to interrupt", max(0, time.Since(m.since)).Truncate(time.Second))
		doing := m.doing().Head(m.inner() - right.Width() - styled.Width(hint) - 5)
		left = append(styled.Accent.Text(string(spinner[m.spins%len(spinner)])+" "), doing...).Add(styled.Dim, hint)
	}
	return rule(left, right, m.inner())
}

func (m *model) doing() styled.Text {
	t := m.transcript
	task := slices.IndexFunc(t.Tasks, func(task event.Task) bool { return task.Status == "doing" })
	last := at(t.Blocks, max(0, len(t.Blocks)-1))
	switch {
	case t.Retry != "" && t.Live.Text == "":
		return styled.Warn.Text(t.Retry)
	case last != nil && last.Kind == transcript.Action && last.Calls[0].Running && last.Calls[0].Name == "verify":
		return styled.Plain.Text("Verifying")
	case task >= 0 && t.InTurn():
		return styled.Plain.Text(t.Tasks[task].Text)
	case t.Live.Text != "":
		return styled.Plain.Text("Writing")
	case t.Live.Reasoning != "":
		return styled.Plain.Text("Thinking")
	}
	return styled.Plain.Text("Working")
}

// statusLine has the session's state on the left, and on the right the keys that matter now.
func (m *model) statusLine() styled.Text {
	right := styled.Dim.Text(m.hint())
	if m.flash != "" {
		right = styled.Accent.Text(styled.Head(m.flash, m.inner()))
	}
	status, t := m.chat.Status(), m.transcript
	parts := []styled.Text{modeStyle(status.Mode).Text(status.Mode + " mode")}
	if status.Model != "" {
		parts = append(parts, styled.Dim.Text(styled.Tail(status.Model, 28)))
	}
	if !m.sidebar.shown(m.width) {
		if t.Check != "" {
			sign, style := feed.Sign(t.Check)
			parts = append(parts, style.Text(sign+string(t.Check)))
		}
		if percent, style := fullness(t); t.Context > 0 && t.Setup.Window > 0 {
			parts = append(parts, style.Text(fmt.Sprintf("%d%% context", percent)))
		}
		if t.Cost > 0 {
			parts = append(parts, styled.Dim.Text(transcript.Dollars(t.Cost)))
		}
	}
	left := parts[0]
	for _, part := range parts[1:] {
		if longer := append(left.Add(styled.Dim, " · "), part...); longer.Width()+2+right.Width() <= m.inner() {
			left = longer
		}
	}
	if m.flash == "" && left.Width()+2+right.Width() > m.inner() && m.question == nil {
		right = nil
	}
	return styled.Spread(left, right, m.inner())
}

func modeStyle(mode string) styled.Style {
	return map[string]styled.Style{"plan": styled.Code, "accept-edits": styled.Accent, "yes": styled.Warn}[mode]
}

func (m *model) hint() string {
	switch {
	case m.answering():
		return "↑↓ choose · enter confirm · esc interrupt"
	case m.history.search != nil:
		return "enter take · esc cancel"
	case len(m.suggest.menu.items) > 0:
		return "tab complete · esc close"
	case m.question != nil && m.question.ready:
		return "tab to answer · your draft is kept"
	case m.question != nil && !m.question.answered:
		return "one moment"
	case m.drafting():
		return "ctrl+j new line"
	}
	return "? for keys"
}

func welcome() []styled.Line {
	rows := []styled.Line{{}, line(styled.Bold.Text("  Tenon proves its work.")), line(styled.Dim.Text("  Each turn ends as verified, failed or not checked.")), {}}
	for _, hint := range [][2]string{{"@", "attach a file"}, {"/", "commands"}, {"!", "run in the shell"}, {"shift+tab", "change the mode"}, {"ctrl+j", "new line"}} {
		rows = append(rows, line(styled.Accent.Text(fmt.Sprintf("  %-11s", hint[0])).Add(styled.Dim, hint[1])))
	}
	return rows
}

// keyHelp lists the keys in as many columns as fit.
func keyHelp(width int) []styled.Line {
	const columnWidth = 38
	keys := [][2]string{
		{"enter", "send, or steer a turn"}, {"ctrl+j", "new line"}, {"↑ ↓", "earlier inputs"}, {"ctrl+r", "search earlier inputs"},
		{"ctrl+g", "write in $EDITOR"}, {"ctrl+v", "paste a picture"}, {"ctrl+_", "undo typing"}, {"@ / !", "file, command, shell"},
		{"esc", "interrupt"}, {"shift+tab", "change the mode"}, {"pgup pgdn", "scroll"}, {"ctrl+o", "open or close all folds"},
		{"ctrl+t", "sidebar"}, {"drag", "copy"}, {"ctrl+d", "leave; a turn runs on"}, {"/help", "commands"},
	}
	columns := max(1, min(2, width/columnWidth))
	rows := make([]styled.Line, len(keys)/columns)
	for i, key := range keys {
		row := &rows[i%len(rows)]
		row.Body = row.Body.Add(styled.Accent, fmt.Sprintf("  %-11s", key[0])).Add(styled.Plain, fmt.Sprintf("%-*s", columnWidth-13, key[1]))
	}
	return rows
}
