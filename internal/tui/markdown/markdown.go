// Package markdown lays out the Markdown that models write, as it streams in. It reads a
// line at a time and keeps line breaks, so a finished line is laid out once and never moves.
package markdown

import (
	"slices"
	"strings"

	"tenon/internal/tui/styled"
	"tenon/internal/tui/syntax"
)

// A Document is a text that may grow at its end.
type Document struct {
	// Indent is the blank cells before each row.
	Indent int

	// settled is the start of the text that no addition can change. It made the first
	// count of the rows, and left the parser as it is.
	settled string
	count   int
	rows    []styled.Line
	parser  parser
}

// Rows returns the text's rows, which are valid until the next call.
func (d *Document) Rows(text string, width int) []styled.Line {
	if width != d.parser.width || !strings.HasPrefix(text, d.settled) {
		*d = Document{Indent: d.Indent, parser: parser{width: width, margin: styled.Spaces(d.Indent)}}
	}
	p, rows := d.parser, d.rows[:d.count]
	for at, settling := len(d.settled), true; at < len(text); {
		next, size, final := p.next(text[at:])
		rows, at = append(rows, next...), at+size
		if settling = settling && final; settling {
			d.settled, d.count, d.parser = text[:at], len(rows), p
		}
	}
	d.rows = rows
	return rows
}

// A parser holds what a line needs to know of those before it.
type parser struct {
	width  int
	margin styled.Text
	// begun is set after the first row, and gap while a blank row is due.
	begun, gap bool
	fence      fence
}

// A fence is an open code block, if it has a mark.
type fence struct {
	mark   string
	indent int
	lexer  syntax.Lexer
	diff   bool
}

// next lays out the line or table that text starts with. It is final if more text cannot change it.
func (p *parser) next(text string) (rows []styled.Line, size int, final bool) {
	line, size, final := cutLine(text)
	switch {
	case p.fence.mark != "":
		rows = p.code(line, final)
	case strings.TrimSpace(line) == "":
		p.gap = p.begun
	case p.openFence(line):
	case strings.Contains(line, "|"):
		var t table
		if t, size, final = cutTable(text); t.cells != nil {
			rows = t.rows(p.margin, p.width)
			break
		}
		fallthrough
	default:
		rows = p.prose(line)
	}
	if len(rows) > 0 {
		if p.gap {
			rows = slices.Insert(rows, 0, styled.Line{})
		}
		p.begun, p.gap = true, false
	}
	return rows, size, final
}

func cutLine(text string) (line string, size int, ended bool) {
	line, rest, ended := strings.Cut(text, "\n")
	return strings.TrimSuffix(line, "\r"), len(text) - len(rest), ended
}

// run returns how often s starts with c.
func run(s string, c byte) (n int) {
	for n < len(s) && s[n] == c {
		n++
	}
	return n
}

func (p *parser) openFence(line string) bool {
	text := strings.TrimLeft(line, " \t")
	size := max(run(text, '`'), run(text, '~'))
	if size < 3 || strings.Contains(text[size:], "`") {
		return false
	}
	name, _, _ := strings.Cut(strings.TrimSpace(text[size:]), " ")
	p.fence = fence{text[:size], len(line) - len(text), syntax.For(name), name == "diff" || name == "patch"}
	return true
}

func (p *parser) code(line string, ended bool) []styled.Line {
	f := &p.fence
	// An unfinished line of marks is taken for the end already, or it would flash by.
	if text := strings.TrimSpace(line); text != "" && run(text, f.mark[0]) == len(text) && (len(text) >= len(f.mark) || !ended) {
		p.fence = fence{}
		return nil
	}
	line = line[min(f.indent, len(line)-len(strings.TrimLeft(line, " \t"))):]
	body := f.lexer.Line(line)
	if f.diff {
		body = syntax.DiffLine(line)
	}
	margin := slices.Concat(p.margin, styled.Spaces(min(f.indent, p.width/4))).Add(styled.Faint, "│ ")
	return styled.Line{Margin: margin, Body: body}.Wrap(margin, p.width)
}

func (p *parser) prose(line string) []styled.Line {
	row, style := styled.Line{Margin: p.margin}, styled.Plain
	for strings.HasPrefix(line, ">") && len(row.Lead) < p.width/2 {
		line = strings.TrimPrefix(line[1:], " ")
		row.Margin, row.Lead, style = row.Margin.Add(styled.Faint, "▎ "), row.Lead+"> ", styled.Italic
	}
	text := strings.TrimLeft(line, " \t")
	indent := line[:len(line)-len(text)]
	row.Margin, row.Lead = slices.Concat(row.Margin, styled.Spaces(min(styled.Width(indent), p.width/3))), row.Lead+indent
	hang := row.Margin
	switch level, marker := run(text, '#'), listMarker(text); {
	case isRule(text):
		row.Note = styled.Faint.Text(strings.Repeat("─", max(0, p.width-row.Margin.Width())))
		return []styled.Line{row}
	case 1 <= level && level <= 6 && strings.HasPrefix(text[level:]+" ", " "):
		text, style, p.gap = strings.TrimSpace(text[level:]), styled.Bold, p.begun
		if level <= 2 {
			style |= styled.Accent
		}
	case marker != "":
		shown := bullet(marker)
		text, row.Lead = text[len(marker):], row.Lead+marker
		row.Margin, hang = row.Margin.Add(styled.Dim, shown), slices.Concat(hang, styled.Spaces(styled.Width(shown)))
	}
	row.Body = inline(text, style)
	return row.Wrap(hang, p.width)
}

func isRule(text string) bool {
	marks := strings.ReplaceAll(text, " ", "")
	return len(marks) >= 3 && strings.IndexByte("-*_", marks[0]) >= 0 && run(marks, marks[0]) == len(marks)
}

// listMarker returns the start of text that makes it a list's item, or "".
func listMarker(text string) string {
	rest := strings.TrimLeft(text, "0123456789")
	marks, digits := "-*+", len(text)-len(rest)
	if digits > 0 {
		marks = ".)"
	}
	if digits > 9 || len(rest) < 2 || strings.IndexByte(marks, rest[0]) < 0 || rest[1] != ' ' {
		return ""
	}
	if digits == 0 && (strings.HasPrefix(rest[2:], "[ ] ") || strings.HasPrefix(rest[2:], "[x] ")) {
		return text[:6]
	}
	return text[:digits+2]
}

func bullet(marker string) string {
	switch marker[1:] {
	case " ":
		return "• "
	case " [ ] ":
		return "○ "
	case " [x] ":
		return "✓ "
	}
	return marker
}
