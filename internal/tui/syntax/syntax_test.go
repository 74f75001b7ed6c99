package syntax

import (
	"strings"
	"testing"

	"tenon/internal/tui/styled"
)

func TestLexer(t *testing.T) {
	names := map[styled.Style]string{styled.Keyword: "k", styled.String: "s", styled.Number: "n", styled.Dim: "c", styled.Code: "f"}
	for _, c := range []struct{ language, code, want string }{
		{"cart/total.go", `return f("a\"//", 1) // why`, `k<return> f<f>(s<"a\"//">, n<1>) c<// why>`},
		{"go", "a /* b\nif */ if `c\nd` e", "a c</* b>\nc<if */> k<if> s<`c>\ns<d`> e"},
		{"Python", `'''a'b''' or None`, `s<'''a'b'''> k<or> n<None>`},
		{"sh", "echo $# it's # note", "echo $# it's c<# note>"},
		{"sql", "SELECT a", "k<SELECT> a"},
		{"unknown", "if 1", "if 1"},
		{"", "if 1", "if 1"},
	} {
		lexer := For(c.language)
		var got strings.Builder
		for line := range strings.SplitSeq(c.code, "\n") {
			for _, span := range lexer.Line(line) {
				if name := names[span.Style]; name != "" {
					span.Text = name + "<" + span.Text + ">"
				}
				got.WriteString(span.Text)
			}
			got.WriteByte('\n')
		}
		if got.String() != c.want+"\n" {
			t.Errorf("%s: got %q, want %q", c.language, &got, c.want)
		}
	}
}

func TestADiffHidesNoLineThatLooksLikeAHeader(t *testing.T) {
	d := ParseDiff("--- a/q.sql\n+++ b/q.sql\n@@ -9,2 +9,2 @@\n keep\n--- old\n+++ new\r\n@@ -20 +20,0 @@\n-gone\n" +
		"\\ No newline at end of file\ndiff --git a/new b/new\nnew file mode 100644\n--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+x\n")
	var got []string
	for _, row := range d.Rows(d.Len(), false, 0, 40) {
		got = append(got, styled.Escape(row.Text().String()))
	}
	want := "q.sql\n 9   keep\n10 - -- old\n10 + ++ new\\r\n ⋮\n20 - gone\n\\ No newline at end of file\n\nnew (new)\n 1 + x"
	if strings.Join(got, "\n") != want || d.Added != 2 || d.Removed != 2 {
		t.Errorf("+%d -%d\n%s", d.Added, d.Removed, strings.Join(got, "\n"))
	}
}
