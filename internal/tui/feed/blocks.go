package feed

import (
	"fmt"
	"slices"
	"strings"

	"tenon/internal/clip"
	"tenon/internal/transcript"
	"tenon/internal/tui/markdown"
	"tenon/internal/tui/styled"
	"tenon/internal/tui/syntax"
)

// gutter is the cells before a block's text, where its sign goes.
const gutter = 2

// How many rows a block shows of its parts until it is opened.
const (
	messageRows = 14
	taskRows    = 2
	reportRows  = 8
)

// A pen draws one block.
type pen struct {
	width           int
	open, streaming bool
	document        *markdown.Document

	rows []styled.Line
	// folds says that the block looks different when it is open.
	folds bool
}

// isBrief reports whether a block takes one row until it is opened. Work follows it without a gap.
func isBrief(b *transcript.Block) bool {
	return b.Kind == transcript.Looks || b.Kind == transcript.Reasoning || b.Kind == transcript.Aside
}

func isWork(b *transcript.Block) bool { return isBrief(b) || b.Kind == transcript.Action }

func (p *pen) block(b *transcript.Block) {
	switch b.Kind {
	case transcript.User:
		p.message(b)
	case transcript.Assistant:
		p.rows = p.document.Rows(b.Text, p.width)
	case transcript.Reasoning:
		p.reasoning(b.Text)
	case transcript.Looks:
		p.looks(b)
	case transcript.Action:
		p.call(b.Calls[0])
	case transcript.Agent:
		p.card(b)
	case transcript.Aside:
		p.aside(b.Text, b.Detail)
	case transcript.Warning:
		p.add(styled.Paragraphs(styled.Warn.Text("! "), b.Text, styled.Warn, p.width)...)
	case transcript.End:
		p.end(b)
	case transcript.Panel:
		p.local(&transcript.Block{Detail: b.Detail, Text: b.WithActions()})
	case transcript.Local:
		p.local(b)
	}
	if b.Undone {
		p.rows = slices.Clone(p.rows)
		for i, row := range p.rows {
			p.rows[i].Margin, p.rows[i].Fill = styled.Dim.Text(row.Margin.String()), styled.Plain
			if row.Body != nil {
				p.rows[i].Body = (styled.Dim | styled.Strike).Text(row.Body.String())
			}
		}
	}
}

func (p *pen) add(rows ...styled.Line) { p.rows = append(p.rows, rows...) }

// head adds the first rows, or all of them if the block is open or hardly longer.
func (p *pen) head(rows []styled.Line, limit int, margin styled.Text) {
	long := len(rows) > limit+1
	if p.folds = p.folds || long; !long || p.open {
		p.add(rows...)
		return
	}
	p.add(rows[:limit]...)
	p.leftOut(margin, len(rows)-limit, "more")
}

func (p *pen) leftOut(margin styled.Text, lines int, which string) {
	p.add(styled.Line{Margin: margin, Note: styled.Dim.Text(fmt.Sprintf("… %s (ctrl+o)", clip.Count(lines, which+" line")))})
}

// fold adds the one row that stands for a block.
func (p *pen) fold(text styled.Text) {
	sign := "▸ "
	if p.folds = true; p.open {
		sign = "▾ "
	}
	p.add(styled.Line{Margin: styled.Dim.Text(sign), Body: text.Head(p.width - gutter)})
}

func (p *pen) message(b *transcript.Block) {
	margin := styled.Spaces(gutter)
	p.head(styled.Paragraphs((styled.Accent|styled.Bold).Text("› "), b.Text, styled.Bold, p.width), messageRows, margin)
	if len(b.Names) > 0 {
		p.add(styled.Paragraphs(margin, "attached: "+strings.Join(b.Names, ", "), styled.Dim, p.width)...)
	}
	if b.Awaits != "" {
		p.add(styled.Line{Margin: margin, Note: (styled.Dim | styled.Italic).Text("waits for " + b.Awaits)})
	}
	for i := range p.rows {
		p.rows[i].Fill = styled.Raised
	}
}

func (p *pen) reasoning(text string) {
	const style = styled.Dim | styled.Italic
	switch text = strings.TrimSpace(text); {
	case p.open:
		p.fold(styled.Dim.Text("Thought"))
		p.add(styled.Paragraphs(styled.Spaces(gutter), text, style, p.width)...)
	case p.streaming:
		last := text[strings.LastIndexByte(text, '\n')+1:]
		p.fold(styled.Dim.Text("Thinking  ").Add(style, styled.Tail(last, p.width-gutter-len("Thinking  "))))
	default:
		p.fold(styled.Dim.Text("Thought  ").Add(style, clip.Line(text, p.width)))
	}
}

func (p *pen) aside(text, detail string) {
	if detail == "" {
		p.add(styled.Paragraphs(styled.Dim.Text("· "), text, styled.Dim, p.width)...)
		return
	}
	if p.fold(styled.Dim.Text(text)); p.open {
		p.add(styled.Paragraphs(styled.Spaces(gutter), detail, styled.Dim, p.width)...)
	}
}

// Sign returns the mark and the style of an outcome.
func Sign(o transcript.Outcome) (string, styled.Style) {
	switch o {
	case transcript.Verified:
		return "✓ ", styled.Good
	case transcript.Failed:
		return "✗ ", styled.Bad
	case transcript.Stopped:
		return "■ ", styled.Warn
	case transcript.Stale:
		return "○ ", styled.Warn
	}
	return "○ ", styled.Dim
}

func (p *pen) end(b *transcript.Block) {
	sign, style := Sign(b.Outcome)
	verdict, figures, found := strings.Cut(b.Text, " · ")
	if !found || strings.Contains(b.Text, "\n") {
		p.add(styled.Paragraphs(style.Text(sign), b.Text, style, p.width)...)
		return
	}
	p.add(styled.Line{Margin: style.Text(sign), Body: style.Text(verdict).Add(styled.Dim, " · "+figures)}.Wrap(nil, p.width)...)
}

func (p *pen) local(b *transcript.Block) {
	if b.Detail != "" {
		p.add(styled.Paragraphs(styled.Dim.Text("› "), b.Detail, styled.Dim, p.width)...)
	}
	if b.Diff {
		diff := syntax.ParseDiff(b.Text)
		p.add(diff.Rows(diff.Len(), true, gutter, p.width)...)
		return
	}
	for _, line := range styled.Lines(b.Text) {
		// What is wrapped of a table's last column stays in that column.
		lead := 0
		if gap := strings.LastIndex(strings.TrimRight(line, " "), "  "); gap >= 0 && styled.Width(line[:gap]) < p.width/2 {
			lead = gap + 2
		}
		rows := styled.Line{Margin: styled.Spaces(gutter + styled.Width(line[:lead])), Body: styled.Plain.Text(line[lead:])}.Wrap(nil, p.width)
		rows[0].Margin, rows[0].Body = styled.Spaces(gutter), append(styled.Plain.Text(line[:lead]), rows[0].Body...)
		p.add(rows...)
	}
}

func (p *pen) card(b *transcript.Block) {
	c, side := b.Card, styled.Faint.Text("│ ")
	state := styled.Accent.Text("working").Add(styled.Dim, " · tenon --attach "+c.Session)
	if !c.Running {
		if state = styled.Warn.Text("not finished"); c.Finished {
			state = styled.Good.Text("finished")
		}
		state = state.Add(styled.Dim, strings.TrimSuffix(" · "+c.Spending, " · "))
	}
	p.add(styled.Line{Margin: styled.Faint.Text("╭ "), Body: styled.Bold.Text(c.Name).Add(styled.Dim, " subagent").Head(p.width - gutter)})
	task := len(p.rows)
	p.head(styled.Paragraphs(side, b.Text, styled.Dim, p.width), taskRows, side)
	if c.Report != "" {
		p.add(styled.Line{})
		p.head(p.document.Rows(c.Report, p.width), reportRows, side)
	}
	for i := task; i < len(p.rows); i++ {
		_, rest := p.rows[i].Margin.Cut(styled.Fit(p.rows[i].Margin.String(), gutter))
		p.rows[i].Margin = slices.Concat(side, rest)
	}
	p.add(styled.Line{Margin: styled.Faint.Text("╰ "), Body: state}.Wrap(nil, p.width)...)
}
