//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"tenon/internal/gittest"
	"tenon/model/modeltest"
)

// halfDone returns a repository whose model writes a file and then falls silent, which closes the channel.
func halfDone(t *testing.T, later ...modeltest.Reply) (*world, chan struct{}) {
	silent := make(chan struct{})
	w := newWorld(t, call("write", `{"path":"half.txt","content":"half done\n"}`), modeltest.Reply{Hang: true, Before: func() { close(silent) }})
	w.server.Add(later...)
	gittest.Sh(t, w.dir, gittest.Commit)
	return w, silent
}

func (w *world) inState(glob string) []string {
	paths, _ := filepath.Glob(filepath.Join(w.home, ".local/state/tenon", glob))
	return paths
}

// checkSaved expects no worktree, the user's files as they were, and the half-done work in one patch, whose path it returns.
func (w *world) checkSaved() string {
	w.Helper()
	patches := w.inState("patches/*/*.patch")
	if left := w.inState("worktrees/[^.]*"); len(left) > 0 || len(patches) != 1 {
		w.Fatalf("worktrees %q, patches %q", left, patches)
	}
	if status := gittest.Sh(w, w.dir, "git status --porcelain"); status != "" {
		w.Errorf("the user's files changed: %s", status)
	}
	w.contains(gittest.Sh(w, w.dir, "git apply '"+patches[0]+"'; cat half.txt"), "half done")
	return patches[0]
}

func TestInterruptedAttemptIsSaved(t *testing.T) {
	w, silent := halfDone(t)
	p := w.start("run", "--json", "--best-of", "2", "--jobs", "1", "--verify", "true", "task")
	<-silent
	w.must(p.Process.Signal(syscall.SIGINT))
	result := w.wait(p, 1).lastLine()
	w.contains(result.Raw, `"stopped":"aborted"`)
	w.contains(result.Get("attempts.#.status").Raw, `["cancelled","cancelled"]`)
	w.contains(p.stderr.String(), w.checkSaved())
}

func TestKilledAttemptIsSavedByALaterRun(t *testing.T) {
	w, silent := halfDone(t, say("meanwhile"), say("later"))
	p := w.start("run", "--best-of", "1", "--verify", "true", "task")
	<-silent
	if w.run(0, "run", "another task"); len(w.inState("worktrees/*/*/half.txt")) != 1 {
		t.Fatal("a live run lost its worktree")
	}
	w.must(p.Process.Kill())
	w.wait(p, -1)
	w.contains(w.run(0, "run", "another task").stderr.String(), "was killed", w.checkSaved())
}

func TestStoppedBranchSessionGoesOn(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: 1, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			w, silent := halfDone(t, say("resumed"))
			p := w.start("run", "--worktree", "task")
			<-silent
			w.must(p.Process.Signal(signal))
			w.wait(p, code)
			w.run(0, "run", "-c", "--verify", "test -e half.txt", "go on")
			w.contains(gittest.Sh(t, w.dir, "git log -p --branches=tenon"), "+half done")
		})
	}
}

// The winner is answered only once the loser waits, so one after the other they would hang.
func TestWinnerCancelsTheOtherAttempt(t *testing.T) {
	silent := make(chan struct{})
	w := newWorld(t,
		call("write", `{"path":"half.txt","content":"loser-mark"}`),
		modeltest.Reply{When: "loser-mark", Hang: true, Before: func() { close(silent) }},
		modeltest.Reply{Text: "won", Before: func() { <-silent }},
	)
	gittest.Sh(t, w.dir, gittest.Commit)
	gittest.Sh(t, w.dir, "mkdir .tenon; echo 'hosts: {wide: {preset: vllm, max_concurrent: 2}}' > .tenon/config.yaml")
	p := w.run(0, "run", "--trust-project", "--provider", "wide", "--best-of", "2", "--verify", "true", "task")
	w.contains(p.stderr.String(), ": merged\n", ": cancelled, patch ")
	if _, err := os.Stat(filepath.Join(w.dir, "half.txt")); err == nil {
		t.Error("the loser's change was applied")
	}
}

func TestBranchThatTheUserMovesIsNotOverwritten(t *testing.T) {
	var w *world
	move := modeltest.Reply{Text: "done", Before: func() {
		gittest.Sh(t, w.dir, `git branch -f $(git branch --list 'tenon/*') $(git commit-tree -p HEAD -m mine 'HEAD^{tree}')`)
	}}
	w = newWorld(t, call("write", `{"path":"half.txt","content":"half done\n"}`), move)
	gittest.Sh(t, w.dir, gittest.Commit)
	w.contains(w.run(1, "run", "--worktree", "task").stderr.String(), "cannot commit to tenon/", w.checkSaved())
	w.contains(gittest.Sh(t, w.dir, "git log -1 --format=%s --branches=tenon --not main"), "mine")
}

// The repository is in the home folder, since a temp folder is open to every command.
func TestCommandInAWorktreeCannotWriteTheUsersFiles(t *testing.T) {
	w := newWorld(t, call("sh", `{"command":"bash reach.sh"}`), say("done"))
	w.dir = gittest.Folder(t, w.home, `echo "echo x > '$PWD/new'; echo x > '$PWD/.git/new'; echo tried" > reach.sh`+gittest.Commit)
	w.run(0, "run", "--yes", "--worktree", "task")
	w.contains(added(w.lastRequest()), "tried")
	if made := gittest.Sh(t, w.dir, "find . -name new"); made != "" {
		t.Errorf("the command wrote %s", made)
	}
}

func TestAttemptInUnusualRepositories(t *testing.T) {
	const change = `{"command":"rm -r d f; echo d > d; mkdir f; echo f > f/g; printf 'b\\r\\n' >> crlf; git init -q inner; echo i > inner/i; git status -s"}`
	const check = `test -f d && test -f f/g && test -f inner/i && printf 'a\r\nb\r\n' | cmp - crlf`
	for name, script := range map[string]string{
		"sha256":     "git init -q --object-format=sha256" + gittest.Commit,
		"autocrlf":   "git init -q; git config core.autocrlf true" + gittest.Commit,
		"detached":   gittest.Commit + "git checkout -q --detach",
		"sparse":     "mkdir far; echo x > far/x" + gittest.Commit + "git sparse-checkout set --sparse-index d",
		"shallow":    gittest.Commit + "git commit -q --allow-empty -m two; git rev-parse HEAD > .git/shallow",
		"nested":     gittest.Commit + "git init -q other; echo o > other/o",
		"linked":     gittest.Commit + "mv .git ../main.git; git -C ../main.git config core.bare true; rm -r ./*; git -C ../main.git worktree add -q \"$PWD\" main",
		"state here": gittest.Commit,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, call("sh", change), say("done"))
			w.dir = gittest.Folder(t, w.dir, "mkdir d; echo e > d/e; echo f > f; printf 'a\\r\\n' > crlf\n"+script)
			p := w.command("run", "--yes", "--best-of", "1", "--verify", check, "task")
			if name == "state here" {
				p.Env = append(p.Env, "TENON_HOME="+filepath.Join(w.dir, "state"))
			}
			w.must(p.Start())
			w.contains(w.wait(p, 0).stderr.String(), "finished, verified")
			w.contains(added(w.lastRequest()), " M crlf")
		})
	}
}

func TestPullRequestNeedsGh(t *testing.T) {
	w, bin := newWorld(t), t.TempDir()
	gittest.Sh(t, w.dir, gittest.Commit)
	git, err := exec.LookPath("git")
	w.must(err)
	w.must(os.Symlink(git, filepath.Join(bin, "git")))
	p := w.command("run", "--pr", "--sandbox", "off", "task")
	p.Env = append(p.Env, "PATH="+bin)
	w.must(p.Start())
	w.contains(w.wait(p, 2).stderr.String(), "install gh")
	if strings.Contains(gittest.Sh(t, w.dir, "git branch"), "tenon/") {
		t.Error("a branch was made")
	}
}
