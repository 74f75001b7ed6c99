package textfile

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// A line is cut into the parts that a model may quote wrongly. A blank line has
// only a trail.
type line struct {
	indent, body, trail, end string
}

func (l line) text() string { return l.indent + l.body + l.trail }

func parseLine(s string) line {
	text, end := cutEnd(s)
	trimmed := strings.TrimRightFunc(text, isBlank)
	body := strings.TrimLeftFunc(trimmed, isBlank)
	return line{trimmed[:len(trimmed)-len(body)], body, text[len(trimmed):], end}
}

// splitLines returns one line more than s has line ends: the last has no end, and
// may be empty.
func splitLines(s string) []line {
	lines := make([]line, 0, strings.Count(s, "\n")+1)
	for piece := range strings.SplitAfterSeq(s, "\n") {
		lines = append(lines, parseLine(piece))
	}
	return lines
}

// cutEnd separates s from its final LF or CRLF.
func cutEnd(s string) (text, end string) {
	text, found := strings.CutSuffix(s, "\n")
	if found {
		text = strings.TrimSuffix(text, "\r")
	}
	return text, s[len(text):]
}

func isBlank(r rune) bool { return r == '\t' || lookAlike(r) == ' ' }

// lookAlike returns the ASCII character that a model is apt to type for r.
func lookAlike(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case r >= '‘' && r <= '‛':
		return '\''
	case r >= '“' && r <= '‟':
		return '"'
	case r >= '‐' && r <= '―', r == '−':
		return '-'
	case r >= '\u2000' && r <= '\u200a', r == '\u00a0', r == '\u202f', r == '\u205f', r == '\u3000':
		return ' '
	}
	return r
}

// Visible returns s as a model sees it: each byte that is not UTF-8 is one U+FFFD.
func Visible(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return string([]rune(s))
}

// Numbered formats line n of a file for a model, without its line end.
func Numbered(n int, s string) string {
	text, _ := cutEnd(s)
	return strconv.Itoa(n) + "|" + Visible(text)
}

// Clip returns as many whole characters from the start of s as fit in limit bytes.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// lineNumber returns the number of the line that holds text[offset].
func lineNumber(text string, offset int) int {
	return strings.Count(text[:offset], "\n") + 1
}

// terminate ends the last line of text like the line before it, if it has no end,
// so that it can be quoted like any other. restore takes that end away again.
func terminate(text string) (terminated string, restore func(string) string) {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text, func(s string) string { return s }
	}
	_, end := cutEnd(text[:strings.LastIndexByte(text, '\n')+1])
	if strings.HasSuffix(text, "\r") {
		end = "\r\n" // a bare LF would claim the CR
	} else if end == "" {
		end = "\n"
	}
	return text + end, func(s string) string {
		s, _ = cutEnd(s)
		return s
	}
}
