package prompt

import (
	"path/filepath"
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
		path = strings.TrimRight(path, ".,;:!?)")
		if path != "" && !slices.ContainsFunc(files, func(f event.Attachment) bool { return f.Path == path }) {
			files = append(files, event.Attachment{Path: path})
		}
	}
}

// maxNames bounds the looks at the disk that a pasted log costs.
const maxNames = 50

// Names returns the words of a message that could be the paths of files below the working folder.
func Names(text string) (paths []string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("\"'`“”‘’()[]<>,;:!?*", r)
	}) {
		if word = strings.TrimRight(word, "."); strings.ContainsAny(word, "./") && filepath.IsLocal(word) && !slices.Contains(paths, word) {
			if paths = append(paths, word); len(paths) == maxNames {
				break
			}
		}
	}
	return paths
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
