package syntax

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"tenon/internal/tui/styled"
)

// A Diff is a unified diff, read so that it can be shown with line numbers and colours.
type Diff struct {
	// Added and Removed count lines.
	Added, Removed int

	rows          []diffRow
	files, widest int
}

type diffRow struct {
	// kind is a line's sign, or one of the constants below.
	kind   byte
	number int
	text   string
}

const (
	fileRow  = 'f'
	gapRow   = 'g'
	otherRow = 'o'
)

// A hunk is the next line number and the lines left, on the old side and on the new.
type hunk struct{ old, oldLeft, now, nowLeft int }

// ParseDiff reads a diff. What it does not understand is kept as it is.
func ParseDiff(text string) *Diff {
	var (
		d    Diff
		h    hunk
		from string
	)
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		switch {
		case (h.oldLeft > 0 || h.nowLeft > 0) && line != "" && strings.IndexByte("+- ", line[0]) >= 0:
			d.change(&h, line)
		case strings.HasPrefix(line, "--- "):
			from = line[4:]
		case strings.HasPrefix(line, "+++ "):
			d.files++
			d.dropHeader()
			d.rows = append(d.rows, diffRow{kind: fileRow, text: fileName(from, line[4:])})
		case strings.HasPrefix(line, "@@ -"):
			if h = parseHunk(line); len(d.rows) > 0 && d.rows[len(d.rows)-1].kind != fileRow {
				d.rows = append(d.rows, diffRow{kind: gapRow})
			}
		default:
			d.rows = append(d.rows, diffRow{kind: otherRow, text: line})
		}
	}
	return &d
}

// dropHeader takes away those of git's lines before a file's name that say no more than the name will.
func (d *Diff) dropHeader() {
	for _, prefix := range []string{"new file mode 100644", "deleted file mode ", "diff --git "} {
		if last := len(d.rows) - 1; last >= 0 && d.rows[last].kind == otherRow && strings.HasPrefix(d.rows[last].text, prefix) {
			d.rows = d.rows[:last]
		}
	}
}

func (d *Diff) change(h *hunk, line string) {
	row := diffRow{line[0], h.now, line[1:]}
	switch row.kind {
	case '+':
		d.Added++
	case '-':
		d.Removed++
		row.number = h.old
	}
	if row.kind != '+' {
		h.old, h.oldLeft = h.old+1, h.oldLeft-1
	}
	if row.kind != '-' {
		h.now, h.nowLeft = h.now+1, h.nowLeft-1
	}
	d.rows, d.widest = append(d.rows, row), max(d.widest, row.number)
}

func parseHunk(line string) (h hunk) {
	side := func(s string) (start, count int) {
		first, length, _ := strings.Cut(s, ",")
		start, _ = strconv.Atoi(first)
		count, _ = strconv.Atoi(cmp.Or(length, "1"))
		return start, count
	}
	old, now, _ := strings.Cut(strings.TrimPrefix(line, "@@ -"), " +")
	now, _, _ = strings.Cut(now, " ")
	h.old, h.oldLeft = side(old)
	h.now, h.nowLeft = side(now)
	return h
}

func fileName(from, to string) string {
	from, to = strings.TrimPrefix(from, "a/"), strings.TrimPrefix(to, "b/")
	switch {
	case from == "/dev/null":
		return to + " (new)"
	case to == "/dev/null":
		return from + " (deleted)"
	case from != to && from != "":
		return from + " → " + to
	}
	return to
}

// Len returns how many lines the diff has to show.
func (d *Diff) Len() int { return len(d.rows) }

// Rows lays out the first limit lines, after indent cells. A diff of one file has its name
// only if named is set.
func (d *Diff) Rows(limit int, named bool, indent, width int) (rows []styled.Line) {
	var lexer, fresh Lexer
	digits, margin := len(strconv.Itoa(d.widest)), styled.Spaces(indent)
	for i, row := range d.rows[:min(limit, len(d.rows))] {
		line := styled.Line{Margin: margin, Body: styled.Dim.Text(row.text)}
		switch row.kind {
		case fileRow:
			name, _, _ := strings.Cut(row.text, " (")
			fresh = For(name)
			if lexer, line.Body = fresh, styled.Bold.Text(row.text); !named && d.files == 1 {
				continue
			} else if i > 0 {
				rows = append(rows, styled.Line{})
			}
		case gapRow:
			lexer, line.Margin = fresh, styled.Spaces(indent+digits-1).Add(styled.Dim, "⋮")
		case '+', '-', ' ':
			sign, fill := signStyle(row.kind)
			line.Margin = margin.Add(styled.Dim, fmt.Sprintf("%*d ", digits, row.number)).Add(sign, string(row.kind)+" ")
			line.Body, line.Fill = lexer.Line(row.text), fill
		}
		rows = append(rows, line.Wrap(nil, width)...)
	}
	return rows
}

func signStyle(sign byte) (ink, paper styled.Style) {
	switch sign {
	case '+':
		return styled.Good, styled.Added
	case '-':
		return styled.Bad, styled.Removed
	}
	return styled.Plain, styled.Plain
}

// DiffLine colours one line of a diff by its sign alone.
func DiffLine(line string) styled.Text {
	ink, _ := signStyle((line + " ")[0])
	return ink.Text(line)
}
