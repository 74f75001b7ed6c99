//go:build linux || darwin

package files_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"tenon/event"
	"tenon/internal/workspace"
)

var aToB = args{"path": "f", "old": "aaa", "new": "b"}

func (s *session) stat(name string) fs.FileInfo {
	info, err := os.Lstat(s.path(name))
	s.check(err)
	return info
}

// asUser runs f without the rights of root, on a folder that belongs to that user.
func (s *session) asUser(f func()) {
	if os.Geteuid() == 0 {
		const nobody = 65534
		s.check(os.Chmod(filepath.Dir(s.dir), 0o755))
		s.check(os.Chown(s.dir, nobody, -1))
		s.check(syscall.Seteuid(nobody))
		defer func() { s.check(syscall.Seteuid(0)) }()
	}
	f()
}

func TestSavingRenamesAndKeepsTheMode(t *testing.T) {
	s, mode := newSession(t, one("aaa")), 0o751|fs.ModeSetuid
	s.check(os.Chmod(s.path("f"), mode))
	before := s.stat("f")
	out := s.ok("edit", aToB)
	equal(t, s.stat("f").Mode(), mode)
	equal(t, os.SameFile(before, s.stat("f")), false)
	equal(t, out.Changes[0].After.Perm, 0o751)
	s.ok("apply_patch", patch("*** Update File: f\n*** Move to: g\n-b\n+c"))
	equal(t, s.stat("g").Mode(), mode)
}

func TestSavingKeepsHardLinksAndSetID(t *testing.T) {
	s, mode := newSession(t, nil), 0o755|fs.ModeSetuid
	s.asUser(func() {
		s.put("f", "aaa")
		s.check(os.Chmod(s.path("f"), mode))
		s.check(os.Link(s.path("f"), s.path("g")))
		s.ok("edit", aToB)
	})
	s.holds(map[string]string{"f": "b", "g": "b"})
	equal(t, s.stat("f").Mode(), mode)
}

func TestSavingKeepsAttributes(t *testing.T) {
	s := newSession(t, one("aaa"))
	if err := unix.Setxattr(s.path("f"), "user.note", []byte("x"), 0); err != nil {
		t.Skip("no extended attributes here:", err)
	}
	s.ok("edit", aToB)
	value := make([]byte, 1)
	_, err := unix.Getxattr(s.path("f"), "user.note", value)
	s.check(err)
	equal(t, string(value), "x")
	s.holds(one("b"))
}

func TestSavingKeepsTheOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	s := newSession(t, one("aaa aaa!"))
	s.check(os.Chown(s.path("f"), 1234, 5678))
	s.check(os.Chmod(s.path("f"), 0o666))
	s.ok("edit", args{"path": "f", "old": "aaa!", "new": "c"})
	s.asUser(func() { s.ok("edit", aToB) })
	owner := s.stat("f").Sys().(*syscall.Stat_t)
	equal(t, [2]uint32{owner.Uid, owner.Gid}, [2]uint32{1234, 5678})

	s.check(os.Chmod(s.path("f"), 0o777|fs.ModeSetuid))
	s.asUser(func() { s.refused("edit", args{"path": "f", "old": "b", "new": "d"}, "set-id") })
	s.holds(one("b c"))
}

func TestSavingObeysPermissions(t *testing.T) {
	s := newSession(t, nil)
	s.asUser(func() {
		s.put("f", "aaa")
		s.check(os.Chmod(s.path("f"), 0o444))
		s.refused("edit", aToB, "f: permission denied")
		s.refused("apply_patch", patch("*** Delete File: f"), "f: permission denied")
		s.holds(one("aaa"))

		s.check(os.Chmod(s.path("f"), 0o644))
		s.check(os.Chmod(s.dir, 0o555))
		s.ok("edit", aToB)
		s.refused("write", args{"path": "g", "content": ""}, "g: permission denied")
		s.check(os.Chmod(s.dir, 0o755))
		s.holds(one("b"))
	})
}

func TestALinkIsJudgedAndWrittenAtItsTarget(t *testing.T) {
	s, outside := newSession(t, nil), newSession(t, one("aaa"))
	s.check(os.Symlink(outside.path("f"), s.path("f")))
	read, err := s.prepare("read", args{"path": "f"})
	s.check(err)
	equal(t, read.Access.Reads[0], outside.path("f"))
	for name, a := range map[string]args{
		"edit": aToB, "write": {"path": "f", "content": ""}, "apply_patch": patch("*** Update File: f\n-aaa"),
	} {
		action, err := s.prepare(name, a)
		s.check(err)
		equal(t, action.Access.Writes[0], outside.path("f"))
	}
	s.ok("edit", aToB)
	s.holds(one("-> " + outside.path("f")))
	outside.holds(one("b"))
}

func TestALinkMadeAfterJudgementIsNotFollowed(t *testing.T) {
	for link, target := range map[string]string{"d": ".", "d/f": "f"} {
		for name, a := range map[string]args{
			"read": {"path": "d/f"}, "write": {"path": "d/f", "content": "x"},
		} {
			s, outside := newSession(t, nil), newSession(t, one(""))
			action, err := s.prepare(name, a)
			s.check(err)
			s.check(os.MkdirAll(filepath.Dir(s.path(link)), 0o755))
			s.check(os.Symlink(outside.path(target), s.path(link)))
			if _, err := action.Run(t.Context()); err == nil {
				t.Errorf("%s followed the link %s", name, link)
			}
			outside.holds(one(""))
		}
	}
}

func TestPatchDeletesAndMovesTheLinkItself(t *testing.T) {
	s := newSession(t, one("a\n"))
	for _, name := range []string{"deleted", "moved", "replaced"} {
		s.check(os.Symlink("f", s.path(name)))
	}
	out := s.ok("apply_patch", patch("*** Delete File: deleted\n*** Update File: moved\n*** Move to: there\n-a\n+b\n"+
		"*** Delete File: replaced\n*** Add File: replaced\n+c"))
	s.holds(map[string]string{"f": "b\n", "there": "-> f", "replaced": "c\n"})
	equal(t, out.Changes[0].Before, event.File{ID: workspace.BlobID([]byte("f")), Link: true})
}

func TestPipesAndDevicesAreRefused(t *testing.T) {
	s := newSession(t, nil)
	s.check(syscall.Mkfifo(s.path("f"), 0o644))
	s.refused("read", args{"path": "f"}, "pipe")
	s.refused("edit", aToB, "pipe")
	s.refused("write", args{"path": "f", "content": "x"}, "pipe")
	s.refused("read", args{"path": os.DevNull}, "device")
}
