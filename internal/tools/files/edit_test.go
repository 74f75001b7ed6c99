package files_test

import (
	"fmt"
	"strings"
	"testing"

	"tenon/internal/workspace"
)

func TestEditChangesOnlyWhatItAimsAt(t *testing.T) {
	for _, c := range []struct{ name, file, old, new, want string }{
		{"part of a line", "a b c\n", "b", "x", "a x c\n"},
		{"deletion", "a\nb\nc\n", "b\n", "", "a\nc\n"},
		{"CRLF", "a\r\nb\r\nc\r\n", "a\nb", "a\nx\ny", "a\r\nx\r\ny\r\nc\r\n"},
		{"CRLF and a line split", "a b\r\n", " ", "\n", "a\r\nb\r\n"},
		{"CRLF quoted from the line end", "a\r\nb\r\n", "\nb", "", "a\r\n"},
		{"CRLF sent for an LF file", "a\nb\n", "a\r\nb", "a\r\nx\r\nb", "a\nx\nb\n"},
		{"mixed ends", "a\nb\r\nc\nd\r\n", "a\nb\nc\nd\n", "a\nb\nx\nc\nD\n", "a\nb\r\nx\r\nc\nD\r\n"},
		{"moved line", "a\r\nb\nc\n", "a\nb\nc\n", "b\nc\na\n", "b\nc\na\r\n"},
		{"no final newline", "a\r\nb", "b\n", "x\ny\n", "a\r\nx\r\ny"},
		{"final newline asked for", "a\r\nb", "b", "b\n", "a\r\nb\r\n"},
		{"BOM", "\uFEFFa\n", "a", "é", "\uFEFFé\n"},
		{"UTF-16LE", little("a😀\r\nb\r\n"), "b", "é\nc", little("a😀\r\né\r\nc\r\n")},
		{"UTF-16BE", big("a\n"), "a", "😀", big("😀\n")},
		{"Latin-1 elsewhere", "caf\xe9\nx\n", "x", "y", "caf\xe9\ny\n"},
		{"Latin-1 within", "caf\xe9\xe8 = 1\n", "caf\uFFFD\uFFFD = 1", "caf\uFFFD\uFFFD = 2\nz", "caf\xe9\xe8 = 2\nz\n"},
		{"curly quotes", "‘a’ say “hi” — now\n", `say "hi" - now`, `tell "hi" - later`, "‘a’ tell “hi” — later\n"},
		{"new quotes stay straight", "“a”\n", `"a"`, "\"a\"\nf(\"b\")", "“a”\nf(\"b\")\n"},
		{"no-break space", "a\u00a0b c\n", "a b c", "a b d", "a\u00a0b d\n"},
		{"trailing blanks", "a  \nb\t\nc \n", "a\nb\nc", "a\nB\nc", "a  \nB\t\nc \n"},
		{"blanks only in old", "a\nb\n", "a \nb ", "a \nc ", "a\nc\n"},
		{"exact beats loose", "“a”\n\"a\"\n", `"a"`, "b", "“a”\nb\n"},
		{
			"spaces for tabs", "{\n\tif a {\n\t\tb\n\t}\n}\n",
			"    if a {\n        b\n    }", "    if a {\n        for {\n            b\n        }\n    }",
			"{\n\tif a {\n\t\tfor {\n\t\t\tb\n\t\t}\n\t}\n}\n",
		},
		{
			"tabs for spaces", "a:\n  b:\n    c\n",
			"\tb:\n\t\tc\n", "\tb:\n\t\tc:\n\t\t\td\ne\n", "a:\n  b:\n    c:\n      d\ne\n",
		},
		{
			"two spaces for four, and too shallow", "class A:\n    def f():\n        a\n",
			"def f():\n  a", "def f():\n  if b:\n    a\n\n  c", "class A:\n    def f():\n        if b:\n            a\n\n        c\n",
		},
		{"alignment after tabs", "{\n\ta\n}\n", "    a", "    /*\n     * b\n     */\n    a", "{\n\t/*\n\t * b\n\t */\n\ta\n}\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSession(t, one(c.file))
			s.ok("edit", args{"path": "f", "old": c.old, "new": c.new})
			s.holds(one(c.want))
		})
	}
}

func TestEditRefusesAndSaysWhy(t *testing.T) {
	for _, c := range []struct{ name, file, old, new, why string }{
		{"twice", "a\nb\na\n", "a", "x", "2 places (line 1, 3)"},
		{"overlapping", "aaa\n", "aa", "x", "2 places (line 1)"},
		{"twice loosely", "\ta\nb\n\t\ta\n", "  a", "x", "(line 1, 3)"},
		{"often", strings.Repeat("a\n", 99), "a", "x", "8 or more places"},
		{"a typo", "one\n\treturn total\nthree\n", "return totl", "x", "nearest is:\n2|\treturn total"},
		{"one line off", "}\nfirst\nb\n}\n", "first\nc\n}", "x", "2|first\n3|b\n4|}"},
		{"line numbers", "alpha\nbeta\n", "2|beta", "x", "without line numbers. The nearest is:\n2|beta"},
		{"indentation in part of a line", "\tfoo(bar)\n", "  foo(", "x", "1|\tfoo(bar)"},
		{"nothing like it", "abc\n", "xyz", "x", "read the file"},
		{"no change", "a\n", "a", "a", "change nothing"},
		{"empty old", "a\n", "", "x", "use write"},
		{"new U+FFFD in Latin-1", "caf\xe9\nx\n", "x", "\uFFFD", "is not UTF-8"},
		{"UTF-8 in Latin-1", "caf\xe9\n", "caf\uFFFD", "café", "is not UTF-8"},
		{"lone surrogate", little("a") + "\x00\xd8", "a", "b", "malformed UTF-16"},
		{"binary", "a\x00", "a", "b", "binary"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSession(t, one(c.file))
			s.refused("edit", args{"path": "f", "old": c.old, "new": c.new}, c.why)
			s.holds(one(c.file))
		})
	}
}

func TestEditArguments(t *testing.T) {
	s := newSession(t, one("a\n"))
	s.refused("edit", args{"path": "f", "old": "a"}, `set new to ""`)
	s.refused("edit", args{"path": "f", "old": "a", "new": "b", "edits": []args{{"old": "a", "new": "c"}}}, "not both")
	s.refused("edit", args{"path": "g", "old": "a", "new": "b"}, "the nearest name is f")
	s.ok("edit", args{"path": "f", "old": "", "new": "", "edits": []args{{"old": "a", "new": "c"}}})
	s.holds(one("c\n"))
	s.ok("edit", args{"path": "f", "old": "c", "new": "cc", "edits": []args{{"old": "c", "new": "cc"}}})
	s.holds(one("cc\n"))
}

func TestEditsApplyInOrderOrNotAtAll(t *testing.T) {
	s := newSession(t, one("a\nb\n"))
	s.refused("edit", args{"path": "f", "edits": []args{{"old": "a", "new": "x"}, {"old": "a", "new": "y"}}}, "edit 2 of 2")
	s.holds(one("a\nb\n"))
	s.ok("edit", args{"path": "f", "edits": []args{{"old": "a", "new": "x"}, {"old": "x\nb", "new": "y"}}})
	s.holds(one("y\n"))
}

func TestEditAll(t *testing.T) {
	s := newSession(t, one("z\naaa\r\naa\n"))
	out := s.ok("edit", args{"path": "f", "old": "aa", "new": "b\nc", "all": true})
	s.holds(one("z\nb\r\nca\r\nb\nc\n"))
	equal(t, out.Text, "Edited f in 2 places, from line 2")
}

func TestEditReportsTheRealBytes(t *testing.T) {
	before, after := "“a” b\r\n", "“a” c\r\n"
	s := newSession(t, one(before))
	out := s.ok("edit", args{"path": "f", "old": `"a" b`, "new": `"a" c`})
	equal(t, out.Diff, "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-"+before+"+"+after)
	equal(t, len(out.Changes), 1)
	equal(t, out.Changes[0].Before.ID, workspace.BlobID([]byte(before)))
	equal(t, out.Changes[0].After.ID, workspace.BlobID([]byte(after)))
	equal(t, s.kept[out.Changes[0].Before.ID], true)
	equal(t, len(out.Seen), 0)
}

func TestEditAfterTheUsersChange(t *testing.T) {
	s := newSession(t, one("\ta\n"))
	s.ok("read", args{"path": "f"})
	s.put("f", "\ta\nmine\n")
	s.refused("edit", args{"path": "f", "old": "  a", "new": "  b"}, "changed since you read it")
	s.ok("edit", args{"path": "f", "old": "a", "new": "b"})
	s.refused("write", args{"path": "f", "content": "\tb\n"}, "read it again")
	s.holds(one("\tb\nmine\n"))
}

// Quadratic work would take these past the test's time limit.
func TestEditOfLargeInputs(t *testing.T) {
	t.Run("one line with many matches", func(t *testing.T) {
		s := newSession(t, one(strings.Repeat("abcdefghi,", 500_000)))
		out := s.ok("edit", args{"path": "f", "old": ",", "new": ";", "all": true})
		equal(t, s.get("f") == strings.Repeat("abcdefghi;", 500_000), true)
		equal(t, len(out.Diff) <= 64<<10, true)
	})
	t.Run("a long old that matches everywhere", func(t *testing.T) {
		s := newSession(t, one(strings.Repeat("\tthe same line again\n", 250_000)))
		old := strings.Repeat("  the same line again\n", 2000)
		s.refused("edit", args{"path": "f", "old": old, "new": ""}, "8 or more")
		s.refused("edit", args{"path": "f", "old": old + "but not this", "new": ""}, "not there")
	})
	t.Run("a thousand changes keep the lines between", func(t *testing.T) {
		var file, old, wanted, want strings.Builder
		for i := range 1000 {
			fmt.Fprintf(&file, "“%d” \r\nold “%[1]d”\n", i)
			fmt.Fprintf(&old, "\"%d\"\nold \"%[1]d\"\n", i)
			fmt.Fprintf(&wanted, "\"%d\"\nnew \"%[1]d\"\n", i)
			fmt.Fprintf(&want, "“%d” \r\nnew “%[1]d”\n", i)
		}
		s := newSession(t, one(file.String()))
		s.ok("edit", args{"path": "f", "old": old.String(), "new": wanted.String()})
		equal(t, s.get("f") == want.String(), true)
	})
}

func TestLooseMatchesKeepTheMeaningOfIndentation(t *testing.T) {
	s := newSession(t, map[string]string{"a.yaml": "a:\n  b: 1\nc: 2\n", "a.py": "if a:\n    if b:\n        x = 1\n        y = 2\n"})
	s.refused("edit", args{"path": "a.yaml", "old": "a:\n  b: 1\n  c: 2", "new": "a:\n  b: 1\n  c: 3\n  d: 4"}, "c: 2")
	s.ok("edit", args{"path": "a.py", "old": "    x = 1", "new": "    x = 1\n    w = 0"})
	equal(t, s.get("a.py"), "if a:\n    if b:\n        x = 1\n        w = 0\n        y = 2\n")
}

func TestLineEndsChangeOnlyWhenThatIsTheEdit(t *testing.T) {
	s := newSession(t, map[string]string{"run.sh": "a\r\nb\nc\r\n"})
	s.ok("edit", args{"path": "run.sh", "old": "\n", "new": "\r\n", "all": true})
	equal(t, s.get("run.sh"), "a\r\nb\r\nc\r\n")
	s.ok("edit", args{"path": "run.sh", "old": "\r\n", "new": "\n", "all": true})
	equal(t, s.get("run.sh"), "a\nb\nc\n")
}
