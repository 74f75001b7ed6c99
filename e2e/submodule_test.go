//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tenon/internal/gittest"
)

const initSubmodule = "git -c protocol.file.allow=always submodule -q update --init --recursive"

// withSubmodule returns a repository with the submodule lib, which has one named deep, and a model that runs a script.
func withSubmodule(t *testing.T, script string) *world {
	w := newWorld(t, call("sh", fmt.Sprintf(`{"command":%q}`, "set -e; echo top > top.txt; "+script)), say("done"))
	add := func(dir, name string) string {
		return "git init -q -b main; git -c protocol.file.allow=always submodule -q add '" + dir + "' " + name + gittest.Commit
	}
	deep := gittest.Folder(t, t.TempDir(), "echo old > a.txt"+gittest.Commit)
	lib := gittest.Folder(t, t.TempDir(), "echo old > a.txt; "+add(deep, "deep")+"git commit -q --allow-empty -m second")
	gittest.Sh(t, w.dir, add(lib, "lib"))
	return w
}

func TestWorkInASubmoduleKeepsItsWorktree(t *testing.T) {
	const commit = "git add -A; git commit -qm work"
	for name, c := range map[string]struct{ script, folder, show string }{
		"empty folder": {"echo work > lib/a.txt", "lib", "cat a.txt"},
		"edit":         {initSubmodule + "; echo work > lib/a.txt", "lib", "cat a.txt"},
		"deep edit":    {initSubmodule + "; echo work > lib/deep/a.txt", "lib", "cat deep/a.txt"},
		"commit":       {initSubmodule + "; cd lib; echo work > a.txt; " + commit + "; cd ..; " + commit, "lib", "git show HEAD:a.txt"},
		"deep commit":  {initSubmodule + "; cd lib/deep; echo work > a.txt; " + commit + "; git tag mine; cd ..; git add deep", "lib", "git -C deep show HEAD:a.txt"},
		"stash":        {initSubmodule + "; cd lib; echo work > a.txt; git stash -q", "lib", "git show stash:a.txt"},
		"other commit": {initSubmodule + "; git -C lib checkout -q HEAD~", "lib", "git log -1 --format=%s | sed s/start/work/"},
		"added":        {"git init -q inner; cd inner; echo work > a.txt; " + commit + "; cd ..; " + commit, "inner", "cat a.txt"},
	} {
		for _, flags := range []string{"--worktree", "--best-of 1"} {
			t.Run(name+flags, func(t *testing.T) {
				w := withSubmodule(t, c.script)
				p := w.run(1, append([]string{"run", "--yes", "--verify", "true", "task"}, strings.Fields(flags)...)...)
				kept := w.inState("worktrees/*/*/" + c.folder)
				if len(kept) != 1 || gittest.Sh(t, kept[0], c.show) != "work" {
					t.Fatalf("kept %q\n%s", kept, &p.stderr)
				}
				w.contains(p.stderr.String(), filepath.Dir(kept[0]), "work in the submodule "+c.folder)
				w.contains(w.shell("git log -p --branches=tenon; cat ~/.local/state/tenon/patches/*/*.patch || true"), "+top")

				w.server.Add(say("later"), say("at last"))
				w.contains(w.run(0, "run", "another task").stderr.String(), filepath.Dir(kept[0]))
				w.must(os.RemoveAll(filepath.Dir(kept[0])))
				w.omits(w.run(0, "run", "another task").stderr.String(), "worktree")
			})
		}
	}
}

func TestASubmoduleAtATagOfNoBranchIsNoWork(t *testing.T) {
	w := withSubmodule(t, initSubmodule)
	gittest.Sh(t, w.dir, `(cd "$(git config submodule.lib.url)"; git checkout -q --detach; git commit -q --allow-empty -m release; git tag v1; git checkout -q main)
		git -C lib fetch -q --tags; git -C lib checkout -q v1; git commit -qam pin`)
	w.run(0, "run", "--yes", "--worktree", "--verify", "test -e top.txt", "task")
}

func TestASubmoduleWithNoWorkKeepsNoWorktree(t *testing.T) {
	for name, c := range map[string]struct{ setup, script string }{
		"empty":       {"true", "true"},
		"checked out": {"true", initSubmodule},
		"built":       {initSubmodule + "; touch lib/built", "test -e lib/built"},
		"moved on":    {initSubmodule, "git -C lib checkout -q HEAD~; git add lib"},
	} {
		t.Run(name, func(t *testing.T) {
			w := withSubmodule(t, c.script)
			w.writeHome(".config/tenon/config.yaml", fmt.Sprintf("worktree: {setup: %q}", c.setup))
			w.run(0, "run", "--yes", "--worktree", "--verify", "test -e top.txt", "task")
			if left := w.inState("worktrees/[^.]*"); len(left) > 0 {
				t.Errorf("left: %q", left)
			}
		})
	}
}
