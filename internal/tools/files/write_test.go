package files_test

import (
	"errors"
	"strings"
	"testing"

	"tenon/event"
	"tenon/internal/workspace"
)

func TestWriteCreates(t *testing.T) {
	s := newSession(t, nil)
	out := s.ok("write", args{"path": "~/a/b", "content": "x\r\ny"})
	s.holds(map[string]string{"home/a/b": "x\r\ny"})
	equal(t, out.Text, "Created home/a/b (2 lines)")
	equal(t, out.Changes[0].Before, event.File{})
	equal(t, out.Changes[0].After.Perm&0o700, 0o600)
	contains(t, out.Diff, "--- /dev/null\n+++ b/home/a/b\n")
	s.refused("write", args{"path": "home", "content": ""}, "is a folder")
	s.refused("write", args{"path": "new/", "content": ""}, "names a folder")
}

func TestWriteKeepsTheFilesManner(t *testing.T) {
	for _, c := range []struct{ name, file, content, want string }{
		{"CRLF", "a\r\nb\r\n", "x\ny\nz\n", "x\r\ny\r\nz\r\n"},
		{"mixed ends", "a\r\nb\nc\r\n", "a\nb\nx\nc\n", "a\r\nb\nx\nc\r\n"},
		{"BOM", "\uFEFFa\n", "b\n", "\uFEFFb\n"},
		{"BOM sent again", "\uFEFFa\n", "\uFEFFb\n", "\uFEFFb\n"},
		{"UTF-16", little("a\r\n"), "é\n", little("é\r\n")},
		{"Latin-1", "\xe9\n\xe8 a\n", "x\n\uFFFD\n\uFFFD b\n", "x\n\xe9\n\xe8 b\n"},
		{"quotes as written", "“a”\n", "\"a\"\n", "\"a\"\n"},
		{"emptied", "a\n", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSession(t, one(c.file))
			s.ok("read", args{"path": "f"})
			s.ok("write", args{"path": "f", "content": c.content})
			s.holds(one(c.want))
		})
	}
}

func TestWriteLosesNothing(t *testing.T) {
	write := args{"path": "f", "content": "new\n"}
	s := newSession(t, one("a\nb\n"))
	s.refused("write", write, "read all of it first")
	s.ok("read", args{"path": "f", "limit": 1})
	s.refused("write", write, "read all of it first")
	s.ok("read", args{"path": "f", "offset": 2})

	s.put("f", "A\nb\n")
	s.committed[workspace.BlobID([]byte("A\nb\n"))] = true
	s.refused("write", write, "read it again")

	s.put("f", "a\nb\n") // content decides, not the time
	s.ok("edit", args{"path": "f", "old": "a", "new": "c"})
	s.ok("write", write)
	equal(t, len(s.ok("write", write).Changes), 0)
	s.holds(one("new\n"))
}

func TestWriteReplacesUnseenContentThatIsSafe(t *testing.T) {
	for _, content := range []string{"", "text\n", "\x00binary"} {
		s := newSession(t, one(content))
		s.committed[workspace.BlobID([]byte(content))] = content != ""
		s.ok("write", args{"path": "f", "content": "new\n"})
		s.holds(one("new\n"))
	}
}

func TestChangeWhileAnApprovalIsOpen(t *testing.T) {
	s := newSession(t, one("a\n"))
	s.ok("read", args{"path": "f"})
	action, err := s.prepare("write", args{"path": "f", "content": "b\n"})
	s.check(err)
	s.put("f", "mine\n")
	if _, err := action.Run(t.Context()); err == nil {
		t.Error("the write went ahead")
	}
	s.holds(one("mine\n"))
}

func TestChangeAtTheLastMoment(t *testing.T) {
	s := newSession(t, one("a\n"))
	s.onKeep = func() error {
		s.put("f", "mine\n")
		return nil
	}
	s.refused("edit", args{"path": "f", "old": "a", "new": "b"}, "changed by someone else")
	s.holds(one("mine\n"))
}

func TestNoChangeWithoutACopy(t *testing.T) {
	s := newSession(t, one("a\n"))
	s.onKeep = func() error { return errors.New("disk full") }
	s.refused("edit", args{"path": "f", "old": "a", "new": "b"}, "disk full")
	s.holds(one("a\n"))
}

func TestWriteOfTheLongestName(t *testing.T) {
	s, name := newSession(t, nil), strings.Repeat("n", 255)
	s.ok("write", args{"path": name, "content": "a"})
	s.holds(map[string]string{name: "a"})
}

func TestACommittedChangeAfterAPartialReadIsNotOverwritten(t *testing.T) {
	s := newSession(t, map[string]string{"a": "one\ntwo\n"})
	s.ok("read", args{"path": "a", "limit": 1})
	s.put("a", "one\nmine\n")
	s.committed[workspace.BlobID([]byte("one\nmine\n"))] = true
	s.refused("write", args{"path": "a", "content": "theirs"}, "has changed since you read it")
}
