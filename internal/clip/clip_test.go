package clip

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"tenon/internal/seeded"
)

func TestOutputIsBoundedTextWithBothEnds(t *testing.T) {
	seeded.Check(t, 300, func(t *rapid.T) {
		piece := rapid.SampledFrom([]string{"word ", "é", "\n", "error\n", "\x1b[1m", strings.Repeat("x", 500)})
		output := "first\n" + strings.Join(rapid.SliceOfN(piece, 0, 400).Draw(t, "pieces"), "") + "\nlast\n"
		limit := rapid.IntRange(200, 2000).Draw(t, "limit")
		got := Output([]byte(output), limit, rapid.Bool().Draw(t, "failed"))
		if len(got) > limit+400 || !utf8.ValidString(got) || strings.Contains(got, "\x1b") ||
			!strings.HasPrefix(got, "first\n") || !strings.HasSuffix(got, "\nlast") {
			t.Fatalf("%d bytes: %q", len(got), got)
		}
	})
}

// A stray escape opens a sequence that a terminal would let swallow all that follows.
func TestAnUnfinishedSequenceHidesOnlyItsLine(t *testing.T) {
	if got := Output([]byte("a\x1b]0;title\nFAIL\n"), 100, true); got != "a\nFAIL" {
		t.Errorf("got %q", got)
	}
}
