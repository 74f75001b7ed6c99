package styled_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/seeded"
	"tenon/internal/tui/styled"
	"tenon/internal/tui/styled/styledtest"
)

func TestWhatCouldDriveOrDeceiveIsSpelledOut(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b]52;c;eA==\a":   `\x1b]52;c;eA==\a`,
		"a\rb\x7f":           `a\rb\x7f`,
		"\u009b31m":          `\u009b31m`,
		"x\u202ey\u2066":     `x\u202ey\u2066`,
		"zero\u200bwidth":    `zero\u200bwidth`,
		"\xff\xc2":           `\xff\xc2`,
		"e\u0301 한글 👩‍💻\t\n": "e\u0301 한글 👩‍💻\t\n",
	} {
		if got := styled.Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string][]string{
		"":                        {""},
		"one two three":           {"one two ", "three"},
		"exactly 10 more":         {"exactly 10 ", "more"},
		"see a/very/long/path.go": {"see a/very", "/long/path", ".go"},
		"a 日本語の文章です":              {"a 日本語の", "文章です"},
	} {
		var got []string
		for _, row := range (styled.Line{Body: styled.Plain.Text(text)}).Wrap(nil, 10) {
			got = append(got, row.Body.String())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q wraps to %q, want %q", text, got, want)
		}
	}
}

func TestWrappingLosesNothingAndFits(t *testing.T) {
	seeded.Check(t, 2000, func(t *rapid.T) {
		text, width := styledtest.Text().Draw(t, "text"), rapid.IntRange(12, 40).Draw(t, "width")
		var joined strings.Builder
		for _, row := range (styled.Line{Body: styled.Bold.Text(text)}).Wrap(nil, width) {
			body := row.Body.String()
			if joined.WriteString(body); styled.Fit(body, width+1) < len(body) {
				t.Fatalf("%q is too wide", body)
			}
		}
		if joined.String() != text {
			t.Fatalf("the rows hold %q", &joined)
		}
	})
}

func TestPaintingIsSafeAndExact(t *testing.T) {
	theme := styled.NewTheme(false, styled.TrueColor)
	seeded.Check(t, 2000, func(t *rapid.T) {
		text, width := styledtest.Text().Draw(t, "text"), rapid.IntRange(0, 40).Draw(t, "width")
		cut := rapid.IntRange(0, len(text)).Draw(t, "cut")
		row := theme.Paint(styled.Code.Text(text[:cut]).Add(styled.Bold, text[cut:]), styled.Added, width)
		if cells := styledtest.Measure(t, row); cells != width {
			t.Fatalf("%q takes %d cells", row, cells)
		}
	})
}

func TestNoColorKeepsOnlyAttributes(t *testing.T) {
	got := styled.NewTheme(false, styled.NoColor).Paint((styled.Bad | styled.Bold).Text("x"), styled.Removed, 1)
	if want := "\x1b[0;1mx\x1b[0m"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
