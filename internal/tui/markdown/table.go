package markdown

import (
	"slices"
	"strings"

	"tenon/internal/tui/styled"
)

const (
	columnGap = 2
	// narrowest is the least width that a column is squeezed to.
	narrowest = 8
)

// A table has its heading in the first row of cells.
type table struct {
	cells [][]styled.Text
	right []bool
}

// cutTable reads the table that text starts with. If there is none, it has no cells and
// the size is that of the first line.
func cutTable(text string) (t table, size int, final bool) {
	heading, size, _ := cutLine(text)
	rule, ruleSize, final := cutLine(text[size:])
	if !strings.Contains(rule, "|") || !strings.Contains(rule, "-") || strings.Trim(rule, "|-: \t") != "" {
		return t, size, final
	}
	for _, cell := range splitRow(rule) {
		t.right = append(t.right, strings.HasSuffix(cell, ":") && !strings.HasPrefix(cell, ":"))
	}
	t.add(heading, styled.Bold)
	for size += ruleSize; ; {
		line, lineSize, ended := cutLine(text[size:])
		if !strings.Contains(line, "|") {
			return t, size, ended
		}
		t.add(line, styled.Plain)
		size += lineSize
	}
}

func (t *table) add(line string, style styled.Style) {
	var row []styled.Text
	for i, cell := range splitRow(line) {
		if row = append(row, inline(cell, style)); i == len(t.right) {
			t.right = append(t.right, false)
		}
	}
	t.cells = append(t.cells, row)
}

func splitRow(line string) (cells []string) {
	line, start := strings.TrimPrefix(strings.TrimSpace(line), "|"), 0
	for at := 0; at <= len(line); at++ {
		if at == len(line) && start < at || at < len(line) && line[at] == '|' && !strings.HasSuffix(line[:at], `\`) {
			cells, start = append(cells, strings.ReplaceAll(strings.TrimSpace(line[start:at]), `\|`, "|")), at+1
		}
	}
	return cells
}

func (t table) rows(margin styled.Text, width int) (rows []styled.Line) {
	widths, fits := t.widths(width - margin.Width())
	if !fits {
		return t.records(margin, width)
	}
	for i, cells := range t.cells {
		if rows = append(rows, t.row(cells, widths, margin)...); i == 0 {
			var rule styled.Text
			for _, w := range widths {
				rule = rule.Add(styled.Faint, strings.Repeat("─", w)+strings.Repeat(" ", columnGap))
			}
			rows = append(rows, styled.Line{Margin: margin, Body: rule})
		}
	}
	return rows
}

// widths squeezes the widest columns until all fit the room.
func (t table) widths(room int) (widths []int, fits bool) {
	widths = make([]int, len(t.right))
	for _, cells := range t.cells {
		for i, cell := range cells {
			widths[i] = max(widths[i], min(room, cell.Width()), 1)
		}
	}
	for _, w := range widths {
		room -= w + columnGap
	}
	for room += columnGap; room < 0; room++ {
		widest := slices.Index(widths, slices.Max(widths))
		if widths[widest]--; widths[widest] < narrowest {
			return nil, false
		}
	}
	return widths, true
}

func (t table) row(cells []styled.Text, widths []int, margin styled.Text) (rows []styled.Line) {
	offset := 0
	for i, cell := range cells {
		for y, part := range (styled.Line{Body: cell}).Wrap(nil, widths[i]) {
			if y == len(rows) {
				rows = append(rows, styled.Line{Margin: margin})
			}
			pad := offset - rows[y].Body.Width()
			if t.right[i] {
				pad += widths[i] - part.Body.Width()
			}
			rows[y].Body = slices.Concat(rows[y].Body, styled.Spaces(pad), part.Body)
		}
		offset += widths[i] + columnGap
	}
	return rows
}

// records shows a table that has too many columns with a line for each cell.
func (t table) records(margin styled.Text, width int) (rows []styled.Line) {
	for y, cells := range t.cells[min(1, len(t.cells)-1):] {
		if y > 0 {
			rows = append(rows, styled.Line{})
		}
		for i, cell := range cells {
			if len(t.cells) > 1 && i < len(t.cells[0]) {
				cell = slices.Concat(t.cells[0][i].Add(styled.Plain, ": "), cell)
			}
			rows = append(rows, styled.Line{Margin: margin, Body: cell}.Wrap(nil, width)...)
		}
	}
	return rows
}
