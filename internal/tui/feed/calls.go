package feed

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tenon/internal/transcript"
	"tenon/internal/tui/styled"
	"tenon/internal/tui/syntax"
)

// How much a call shows until it is opened.
const (
	titleRows    = 4
	diffLines    = 14
	outputLines  = 5
	failureLines = 10
	ownLines     = 20
	// lineRows is the rows that one line of output may take.
	lineRows = 3
)

func (p *pen) looks(b *transcript.Block) {
	if p.fold(styled.Dim.Text(b.Summary())); !p.open {
		if len(b.Calls) == 1 && b.Calls[0].Failed {
			p.rows[0].Body = p.rows[0].Body.Head(p.width-gutter-len(" failed")).Add(styled.Bad, " failed")
		}
		return
	}
	for _, c := range b.Calls {
		if len(b.Calls) > 1 {
			p.add(styled.Line{Margin: styled.Spaces(gutter), Body: styled.Dim.Text(c.Name+" ").Add(styled.Plain, c.Title)}.Wrap(nil, p.width)...)
		}
		lines := outputOf(c)
		shown := lines[:min(len(lines), outputLines)]
		if len(b.Calls) > 1 && c.Name == "read" && !c.Failed {
			continue
		}
		for _, line := range shown {
			p.output(c, styled.Head(line, p.width-2*gutter))
		}
		if len(shown) < len(lines) {
			p.add(styled.Line{Margin: outputMargin(), Note: styled.Dim.Text(fmt.Sprintf("… %d more", len(lines)-len(shown)))})
		}
	}
}

func (p *pen) call(c *transcript.Call) {
	if c.Diff == "" {
		p.title(c, took(c))
		p.tail(c)
		return
	}
	diff := syntax.ParseDiff(c.Diff)
	p.title(c, styled.Good.Text(fmt.Sprintf("  +%d", diff.Added)).Add(styled.Bad, fmt.Sprintf(" -%d", diff.Removed)))
	if p.folds = p.folds || diff.Len() > diffLines+2; p.open || diff.Len() <= diffLines+2 {
		p.add(diff.Rows(diff.Len(), false, gutter, p.width)...)
		return
	}
	p.add(diff.Rows(diffLines, false, gutter, p.width)...)
	p.leftOut(styled.Spaces(gutter), diff.Len()-diffLines, "more")
}

func took(c *transcript.Call) styled.Text {
	if c.Took < time.Second {
		return nil
	}
	return styled.Dim.Text("  " + transcript.Duration(c.Took))
}

func isCommand(c *transcript.Call) bool { return c.Name == "sh" || c.Name == "verify" || c.Name == "!" }

func (p *pen) title(c *transcript.Call, note styled.Text) {
	margin, lexer, name := styled.Good.Text("● "), syntax.Lexer{}, c.Name
	if c.Running {
		margin = styled.Accent.Text("○ ")
	} else if c.Failed {
		margin = styled.Bad.Text("✗ ")
	}
	if isCommand(c) {
		lexer = syntax.For("sh")
	}
	if name == "sh" {
		name = "$"
	}
	margin = margin.Add(styled.Bold, styled.Head(name, p.width/2)+" ")
	var rows []styled.Line
	for _, line := range styled.Lines(c.Title) {
		rows = append(rows, styled.Line{Margin: margin, Body: lexer.Line(line), Note: note}.Wrap(nil, p.width)...)
		margin, note = styled.Spaces(margin.Width()), nil
	}
	p.head(rows, titleRows, margin)
}

// tail adds the end of a call's output. Other tools than commands show theirs only if they failed.
func (p *pen) tail(c *transcript.Call) {
	lines, limit := outputOf(c), 0
	switch {
	case c.Name == "!":
		limit = ownLines
	case c.Failed:
		limit = failureLines
	case c.Name == "sh" || c.Running:
		limit = outputLines
	case c.Name == "verify": // more would push the reply before it out of sight
		limit = 1
	}
	if limit > 0 && len(lines) == limit+1 {
		limit++
	}
	room := lineRows * (p.width - 2*gutter)
	isLong := func(line string) bool { return styled.Fit(line, room) < len(line) }
	if p.folds = p.folds || len(lines) > limit || slices.ContainsFunc(lines, isLong); !p.open && len(lines) > limit {
		p.leftOut(outputMargin(), len(lines)-limit, map[bool]string{true: "earlier", false: "output"}[limit > 0])
		lines = lines[len(lines)-limit:]
	}
	for _, line := range lines {
		if !p.open {
			line = styled.Head(line, room)
		}
		p.output(c, line)
	}
}

func outputOf(c *transcript.Call) []string {
	if strings.TrimSpace(c.Output) == "" {
		return nil
	}
	return styled.Lines(strings.Trim(c.Output, "\r\n"))
}

func outputMargin() styled.Text { return styled.Faint.Text("  │ ") }

func (p *pen) output(c *transcript.Call, line string) {
	style := styled.Dim
	if c.Failed || c.Name == "!" {
		style = styled.Plain
	}
	p.add(styled.Line{Margin: outputMargin(), Body: style.Text(line)}.Wrap(outputMargin(), p.width)...)
}
