package textfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The bounds of the text that an error quotes.
const (
	excerptLines = 10
	excerptWidth = 200
)

func ambiguous(text string, spans []span, remedy string) error {
	var numbers []string
	for _, s := range spans {
		numbers = append(numbers, strconv.Itoa(lineNumber(text, s.start)))
	}
	count := strconv.Itoa(len(spans))
	if len(spans) == maxListed {
		count += " or more"
	}
	return fmt.Errorf("the old text matches %s places (line %s); %s",
		count, strings.Join(slices.Compact(numbers), ", "), remedy)
}

// notFound shows the part of text that is most like old, from just before the first
// line that differs.
func notFound(text, old string) error {
	lines, quoted := splitLines(strings.TrimSuffix(text, "\n")), splitLines(strings.Trim(old, "\r\n"))
	start, ok := nearest(lines, quoted)
	if !ok {
		return errors.New("the old text is not there, nor anything like it; read the file")
	}
	first, end := max(start, 0), min(start+len(quoted), len(lines))
	for first < end-1 && lines[first].body == quoted[first-start].body {
		first++
	}
	first = max(min(first-2, end-excerptLines), start, 0)
	var excerpt strings.Builder
	for i := first; i < min(end, first+excerptLines); i++ {
		numbered := Numbered(i+1, lines[i].text())
		excerpt.WriteString("\n" + Clip(numbered, excerptWidth))
		if len(numbered) > excerptWidth {
			excerpt.WriteString("…")
		}
	}
	return fmt.Errorf("the old text is not there; copy it exactly, without line numbers. The nearest is:%s", &excerpt)
}

// nearest returns the index in lines at which quoted fits best. Lines that recur
// exactly vote for a start by their length, and so do those that resemble the
// longest quoted line.
func nearest(lines, quoted []line) (start int, ok bool) {
	index, longest := map[string]int{}, 0
	for k, l := range slices.Backward(quoted) {
		index[l.body] = k
		if len(l.body) >= len(quoted[longest].body) {
			longest = k
		}
	}
	resemblance := resembler(quoted[longest].body)
	votes := make([]int, len(quoted)+len(lines)) // a start may lie before the first line
	for i, l := range lines {
		if k, same := index[l.body]; same {
			votes[len(quoted)+i-k] += len(l.body)
		}
		votes[len(quoted)+i-longest] += resemblance(l.body)
	}
	most := slices.Max(votes)
	return slices.Index(votes, most) - len(quoted), most > 0
}

// resembler returns a function that scores a text from 0 to len(probe) by the pairs
// of bytes that it shares with probe.
func resembler(probe string) func(string) int {
	var pairs [256][256]bool
	for i := 1; i < len(probe); i++ {
		pairs[probe[i-1]][probe[i]] = true
	}
	return func(s string) int {
		shared := 0
		for i := 1; i < len(s); i++ {
			if pairs[s[i-1]][s[i]] {
				shared++
			}
		}
		if shared*3 < len(probe) {
			return 0
		}
		return 2 * min(shared, len(probe)) * len(probe) / (len(s) + len(probe))
	}
}
