package textfile

import (
	"slices"
	"strings"
)

// FrontMatter splits a Markdown text into what stands between two lines of --- at its start,
// and the rest. The head is "" if there is none. It keeps its lines' numbers.
func FrontMatter(text string) (head, body string) {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	isFence := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if start < 0 || !isFence(lines[start]) {
		return "", text
	}
	lines[start] = ""
	end := slices.IndexFunc(lines, isFence)
	if end < 0 {
		return "", text
	}
	return strings.Join(lines[:end], "\n") + "\n", strings.TrimSpace(strings.Join(lines[end+1:], "\n"))
}
