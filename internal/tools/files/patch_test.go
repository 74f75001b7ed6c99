package files_test

import (
	"os"
	"strings"
	"testing"
)

func patch(body string) args {
	return args{"input": "*** Begin Patch\n" + body + "\n*** End Patch"}
}

const twoFunctions = "def f():\n  a\n  b\ndef g():\n  a\n  b\n"

func TestPatchUpdates(t *testing.T) {
	for _, c := range []struct{ name, file, hunks, want string }{
		{"no @@", "a\nb\n", " a\n-b\n+c", "a\nc\n"},
		{"whole lines only", "ab\nb\n", "@@\n-b\n+c", "ab\nc\n"},
		{"anchor", twoFunctions, "@@ def g():\n-  a\n+  c", "def f():\n  a\n  b\ndef g():\n  c\n  b\n"},
		{"part of an anchor", twoFunctions, "@@ def f\n-  a", "def f():\n  b\ndef g():\n  a\n  b\n"},
		{"anchor repeated", twoFunctions, "@@ def g():\n-  a\n@@ def g():\n-  b", "def f():\n  a\n  b\ndef g():\n"},
		{"anchor in the context", twoFunctions, "@@ def g():\n def g():\n-  a", "def f():\n  a\n  b\ndef g():\n  b\n"},
		{"nested anchors", "A\n f\n x\nB\n f\n x\n", "@@ B\n@@ f\n- x", "A\n f\n x\nB\n f\n"},
		{"line ranges", "a\n", "@@ -1 +1 @@\n-a\n+b", "b\n"},
		{"after the hunk before", "x\na\nx\n", "@@\n-a\n@@\n-x\n+y", "x\ny\n"},
		{"out of order", "a\nb\n", "@@\n-b\n+B\n@@\n-a\n+A", "A\nB\n"},
		{"end of file", "a\nb\na\n", "@@\n-a\n+c\n*** End of File", "a\nb\nc\n"},
		{"append", "a\r\nb", "@@\n+c", "a\r\nb\r\nc"},
		{"insert at an anchor", "a\nb\n", "@@ a\n+c", "a\nc\nb\n"},
		{"empty file", "", "@@\n+a", "a\n"},
		{"unmarked empty lines", "a\n\nb\n", "@@\n a\n\n-b\n+c\n\n", "a\n\nc\n"},
		{"loose", little("\t“a”\r\n\tb\r\n"), "@@\n     \"a\"\n-    b\n+    c", little("\t“a”\r\n\tc\r\n")},
		{"a header as content", "a\n", "@@\n a\n+*** End Patch", "a\n*** End Patch\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSession(t, one(c.file))
			s.ok("apply_patch", patch("*** Update File: f\n"+c.hunks))
			s.holds(one(c.want))
		})
	}
}

func TestPatchAcrossFiles(t *testing.T) {
	s := newSession(t, map[string]string{"a": "1\n", "b": "2\n", "c": "\x00"})
	input := patch("*** Update File: a\n*** Move to: d/a\n@@\n-1\n+one\n*** Update File: b\n*** Move to: a\n" +
		"*** Delete File: c\n*** Add File: e\n+x\n+\n+y\n*** Update File: e\n-x")
	action, err := s.prepare("apply_patch", input)
	s.check(err)
	equal(t, action.Title, "a, b, c, d/a, e")
	equal(t, len(action.Access.Writes), 5)

	out := s.ok("apply_patch", input)
	s.holds(map[string]string{"d/a": "one\n", "a": "2\n", "e": "\ny\n"})
	equal(t, out.Text, "Moved a to d/a\nMoved b to a\nDeleted c\nCreated e (3 lines)\nUpdated e")
	equal(t, len(out.Changes), 5)
	equal(t, len(s.kept), 5)
}

func TestPatchInAHereDocument(t *testing.T) {
	s := newSession(t, nil)
	s.ok("apply_patch", args{"input": "apply_patch <<'EOF'\r\n*** Begin Patch\r\n*** Add File: f\r\n+a\r\n*** End Patch\r\nEOF\r\n"})
	s.holds(one("a\n"))
}

func TestPatchDeleteThenAddIsAWrite(t *testing.T) {
	s, input := newSession(t, one("a\r\n")), patch("*** Delete File: f\n*** Add File: f\n+b")
	s.refused("apply_patch", input, "read all of it first")
	s.ok("read", args{"path": "f"})
	s.ok("apply_patch", input)
	s.holds(one("b\r\n"))
}

func TestPatchRefusesWhole(t *testing.T) {
	tree := map[string]string{"f": twoFunctions, "g": "mine\n"}
	for body, why := range map[string]string{
		"*** Update File: f\n@@\n-  a":        "(line 2, 5)",
		"*** Update File: f\n@@\n-def h():":   "hunk 1: the old text is not there",
		"*** Update File: f\n@@ class A\n-a":  "after @@ is not there",
		"*** Update File: f\n*** Move to: g":  "exists already",
		"*** Update File: f":                  "expected a hunk",
		"*** Update File: f\n@@\n-  a\nplain": `line 7 of the patch, "plain"`,
		"*** Add File: f\n+x":                 "read all of it first",
		"*** Add File:\n+x":                   "path is empty",
		"*** Delete File: h":                  "does not exist",
		"*** Delete File: g":                  "read it again",
		"*** Add File: new/a/b\n+x":           "no file was changed",
	} {
		s := newSession(t, map[string]string{"f": twoFunctions, "g": "old\n"})
		s.ok("read", args{"path": "g"})
		s.put("g", "mine\n")
		s.refused("apply_patch", patch("*** Add File: new/a\n+x\n"+body), why)
		s.holds(tree)
	}
	s := newSession(t, nil)
	s.refused("apply_patch", args{"input": "*** Begin Patch\n*** Add File: f\n+cut off"}, "ends with")
	s.refused("apply_patch", patch(""), "names no file")
}

func TestPatchIsTakenBackWhenALateStepFails(t *testing.T) {
	s := newSession(t, map[string]string{"a": "a\n", "b": "b\n", "c": "c\n", "d": "d\n"})
	s.onKeep = func() error {
		s.put("d", "mine\n")
		return nil
	}
	s.refused("apply_patch", patch(strings.Join([]string{
		"*** Update File: a", "-a", "*** Delete File: b", "*** Update File: c", "*** Move to: x/y/c",
		"*** Add File: e", "+e", "*** Update File: d", "-d",
	}, "\n")), "no file was changed")
	s.holds(map[string]string{"a": "a\n", "b": "b\n", "c": "c\n", "d": "mine\n"})
	_, err := os.Stat(s.path("x"))
	equal(t, os.IsNotExist(err), true)
}
