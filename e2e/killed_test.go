//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"tenon/internal/gittest"
)

// killDuring has the model run a script, and kills Tenon before that command has ended.
func (w *world) killDuring(script string, flags ...string) {
	w.server.Add(call("sh", `{"command":"`+script+`; echo up > lifeline; sleep 600"}`))
	p, children := w.startLingering(append([]string{"run", "--yes", "task"}, flags...)...)
	w.must(p.Process.Kill())
	w.wait(p, -1)
	children.awaitEnd()
}

const (
	modedFiles = "for f in edited committed mode deleted removed same later; do echo 0 > $f; done" + gittest.Commit +
		"echo 1 | tee my-mode my-deleted > my-same; chmod 644 mode my-mode"
	changeAll = "echo model | tee edited made > committed; git commit -qm more committed; chmod 755 mode my-mode; rm deleted my-deleted; git rm -q removed"
)

func TestUndoPutsModesBack(t *testing.T) {
	w := newWorld(t, call("sh", `{"command":"`+changeAll+`"}`), say("done"))
	gittest.Sh(t, w.dir, modedFiles)
	w.run(0, "run", "--yes", "task")
	w.run(0, "undo")
	if got := gittest.Sh(t, w.dir, "find *mode -perm 644"); got != "mode\nmy-mode" {
		t.Errorf("only %q have their mode again", got)
	}
}

func TestUndoNamesWhatAKilledCommandMayHaveChanged(t *testing.T) {
	w := newWorld(t)
	gittest.Sh(t, w.dir, modedFiles)
	w.killDuring(changeAll)
	w.server.Add(call("sh", `{"command":"echo model > later; touch made-later"}`), say("done"))
	w.run(0, "run", "-c", "go on")
	report := w.run(1, "undo", "--to", "0", "--json").lastLine()
	var left []string
	report.Get("left.#.path").ForEach(func(_, path gjson.Result) bool {
		left = append(left, path.Str[strings.LastIndex(path.Str, "/")+1:])
		return true
	})
	if got := strings.Join(left, " "); got != "committed deleted edited made mode my-mode removed" {
		t.Errorf("left %q in %s", got, report.Raw)
	}
	if got := gittest.Sh(t, w.dir, "cat edited later my-deleted"); got != "model\n0\n1" {
		t.Errorf("the files hold %q", got)
	}
}

const scrap = ".tenon-ABCDEFGHIJKLMNOPQRSTUVWXYZ.tmp"

func TestWhatAKilledSaveLeftIsCleared(t *testing.T) {
	for _, next := range [][]string{{"run", "-c", "go on"}, {"undo"}} {
		t.Run(next[0], func(t *testing.T) {
			w := newWorld(t)
			gittest.Sh(t, w.dir, "mkdir d; touch d/.tenon-mine.tmp"+gittest.Commit)
			w.killDuring("true")
			w.write("d/"+scrap, "half")
			w.server.Add(say("done"))
			_, kept, _ := strings.Cut(w.run(0, next...).stderr.String(), scrap+", which a killed save left; its content is in ")
			kept, _, _ = strings.Cut(kept, "\n")
			if got := gittest.Sh(t, w.dir, "ls -A d; cat '"+kept+"' || true"); got != ".tenon-mine.tmp\nhalf" {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestWhatAKilledSaveLeftIsNotCommitted(t *testing.T) {
	w, silent := halfDone(t, say("later"))
	p := w.start("run", "--worktree", "task")
	<-silent
	w.must(p.Process.Kill())
	w.wait(p, -1)
	w.shell("cd ~/.local/state/tenon/worktrees/*/*; echo half > " + scrap)
	w.run(0, "run", "another task")
	if got := gittest.Sh(t, w.dir, "git log --format= --name-only --branches=tenon"); got != "half.txt" {
		t.Errorf("the branch has %q", got)
	}
}
