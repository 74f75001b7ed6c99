package prompt

import (
	"slices"
	"strings"
	"unicode"

	"tenon/event"
)

// Mentions returns what a typed message names as @path or @"path with spaces". A session
// passes over those that are no file.
func Mentions(text string) (files []event.Attachment) {
	for rest := text; ; {
		before, after, found := strings.Cut(rest, "@")
		if rest = after; !found {
			return files
		}
		if start := text[:len(text)-len(after)-1]; start != "" && (before == "" || !strings.ContainsAny(start[len(start)-1:], " \t\n(")) {
			continue
		}
		path := after
		if quoted, ok := strings.CutPrefix(after, `"`); ok {
			path, _, _ = strings.Cut(quoted, `"`)
		} else if end := strings.IndexFunc(after, unicode.IsSpace); end >= 0 {
			path = after[:end]
		}
		if file := (event.Attachment{Path: strings.TrimRight(path, ".,;:!?)")}); file.Path != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
}

// Mentioning returns what follows the @ of a word that a text ends in.
func Mentioning(text string) (start string, ok bool) {
	return strings.CutPrefix(text[strings.LastIndexAny(text, " \t\n(")+1:], "@")
}

// Mention spells a path as it must stand after an @.
func Mention(path string) string {
	if strings.ContainsFunc(path, unicode.IsSpace) {
		return `"` + path + `"`
	}
	return path
}
