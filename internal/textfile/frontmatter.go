package textfile

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// FrontMatter splits a Markdown text into what stands between two lines of --- at its start,
// and the rest. The head is "" if there is none. It keeps its lines' numbers.
func FrontMatter(text string) (head, body string) {
	lines := strings.Split(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), "\n")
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

// CheckFrontMatter refuses a body that starts as front matter does, as its keys would pass for prose.
func CheckFrontMatter(head, body string) error {
	if head == "" && strings.HasPrefix(strings.TrimSpace(body), "---") && regexp.MustCompile(`^\s*---\s*\n[\w-]+:`).MatchString(body) {
		return errors.New("its front matter has no end; put a line of --- after the last key")
	}
	return nil
}
