package checkpoint

import (
	"errors"
	"fmt"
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
	"tenon/internal/journal"
	"tenon/internal/seeded"
	"tenon/internal/workspace"
)

// A bench is a session reduced to its scripts.
type bench struct {
	gittest.T
	*Tracker
	test  *testing.T
	w     *workspace.Workspace
	dir   string
	turns int
	// sessions holds the log.
	sessions journal.Store
}

func newBench(test *testing.T, t gittest.T, setup string) *bench {
	dir, state := gittest.Folder(t, test.TempDir(), setup), test.TempDir()
	log, err := journal.Store(state).Create(dir)
	if err != nil {
		t.Fatalf("%v", err)
	}
	w, store := workspace.Open(test.Context(), dir, gittest.Env()), Store(filepath.Join(state, "store"))
	test.Cleanup(func() { _, _ = log.Close(), w.Close() })
	// Until its files are old enough to be taken from git, a watcher copies them all.
	for made := time.Now(); time.Since(made) < 25*time.Millisecond; {
		_ = w.Watch(func(string, []byte) error { return nil }).Mark(test.Context())
	}
	return &bench{t, &Tracker{Log: log, Store: store, Watcher: w.Watch(store.Keep), Busy: func() bool { return false }}, test, w, dir, 0, journal.Store(state)}
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatalf("%v", err)
	}
}

func (b *bench) turn(scripts ...string) {
	b.turns++
	b.must(b.Log.Append(event.Prompt{Turn: b.turns}))
	for _, script := range scripts {
		b.command(script)
	}
}

func (b *bench) command(script string) {
	_, err := b.Around(b.test.Context(), event.ByModel, script, func() { b.user(script) })
	b.must(err)
}

func (b *bench) user(script string) string { return gittest.Sh(b, b.dir, script) }

func (b *bench) undo(to int) Report {
	report, err := b.Store.Undo(b.test.Context(), b.w, b.sessions, b.Log, Request{To: to, Files: true, Conversation: true})
	b.must(err)
	return report
}

// files returns the mode and bytes of each file and link.
func (b *bench) files() map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(b.dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		if info, _ := entry.Info(); !entry.IsDir() && entry.Name() != ".git" {
			content, err := os.Readlink(path)
			if err != nil {
				data, _ := os.ReadFile(path)
				content = string(data)
			}
			files[workspace.Display(b.dir, path)] = fmt.Sprint(info.Mode(), " ", content)
		}
		return nil
	})
	return files
}

func (b *bench) holds(want map[string]string) {
	b.Helper()
	if got := b.files(); !maps.Equal(got, want) {
		b.Fatalf("the files are\n%q, want\n%q", got, want)
	}
}

func (b *bench) warnings() (text string) {
	for _, e := range b.Log.Events() {
		if w, ok := e.Body.(event.Warning); ok {
			text += w.Message + "\n"
		}
	}
	return text
}

const someFiles = `mkdir d; echo a > a; printf 'b\0\377' > d/b; printf 'one\r\ntwo\n' > c; chmod 600 c; ln -s a link;`

var layouts = []string{
	someFiles,
	someFiles + gittest.Commit,
	someFiles + "echo '* text=auto eol=crlf' > .gitattributes" + gittest.Commit,
	someFiles + "(cd d" + gittest.Commit + ")" + gittest.Commit,
	someFiles + "(cd d" + gittest.Commit + `); printf '[submodule "d"]\npath=d\nurl=./d\n' > .gitmodules` + gittest.Commit + "git submodule -q absorbgitdirs",
}

func script(t *rapid.T) string {
	name := rapid.SampledFrom([]string{"a", "c", "d", "d/b", "d/e/new", "link", "é f"})
	line := rapid.SampledFrom([]string{
		`echo one > "$1"`, `printf 'two\r\n' >> "$1"`, `: > "$1"`, `rm -rf "$1"`, `chmod 755 "$1"`, `[ -f "$1" ] && chmod 444 "$1"`,
		`mv -f "$1" "$2"`, `cp -R "$1" "$2"`, `rm -rf "$1"; ln -s d "$1"`, `rm -rf "$1"; mkdir -p "$1"; echo in > "$1/b"`,
		`git add -A; git commit -qm more`, `git reset -q --hard; git clean -fdq`, `git stash -uq`,
	}).Draw(t, "line")
	return "export GIT_CEILING_DIRECTORIES=\"$PWD/..\"; set -- '" + name.Draw(t, "first") + "' '" + name.Draw(t, "second") + "'; (" + line + ") 2>/dev/null || true\n"
}

func TestUndoGivesBackTheSameBytes(t *testing.T) {
	seeded.Check(t, 40, func(rt *rapid.T) {
		scripts := rapid.SliceOfN(rapid.Custom(script), 0, 3)
		b := newBench(t, rt, rapid.SampledFrom(layouts).Draw(rt, "layout")+"\necho uncommitted >> a; echo mine > 'é f'\n")
		states := []map[string]string{b.files()}
		for range rapid.IntRange(1, 3).Draw(rt, "turns") {
			b.turn(scripts.Draw(rt, "scripts")...)
			states = append(states, b.files())
		}
		const stateOfGit = "find .git -type f -exec cksum {} + 2>/dev/null | sort"
		git := b.user(stateOfGit)

		to := rapid.IntRange(0, b.turns-1).Draw(rt, "to")
		if report := b.undo(to); len(report.Left) > 0 {
			rt.Fatalf("left: %+v\n%s", report.Left, b.warnings())
		}
		b.holds(states[to])
		_, err := b.Store.Redo(b.Log)
		b.must(err)
		b.holds(states[b.turns])
		for turn := b.turns - 1; turn >= 0; turn-- {
			b.undo(LastTurn)
			b.holds(states[turn])
		}
		if b.user(stateOfGit) != git {
			rt.Fatalf(".git was written to")
		}
	})
}

func TestOnlyTheSessionsChangesGo(t *testing.T) {
	b := newBench(t, t, "mkdir empty; for f in both later mine; do echo 0 > $f; done"+gittest.Commit)
	b.turn("echo model > both; echo model > later; mkdir -p empty/a/b; touch empty/a/b/c")
	b.user("echo user > mine; echo user >> both")
	b.command("echo model again >> both")
	b.user("echo user > later")
	report := b.undo(LastTurn)
	if got := b.user("cat both later mine; find empty"); got != "model\nuser\nuser\nuser\nempty" {
		t.Errorf("got %q", got)
	}
	if len(report.Left) != 2 || b.user("cat "+report.Left[1].Copy) != "0" {
		t.Errorf("left: %+v", report.Left)
	}
	if _, err := b.Store.Undo(t.Context(), b.w, b.sessions, b.Log, Request{To: LastTurn, Files: true}); !errors.Is(err, ErrNothing) {
		t.Errorf("a second undo: %v", err)
	}
}

func TestUndoNeverWritesThroughALink(t *testing.T) {
	outside := t.TempDir()
	b := newBench(t, t, someFiles)
	b.turn("rm d/b")
	b.user("rmdir d; ln -s '" + outside + "' d")
	report := b.undo(LastTurn)
	if entries, _ := os.ReadDir(outside); len(entries) > 0 || len(report.Left) != 1 {
		t.Errorf("outside: %v; left: %+v", entries, report.Left)
	}
}

func TestWhatAKilledCommandDeletedComesBack(t *testing.T) {
	b := newBench(t, t, gittest.Commit+"echo 1 > deleted; echo 2 > altered; echo 3 > same")
	b.turn()
	manifest, err := b.checkpoint(t.Context())
	b.must(errors.Join(err, b.Log.Append(event.Checkpoint{Manifest: manifest})))
	b.user("rm deleted; echo who > altered")
	report := b.undo(LastTurn)
	if got := b.user("cat deleted altered same"); got != "1\nwho\n3" || len(report.Left) != 1 || !report.Partial {
		t.Errorf("got %q and %+v", got, report)
	}
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	b := newBench(t, t, "echo a > a; dd if=/dev/null of=data bs=1 seek=200000000000 2>/dev/null")
	b.turn("true", "rm a data")
	report := b.undo(LastTurn)
	if strings.Count(b.warnings(), "/data") != 1 || len(report.Left) != 1 || b.user("ls") != "a" {
		t.Errorf("warned %q, and left %+v", b.warnings(), report.Left)
	}
}

func TestAnOlderCheckpointNeverStandsInForAFailedOne(t *testing.T) {
	b := newBench(t, t, "echo 0 > a")
	b.turn("echo 1 > a")
	b.user(fmt.Sprintf("mv '%s' '%[1]s.away'; touch '%[1]s'; echo user > a", b.Store))
	b.turn("echo 2 > a")
	b.user(fmt.Sprintf("rm '%s'; mv '%[1]s.away' '%[1]s'", b.Store))
	if report := b.undo(LastTurn); !report.Partial || b.user("cat a") != "2" || !strings.Contains(b.warnings(), "checkpoint failed") {
		t.Errorf("got %+v, and the warnings %q", report, b.warnings())
	}
}

func TestPruneKeepsWhatWasNeededLately(t *testing.T) {
	store, now := Store(t.TempDir()), time.Now()
	for _, id := range []string{"old", "reused"} {
		_ = store.Keep(id, nil)
		_ = os.Chtimes(store.Path(id), now, now.Add(-maxAge-time.Hour))
	}
	if err := errors.Join(store.Keep("reused", nil), store.Prune(now)); err != nil {
		t.Fatal(err)
	}
	if got := gittest.Sh(t, string(store), "ls"); got != prunedMark+"\nreused" {
		t.Errorf("the store holds %q", got)
	}
}

func TestAFileThatACommandChangesAndIgnoresComesBack(t *testing.T) {
	b := newBench(t, t, "echo a > a; "+gittest.Commit+"echo mine > notes; echo mine > other")
	want := b.files()
	b.turn("printf 'notes\\nother\\n' > .gitignore; echo gone > notes")
	b.undo(0)
	b.holds(want)
}

func TestADiffApplies(t *testing.T) {
	b := newBench(t, t, `printf '\357\273\277x\r\n' > bom; echo a | tee kind private 'a b' "$(printf 'a\tb')" > 'a"b'; `+gittest.Commit)
	b.turn(`echo more | tee -a bom a?b; rm kind; ln -s bom kind; chmod 600 private`)
	var patch strings.Builder
	for _, c := range Fold(b.Log.Events()).Changes() {
		patch.WriteString(b.Store.Diff(filepath.Base(c.Path), c))
	}
	file := filepath.Join(t.TempDir(), "patch")
	b.must(os.WriteFile(file, []byte(patch.String()), 0o600))
	if status := b.user("git apply --reverse " + file + " && git status --porcelain"); status != "" {
		t.Errorf("%s is left of\n%s", status, &patch)
	}
}
