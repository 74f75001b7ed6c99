package search

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/seeded"
	"tenon/internal/textfile"
)

func joined(t *rapid.T, label string, most int, pieces ...string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, most).Draw(t, label), "")
}

func searcherOf(pattern string) *searcher {
	m, _ := compile(pattern)
	return m.searchers.Get().(*searcher)
}

// The clues and the sieve are only shortcuts: the result is that of trying every line.
func TestSearchAgreesWithTheRegexp(t *testing.T) {
	seeded.Check(t, 3000, func(t *rapid.T) {
		pattern := joined(t, "pattern", 5, "a", "ab", "B", "é", "|", "(a|bb)", "(?i)", "(?i:b)", "b*", "a+", "(ab)?", ".", "^", "$", `\b`, "[ab]{2}", `\B`, `\s`, "[^a]", "(?s:.)", "k", `\pL`, `\x{fffd}`, `(?m:^)`, `\n`)
		text := joined(t, "text", 30, "a", "b", "A", "B", "é", "É", "\u212a", "\xff", " ", "\n", "\n", "\r\n")
		around := rapid.IntRange(0, 2).Draw(t, "around")

		re := regexp.MustCompile(pattern)
		m := searcherOf(pattern)
		var lines, want []string
		for line := range strings.Lines(text) {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
		for i, line := range lines {
			if passes := m.sieve.passes([]byte(line)); passes != re.MatchString(line) {
				t.Fatalf("the sieve says %v of %q", passes, line)
			} else if passes {
				want = append(want, fmt.Sprintf(":%d:%s", i+1, textfile.Visible(line)))
			} else if slices.ContainsFunc(lines[max(0, i-around):min(len(lines), i+around+1)], re.MatchString) {
				want = append(want, fmt.Sprintf("-%d-%s", i+1, textfile.Visible(line)))
			}
		}
		if got := m.search([]byte(text), around, 1<<20); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestAPatternWithMillionsOfStatesTakesLittleMemory(t *testing.T) {
	m := searcherOf("[ab]*a[ab]{20}$")
	sieve, random := m.sieve, rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		line := strings.NewReplacer("0", "a", "1", "b").Replace(fmt.Sprintf("%064b", random.Uint64()))
		if m.re.MatchString(line) && !sieve.passes([]byte(line)) {
			t.Fatalf("the sieve drops %q", line)
		}
	}
	if size := len(sieve.states) * stateBytes; sieve.room >= 0 || size > sieveBytes {
		t.Errorf("the sieve has %d bytes, and room for %d", size, sieve.room)
	}
}

func TestALongLineIsShownAroundItsMatch(t *testing.T) {
	m := searcherOf("needle")
	got := m.search([]byte(strings.Repeat("é", 1<<20)+"needle"+strings.Repeat("é", 1<<20)), 0, 1000)
	if len(got) != 1 || len(got[0]) > 400 || !strings.Contains(got[0], "éneedleé") || strings.Contains(got[0], "\ufffd") {
		t.Errorf("got %.500q", got)
	}
}
