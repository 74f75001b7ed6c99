package govern

import (
	"strings"

	"tenon/internal/govern/ledger"
)

const templateMark = "<!-- tenon template "

// Template marks a generated Markdown text, so that [Written] knows it again.
func Template(text string) string { return text + "\n" + templateMark + essence(text) + " -->\n" }

// Written reports whether somebody has put words of their own into a document.
// Headings, and taking out the lines that start with TODO, do not count.
func Written(text string) bool {
	return essence(text) != essence("") && !strings.Contains(text, templateMark+essence(text))
}

// IsTODO reports whether a line of a template still waits to be filled in.
func IsTODO(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " \t-*1."), "TODO") }

func essence(text string) string {
	var words []string
	for line := range strings.Lines(text) {
		if !IsTODO(line) && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, templateMark) {
			words = append(words, strings.Fields(line)...)
		}
	}
	return ledger.Digest([]byte(strings.Join(words, " ")))[:12]
}
