package markdown

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/seeded"
	"tenon/internal/tui/styled"
	"tenon/internal/tui/styled/styledtest"
)

func shown(rows []styled.Line) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.TrimRight(row.Text().String(), " "))
	}
	return strings.Join(lines, "\n")
}

func TestBlocks(t *testing.T) {
	for source, want := range map[string]string{
		"text\n# Title\n\n\n\nmore":                            "text\n\nTitle\n\nmore",
		"- one two three four five six\n  - [x] inner":         "• one two three four\n  five six\n  ✓ inner",
		"10. one two three four five":                          "10. one two three four\n    five",
		"> one two three four five six":                        "▎ one two three four\n▎ five six",
		"1. Run:\n   ```sh\n   a *b* \\\n\n     c\n   ```":     "1. Run:\n   │ a *b* \\\n   │\n   │   c",
		"````\n```\n````\nafter":                               "│ ```\nafter",
		"```\ncode\n``":                                        "│ code",
		"a | b\nno table":                                      "a | b\nno table",
		"| name | n |\n|--|--:|\n| `a\\|b` | 100 |":            "name    n\n────  ───\na|b   100",
		"|a|b|c|\n|-|-|-|\n|0123456789|0123456789|0123456789|": "a: 0123456789\nb: 0123456789\nc: 0123456789",
		"* * *": strings.Repeat("─", 22),
	} {
		if got := shown(new(Document).Rows(source, 22)); got != want {
			t.Errorf("%q gives\n%s\nwant\n%s", source, got, want)
		}
	}
}

func TestInline(t *testing.T) {
	names := map[styled.Style]string{styled.Bold: "b", styled.Italic: "i", styled.Bold | styled.Italic: "bi", styled.Code: "c",
		styled.Bold | styled.Code: "bc", styled.Strike: "s", styled.Underline: "u", styled.Dim: "d"}
	for source, want := range map[string]string{
		"**a** *b* _c_ ~~d~~ ***e***":          "b(a) i(b) i(c) s(d) bi(e)",
		"**a `**` *b***":                       "b(a )bc(**)b( )bi(b)",
		"``a`b`` `open":                        "c(a`b) `open",
		"[docs](http://x/a_b_c)":               "u(docs)d( (http://x/a_b_c))",
		`\*a\* C:\dir`:                         `*a* C:\dir`,
		"a*b*c 2 * 3 * 4 snake_case_name":      "a*b*c 2 * 3 * 4 snake_case_name",
		"__init__.py src/**/*.go **/x f[i](x)": "__init__.py src/**/*.go **/x f[i](x)",
	} {
		var got strings.Builder
		for _, span := range inline(source, styled.Plain) {
			if span.Style == styled.Plain || span.Text == "" {
				got.WriteString(span.Text)
			} else {
				got.WriteString(names[span.Style] + "(" + span.Text + ")")
			}
		}
		if got.String() != want {
			t.Errorf("%q gives %q, want %q", source, &got, want)
		}
	}
}

func TestStreamingEndsAsReadingAtOnceDoes(t *testing.T) {
	seeded.Check(t, 1000, func(t *rapid.T) {
		text, width := styledtest.Text().Draw(t, "text"), rapid.IntRange(1, 60).Draw(t, "width")
		var streamed Document
		for at := 0; at < len(text); at += rapid.IntRange(1, 9).Draw(t, "piece") {
			streamed.Rows(text[:at], width)
		}
		got, want := streamed.Rows(text, width), new(Document).Rows(text, width)
		if len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
			t.Fatalf("streamed:\n%s\nat once:\n%s", shown(got), shown(want))
		}
	})
}

func TestAFinishedLineIsLaidOutOnce(t *testing.T) {
	for _, start := range []string{"", "```go\n"} {
		var d Document
		text := start + strings.Repeat("x := f(`a`) // **b**\n", 5000) + "and the last"
		d.Rows(text, 80)
		if allocs := testing.AllocsPerRun(5, func() { d.Rows(text, 80) }); allocs > 50 {
			t.Errorf("%v allocations for the last line after %q", allocs, start)
		}
	}
}
