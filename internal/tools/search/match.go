package search

import (
	"bytes"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"

	"tenon/internal/textfile"
)

// maxLineBytes is how much of a matching line is shown.
const maxLineBytes = 300

// A matcher finds the lines that a pattern matches.
type matcher struct {
	re *regexp.Regexp
	// clues, and then a sieve, narrow the search to a few lines, as re is slow on all.
	clues     clues
	redact    func(string) string
	searchers sync.Pool
}

// A searcher is a matcher with what one goroutine keeps from file to file.
type searcher struct {
	*matcher
	sieve  *sieve
	buffer bytes.Buffer
}

// compile takes a pattern that is no regular expression, such as "main(", as
// plain text, and says so in the note.
func compile(pattern string) (m *matcher, note string) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		re = regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "\ufffd")))
		note = fmt.Sprintf("[searched as plain text: %v]", err)
	}
	tree, _ := syntax.Parse(re.String(), syntax.Perl) // these steps have just worked for re
	tree = tree.Simplify()
	prog, _ := syntax.Compile(tree)
	m = &matcher{re: re, clues: cluesOf(tree), redact: strings.Clone}
	m.searchers.New = func() any { return &searcher{matcher: m, sieve: newSieve(prog)} }
	return m, note
}

// search returns the matching lines as ":N:text" and those around them as
// "-N-text". It stops once they hold more than limit bytes.
func (s *searcher) search(text []byte, around, limit int) (lines []string) {
	// The lines before offset shown have been dealt with; the one there has this number.
	shown, number, size := 0, 1, 0
	show := func(mark string, focus int) {
		line, next := lineAt(text, shown)
		lines = append(lines, fmt.Sprintf("%s%d%s%s", mark, number, mark, excerpt(s.redact(string(line)), focus)))
		shown, number, size = next, number+1, size+len(lines[len(lines)-1])
	}
	trailing := 0
	for start, line := range s.clues.lines(text) {
		if !s.sieve.passes(line) {
			continue
		}
		at := s.re.FindIndex(line)
		if at == nil {
			continue
		}
		for ; trailing > 0 && shown < start; trailing-- {
			show("-", 0)
		}
		from := start
		for n := 0; n < around && from > shown; n++ {
			from = bytes.LastIndexByte(text[:from-1], '\n') + 1
		}
		shown, number = from, number+bytes.Count(text[shown:from], []byte("\n"))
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
func lineAt(text []byte, start int) (line []byte, next int) {
	line, next = text[start:], len(text)
	if end := bytes.IndexByte(line, '\n'); end >= 0 {
		line, next = line[:end], start+end+1
	}
	return bytes.TrimSuffix(line, []byte("\r")), next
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
