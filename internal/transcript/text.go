package transcript

import (
	"slices"
	"strings"

	"tenon/internal/clip"
)

// Plain spells a block as lines that read well aloud, or returns "" for one that can be left out.
func (b *Block) Plain() string {
	switch b.Kind {
	case User:
		return "You: " + strings.Join(append([]string{b.Text}, b.Names...), "\nAttached: ")
	case Assistant:
		return "Tenon: " + b.Text
	case Reasoning:
		return ""
	case Looks, Action:
		var lines []string
		for _, c := range b.Calls {
			lines = append(lines, c.Plain())
		}
		return strings.Join(lines, "\n")
	case Agent:
		if b.Card.Running {
			return "Subagent " + b.Card.Name + ", session " + b.Card.Session + ": " + clip.Line(b.Text, 200)
		}
		return "Subagent " + b.Card.Name + " (" + b.Card.Spending + "): " + b.Card.Report
	case Panel:
		return b.Detail + "\n" + b.WithActions()
	case Warning:
		return "Warning: " + b.Text
	}
	return strings.ReplaceAll(b.Text, " · ", ", ")
}

// WithActions returns a panel's text, and a line for each action that says what to type.
func (b *Block) WithActions() string {
	lines := []string{b.Text}
	for _, a := range b.Actions {
		lines = append(lines, a.Label+":  "+a.Line())
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Plain spells a call, with what it changed, or the end of its output if that matters.
func (c *Call) Plain() string {
	const shown = 12
	text := strings.TrimSpace(c.Name + " " + clip.Line(c.Title, 200))
	if c.Failed {
		text += " (failed)"
	}
	switch lines := strings.Split(strings.TrimSpace(c.Output), "\n"); {
	case c.Diff != "":
		return text + "\n" + strings.TrimSuffix(c.Diff, "\n")
	case c.Name == "!":
		return text + "\n" + c.Output
	case c.Failed && c.Output != "":
		return text + "\n" + strings.Join(lines[max(0, len(lines)-shown):], "\n")
	}
	return text
}

// Plain spells all that stands of the session.
func (t *Transcript) Plain() string {
	var texts []string
	for _, b := range slices.Concat(t.Blocks, t.Waiting) {
		if text := b.Plain(); text != "" && !b.Undone && b.Kind != Local {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}
