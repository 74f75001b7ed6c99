package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/gittest"
	"tenon/internal/seeded"
)

func open(t *testing.T, dir string) *Workspace {
	w := Open(t.Context(), dir, gittest.Env())
	t.Cleanup(func() { _ = w.Close() })
	return w
}

func treeID(t *testing.T, dir string) string {
	t.Helper()
	id, err := open(t, dir).TreeID(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if files, err := open(t, dir).Working(t.Context()); err != nil || files.Code().ID() != id {
		t.Fatalf("the listing has the id %s, want %s: %v", files.Code().ID(), id, err)
	}
	return id
}

const start = `printf '*.log\n' > .gitignore; mkdir d; echo a > a; echo b > d/b; printf 'c\r\n' > c` + gittest.Commit

// mutation draws a shell line that changes files or git's index, and never fails.
func mutation(t *rapid.T) string {
	name := rapid.SampledFrom([]string{"a", "c", "d", "d/b", "d/new", "x.log", "é f", "-n", "line\nbreak"})
	line := rapid.SampledFrom([]string{
		`echo one > "$1"`, `echo two > "$1"`, `printf 'one\r\n' > "$1"`, `rm -rf "$1"`, `chmod +x "$1"`, `touch "$1"`,
		`mv "$1" "$2"`, `rm -rf "$1"; ln -s nowhere.log "$1"`, `rm -rf "$1"; mkdir "$1"; echo in > "$1/b"`,
		`git add -A`, `git commit -qam more`, `git checkout -q .`,
	}).Draw(t, "line")
	return "set -- './" + name.Draw(t, "first") + "' './" + name.Draw(t, "second") + "'; (" + line + ") || true\n"
}

func TestTreeIDIsWhatGitWouldCommit(t *testing.T) {
	parent := t.TempDir()
	seeded.Check(t, 30, func(rt *rapid.T) {
		eol := rapid.SampledFrom([]string{"", "git config core.autocrlf true\n", "echo '* text=auto' > .gitattributes\n"}).Draw(rt, "eol")
		dir := gittest.Folder(rt, parent, start+eol+strings.Join(rapid.SliceOfN(rapid.Custom(mutation), 1, 8).Draw(rt, "script"), ""))
		const stateOfGit = "find .git -type f -exec cksum {} + | sort"
		before := gittest.Sh(rt, dir, stateOfGit)
		got := treeID(t, dir)
		if gittest.Sh(rt, dir, stateOfGit) != before {
			rt.Fatalf(".git was written to")
		}
		if want := gittest.Sh(rt, dir, "git add -A; git write-tree"); got != want {
			rt.Fatalf("tree id %s, want %s", got, want)
		}
	})
}

func TestTreeIDLeavesOutOnlyRecords(t *testing.T) {
	want := treeID(t, gittest.Folder(t, t.TempDir(), start))
	dir := gittest.Folder(t, t.TempDir(), "echo old > PROGRESS.md\n"+start+"mkdir -p .tenon/memory; echo x > .tenon/memory/x.md")
	if got := treeID(t, dir); got != want {
		t.Errorf("records changed the tree id")
	}
	if gittest.Sh(t, dir, "echo x > .tenon/memory.go"); treeID(t, dir) == want {
		t.Errorf("a file that is no record did not change the tree id")
	}
}

func TestTreeIDOfOtherLayouts(t *testing.T) {
	for name, layout := range map[string]string{
		"no commit":   "echo a > a; git init -q",
		"sha256":      "echo a > a; git init -q --object-format=sha256; git add a; echo b > b",
		"split index": start + "git update-index --split-index; echo new > a",
		"nested":      start + "mkdir sub; cd sub; echo s > s" + gittest.Commit,
		"worktree":    "mkdir .main; cd .main\n" + start + "git worktree add -q ../w; cd ..; mv w/* w/.git* .; echo .main >> .gitignore",
	} {
		dir := gittest.Folder(t, t.TempDir(), layout)
		if got, want := treeID(t, dir), gittest.Sh(t, dir, "git add -A; git write-tree"); got != want {
			t.Errorf("%s: tree id %s, want %s", name, got, want)
		}
	}
}

func TestTreeIDSeesIntoSubmodules(t *testing.T) {
	dir := gittest.Folder(t, t.TempDir(), "mkdir sub; cd sub; echo s > s"+gittest.Commit+"cd .."+gittest.Commit)
	seen := map[string]bool{}
	for _, script := range []string{"true", "echo 1 > sub/s", "echo 2 > sub/s"} {
		gittest.Sh(t, dir, script)
		seen[treeID(t, dir)] = true
	}
	if len(seen) != 3 {
		t.Errorf("three states have %d tree ids", len(seen))
	}
}

func TestGitRunsNothingThatTheRepositoryNames(t *testing.T) {
	dir := gittest.Folder(t, t.TempDir(), start+`
		printf '#!/bin/sh\ntouch ran.log; cat\n' > .git/hooks/post-index-change; chmod +x .git/hooks/post-index-change
		for key in core.fsmonitor filter.x=y.clean filter.z.process; do git config $key .git/hooks/post-index-change; done
		git config filter.z.required true
		printf 'a filter=x=y\nc filter=z\n' > .gitattributes; echo b > a; printf 'd\r\n' > c`)
	treeID(t, dir)
	watch(t, dir)
	open(t, dir).Uncommitted()
	if _, err := os.Stat(filepath.Join(dir, "ran.log")); err == nil {
		t.Error("the repository's program ran")
	}
}

func TestAnIgnoredFolderIsItsOwnWorkspace(t *testing.T) {
	dir := gittest.Folder(t, t.TempDir(), "mkdir ignored kept; echo ignored > .gitignore"+gittest.Commit)
	for name, root := range map[string]string{"ignored": filepath.Join(dir, "ignored"), "kept": dir} {
		if got := open(t, filepath.Join(dir, name)).Root; got != root {
			t.Errorf("the root of %s is %s, want %s", name, got, root)
		}
	}
}

// A worktree that is mounted into a container without its repository looks like this.
func TestAGitFileThatLeadsNowhereIsNoRepository(t *testing.T) {
	dir := gittest.Folder(t, t.TempDir(), "echo 'gitdir: /nowhere/.git/worktrees/w' > .git; echo a > a")
	if names, err := open(t, dir).Files(t.Context(), dir); err != nil || len(names) != 1 || treeID(t, dir) == "" {
		t.Errorf("got %q, %v", names, err)
	}
}

func TestOnlyARealWorktreeSharesItsProject(t *testing.T) {
	dir := gittest.Folder(t, t.TempDir(), "mkdir main fake; cd main"+gittest.Commit+"git worktree add -q ../real; cp ../real/.git ../fake")
	for name, want := range map[string]string{"main": "main", "real": "main", "fake": "fake"} {
		if got := Display(dir, open(t, filepath.Join(dir, name)).Project()); got != want {
			t.Errorf("the project of %s is %s", name, got)
		}
	}
}

func TestNoMarkHidesAnEdit(t *testing.T) {
	clean := treeID(t, gittest.Folder(t, t.TempDir(), start))
	edited := treeID(t, gittest.Folder(t, t.TempDir(), start+"echo other > a"))
	for _, mark := range []string{"git update-index --assume-unchanged a", "git update-index --skip-worktree a", "git config core.ignoreStat true; git update-index --really-refresh"} {
		dir := gittest.Folder(t, t.TempDir(), start+mark)
		if treeID(t, dir) != clean {
			t.Errorf("%s: the mark alone changed the tree id", mark)
		}
		if gittest.Sh(t, dir, "echo other > a"); treeID(t, dir) != edited {
			t.Errorf("%s: the tree id lacks the edit", mark)
		}
		w := open(t, dir)
		if commit, err := w.CommitAll(t.Context(), w.Head(), nil, "All"); err != nil || w.ask("rev-parse", commit+"^{tree}") != edited {
			t.Errorf("%s: the commit lacks the edit: %v", mark, err)
		}
	}
	if treeID(t, gittest.Folder(t, t.TempDir(), start+"git sparse-checkout set other; test ! -e d/b")) != clean {
		t.Error("a sparse checkout changed the tree id")
	}
}
