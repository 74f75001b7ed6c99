// Package clip makes short texts for people and models, such as the part of a
// command's output that is worth reading.
package clip

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// troubleWords mark the lines in which compilers and test runners say what went wrong.
var troubleWords = []string{"FAIL", "Fail", "fail", "ERROR", "Error", "error", "panic", "Exception", "not ok", "assert", "expected", "Traceback"}

const (
	maxTroubleLine = 300
	// linesAfter is how many lines after a troubled one come along, as the detail follows the verdict.
	linesAfter = 2
)

// Output returns output as plain text of about limit bytes at most: its head,
// its tail and, if the command failed, the lines between them that name an error.
func Output(output []byte, limit int, failed bool) string {
	if len(output) <= limit {
		return plain(output)
	}
	headSize, troubleSize := limit/4, 0
	if failed {
		troubleSize = limit * 2 / 5
	}
	head := output[:headSize]
	if i := bytes.LastIndexByte(head, '\n'); i > headSize/2 {
		head = head[:i+1]
	}
	tailSize := limit - headSize - troubleSize
	tail := output[len(output)-tailSize:]
	if i := bytes.IndexByte(tail, '\n'); i < tailSize/2 {
		tail = tail[i+1:]
	}
	middle := output[len(head) : len(output)-len(tail)]
	gap := "[… lines left out …]"
	if trouble := troubleLines(middle, troubleSize); trouble != "" {
		gap = "[… lines left out, except for these …]\n" + trouble + "\n[…]"
	}
	return fmt.Sprintf("%s\n%s\n%s", plain(head), gap, plain(tail))
}

func troubleLines(text []byte, limit int) string {
	var kept []byte
	due := 0
	for line := range bytes.Lines(text) {
		if len(kept) >= limit {
			break
		}
		if slices.ContainsFunc(troubleWords, func(word string) bool { return bytes.Contains(line, []byte(word)) }) {
			due = 1 + linesAfter
		}
		if due > 0 {
			due--
			line = bytes.TrimSuffix(line, []byte("\n"))
			kept = append(append(kept, line[:min(len(line), maxTroubleLine)]...), '\n')
		}
	}
	return plain(kept)
}

// plain drops colours and overwritten progress, and makes the rest valid text.
func plain(output []byte) string {
	var b strings.Builder
	for line := range strings.Lines(strings.ToValidUTF8(string(output), "\ufffd")) {
		line = strings.TrimRight(ansi.Strip(line), "\r\n")
		b.WriteString(strings.ReplaceAll(line[strings.LastIndexByte(line, '\r')+1:], "\x00", "\ufffd"))
		b.WriteByte('\n')
	}
	return strings.TrimRight(b.String(), "\n")
}

// Line returns the first line of text, in at most limit characters.
func Line(text string, limit int) string {
	first, _, more := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(first[:min(len(first), 4*limit+4)]); len(runes) > limit {
		first, more = string(runes[:limit]), true
	}
	if more {
		first += "…"
	}
	return first
}

// Count returns a number with its noun, as in "1 file" and "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Spending says what some work took. It leaves out a cost that is not known.
func Spending(steps, tokens int, cost float64) string {
	text := Count(steps, "step") + ", " + Count(tokens, "token")
	if cost > 0 {
		text += fmt.Sprintf(", $%.4f", cost)
	}
	return text
}

// Printable spells out control characters, so that no text can drive a terminal.
func Printable(text string) string {
	unsafe := func(r rune) bool {
		return (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) && r != '\n' && r != '\t'
	}
	if text = strings.ToValidUTF8(text, "\ufffd"); !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if unsafe(r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
