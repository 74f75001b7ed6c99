package workspace

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tenon/event"
	"tenon/internal/gittest"
	"tenon/internal/seeded"
)

func watch(t *testing.T, dir string) *Watcher {
	watcher := open(t, dir).Watch(func(string, []byte) error { return nil })
	if err := watcher.Mark(t.Context()); err != nil {
		t.Fatal(err)
	}
	return watcher
}

// readAll is the slow and sure way to learn what a watcher should know.
func readAll(dir string) map[string]event.File {
	files := map[string]event.File{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		ignored := entry.Name() == ".git" || strings.HasSuffix(path, ".log")
		info, _ := entry.Info()
		switch {
		case ignored && entry.IsDir():
			return fs.SkipDir
		case ignored || entry.IsDir():
		case info.Mode().IsRegular():
			data, _ := os.ReadFile(path)
			files[path] = event.File{ID: BlobID(data), Perm: uint32(info.Mode().Perm())}
		default:
			target, _ := os.Readlink(path)
			files[path] = event.File{ID: BlobID([]byte(target)), Link: true}
		}
		return nil
	})
	return files
}

func TestChangesLeadFromOneStateToTheNext(t *testing.T) {
	parent := t.TempDir()
	seeded.Check(t, 30, func(rt *rapid.T) {
		draw := func() string {
			// What comes out of an ignored file is not new; the next test covers that.
			return strings.ReplaceAll(strings.Join(rapid.SliceOfN(rapid.Custom(mutation), 0, 4).Draw(rt, "script"), ""), "x.log", "x")
		}
		dir := gittest.Folder(rt, parent, start+draw())
		watcher, state := watch(t, dir), readAll(dir)
		for range 4 {
			changes, err := watcher.Changes(t.Context())
			if err != nil {
				rt.Fatal(err)
			}
			for _, c := range changes {
				if state[c.Path] != c.Before {
					rt.Fatalf("%s was %v, not %v", c.Path, state[c.Path], c.Before)
				}
				if state[c.Path] = c.After; c.After == (event.File{}) {
					delete(state, c.Path)
				}
			}
			if want := readAll(dir); !maps.Equal(state, want) {
				rt.Fatalf("after %v the files are\n%v, want\n%v", changes, state, want)
			}
			gittest.Sh(rt, dir, draw())
		}
	})
}

func TestIgnoreRulesNeitherMakeNorDeleteFiles(t *testing.T) {
	dir := gittest.Folder(t, t.TempDir(), start+"echo mine > old.log; echo mine > untracked")
	watcher := watch(t, dir)
	// Look until a scan begins clearly after the ignored file was made.
	for !settled(birthOf(filepath.Join(dir, "old.log")), watcher.last.began) {
		if _, err := watcher.Changes(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	gittest.Sh(t, dir, "echo untracked > .gitignore; mv d e")
	changes, _ := watcher.Changes(t.Context())
	var names []string
	for _, c := range changes {
		names = append(names, Display(dir, c.Path))
	}
	if got := strings.Join(names, " "); got != ".gitignore d/b e/b" {
		t.Errorf("changed: %s", got)
	}
}

func TestAnEditAfterTheTreeIDIsNotTakenForGitsCopy(t *testing.T) {
	dir := gittest.Folder(t, t.TempDir(), "echo one > a"+gittest.Commit)
	watcher := open(t, dir).Watch(func(string, []byte) error { return nil })
	if _, err := watcher.TreeID(t.Context()); err != nil {
		t.Fatal(err)
	}
	watcher.stale = time.Now().Add(time.Hour)
	for gittest.Sh(t, dir, "echo two > a"); !stampOf(filepath.Join(dir, "a")).settledBy(time.Now()); {
		gittest.Sh(t, dir, ":")
	}
	if err := watcher.Mark(t.Context()); err != nil {
		t.Fatal(err)
	}
	gittest.Sh(t, dir, "rm a")
	if changes, err := watcher.Changes(t.Context()); err != nil || len(changes) != 1 || changes[0].Before.ID != BlobID([]byte("two\n")) {
		t.Errorf("got %v, %v", changes, err)
	}
}

func TestCoarseFileTimesSettleLater(t *testing.T) {
	second := time.Unix(1_700_000_000, 0)
	if now := second.Add(time.Second); settled(second.UnixNano(), now) || !settled(second.UnixNano()+1, now) {
		t.Error("a whole second may stand for any moment of it, and a finer time does not")
	}
}

func TestResolve(t *testing.T) {
	dir := gittest.Folder(t, t.TempDir(), "mkdir -p a/b; ln -s a/b link; ln -s a/new dangling; ln -s loop loop")
	for path, want := range map[string]string{"link/../x": "a/x", "link/c/d": "a/b/c/d", "dangling": "a/new", "new/../y": "y"} {
		if got, err := Resolve(dir, path); err != nil || Display(dir, got) != want {
			t.Errorf("Resolve(%q) = %q, %v; want %s", path, got, err, want)
		}
	}
	if _, err := Resolve(dir, "loop"); err == nil {
		t.Error("a loop of links resolved")
	}
}
