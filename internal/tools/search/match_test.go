package search

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/seeded"
)

func joined(t *rapid.T, label string, most int, pieces ...string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, most).Draw(t, label), "")
}

// The clues are only a shortcut: the result is that of trying every line.
func TestSearchAgreesWithTheRegexp(t *testing.T) {
	seeded.Check(t, 3000, func(t *rapid.T) {
		pattern := joined(t, "pattern", 5, "a", "ab", "B", "é", "|", "(a|bb)", "(?i)", "(?i:b)", "b*", "a+", "(ab)?", ".", "^", "$", `\b`, "[ab]{2}")
		text := joined(t, "text", 30, "a", "b", "A", "B", "é", "É", " ", "\n", "\n", "\r\n")
		around := rapid.IntRange(0, 2).Draw(t, "around")

		re := regexp.MustCompile(pattern)
		var lines, want []string
		for line := range strings.Lines(text) {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
		for i, line := range lines {
			if re.MatchString(line) {
				want = append(want, fmt.Sprintf(":%d:%s", i+1, line))
			} else if slices.ContainsFunc(lines[max(0, i-around):min(len(lines), i+around+1)], re.MatchString) {
				want = append(want, fmt.Sprintf("-%d-%s", i+1, line))
			}
		}
		m, _ := compile(pattern)
		if got := m.search(text, around, 1<<20); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestALongLineIsShownAroundItsMatch(t *testing.T) {
	m, _ := compile("needle")
	got := m.search(strings.Repeat("é", 1<<20)+"needle"+strings.Repeat("é", 1<<20), 0, 1000)
	if len(got) != 1 || len(got[0]) > 400 || !strings.Contains(got[0], "éneedleé") || strings.Contains(got[0], "\ufffd") {
		t.Errorf("got %.500q", got)
	}
}
