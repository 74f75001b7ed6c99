package search

import (
	"fmt"
	"regexp"
	"strings"

	"tenon/internal/textfile"
)

// maxLineBytes is how much of a matching line is shown.
const maxLineBytes = 300

// A matcher finds the lines that a pattern matches.
type matcher struct {
	re *regexp.Regexp
	// clues narrow the search to a few lines, as the regexp engine is slow on all.
	clues  clues
	redact func(string) string
}

// compile takes a pattern that is no regular expression, such as "main(", as
// plain text, and says so in the note.
func compile(pattern string) (m *matcher, note string) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		re = regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "\ufffd")))
		note = fmt.Sprintf("[searched as plain text: %v]", err)
	}
	return &matcher{re, cluesOf(re.String()), strings.Clone}, note
}

// search returns the matching lines as ":N:text" and those around them as
// "-N-text". It stops once they hold more than limit bytes.
func (m *matcher) search(text string, around, limit int) (lines []string) {
	// The lines before offset shown have been dealt with; the one there has this number.
	shown, number, size := 0, 1, 0
	show := func(mark string, focus int) {
		line, next := lineAt(text, shown)
		lines = append(lines, fmt.Sprintf("%s%d%s%s", mark, number, mark, excerpt(m.redact(line), focus)))
		shown, number, size = next, number+1, size+len(lines[len(lines)-1])
	}
	trailing := 0
	for start := range m.clues.lines(text) {
		line, _ := lineAt(text, start)
		at := m.re.FindStringIndex(line)
		if at == nil {
			continue
		}
		for ; trailing > 0 && shown < start; trailing-- {
			show("-", 0)
		}
		from := start
		for n := 0; n < around && from > shown; n++ {
			from = strings.LastIndexByte(text[:from-1], '\n') + 1
		}
		shown, number = from, number+strings.Count(text[shown:from], "\n")
		for shown < start {
			show("-", 0)
		}
		if show(":", at[0]); size > limit {
			return lines
		}
		trailing = around
	}
	for ; trailing > 0 && shown < len(text); trailing-- {
		show("-", 0)
	}
	return lines
}

// lineAt returns the line that starts at an offset, less its end, and where the next starts.
func lineAt(text string, start int) (line string, next int) {
	line, rest, _ := strings.Cut(text[start:], "\n")
	return strings.TrimSuffix(line, "\r"), len(text) - len(rest)
}

// excerpt cuts a long line down to the part around the offset focus.
func excerpt(line string, focus int) string {
	if len(line) <= maxLineBytes {
		return textfile.Visible(line)
	}
	from := len(textfile.Clip(line, max(0, focus-maxLineBytes/3)))
	part := textfile.Clip(line[from:], maxLineBytes)
	if from+len(part) < len(line) {
		part += "…"
	}
	if from > 0 {
		part = "…" + part
	}
	return textfile.Visible(part)
}
