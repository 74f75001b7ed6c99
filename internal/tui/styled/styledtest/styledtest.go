// Package styledtest makes awkward text for property tests, and checks what is painted from it.
package styledtest

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

// Text generates a mix of words, wide characters, Markdown, diffs and control characters.
func Text() *rapid.Generator[string] {
	piece := rapid.SampledFrom([]string{
		"word", "a", " ", " ", "   ", "\n", "\n", "\n\n", "\t", "\r\n", "\r", "one/very/long/path/without/any/space.go",
		"한글", "日本語", "👩‍💻", "❤️", "e\u0301", "\u0301", "\u200b", "\u202e", "\u2028", "\u009b", "\xff", "\xe6", "\x00", "\x7f",
		"\x1b[2J", "\x1b[31m", "\x1b]52;c;eA==\a", "\x1bP",
		"*", "**", "_", "~~", "`", "\n```go\n", "\n```\n", "\n# ", "\n- ", "\n1. ", "\n> ", "\n---\n", "[a](b)", "[", `\`, `"`, "/*", "//",
		"|", "\n| a | b |\n|--|--:|\n", "\n--- a/f.go\n+++ b/f.go\n@@ -1,2 +1,2 @@\n-", "\n+",
	})
	return rapid.Map(rapid.SliceOfN(piece, 0, 40), func(pieces []string) string { return strings.Join(pieces, "") })
}

// Our own styles all start by resetting, which those in Text do not.
var style = regexp.MustCompile("\x1b\\[0[0-9;]*m")

// Measure returns the cells that a painted row takes. The test fails if the row has a
// control character outside a style.
func Measure(t *rapid.T, row string) (cells int) {
	for _, text := range style.Split(row, -1) {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl) }) {
			t.Fatalf("a control character got through: %q", row)
		}
		cells += ansi.StringWidthWc(text)
	}
	return cells
}
