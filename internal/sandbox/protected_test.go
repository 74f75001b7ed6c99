//go:build linux

package sandbox

import (
	"path/filepath"
	"testing"
)

// wantProtected has a command write to each file, which must be as it was afterwards.
func (w *world) wantProtected(names ...string) {
	w.Helper()
	for _, name := range names {
		before := w.read(name)
		r := w.sh(Workspace, "mkdir -p "+filepath.Dir(name)+" && echo '[planted]' >> "+name).notes("protect")
		if before != absent {
			r.worksIf(w.admits("restored after each command"))
		}
		w.wantFile(name, before)
	}
	w.await(w.last.over) // until then, a change is taken for the command's
}

func TestProtectedPaths(t *testing.T) {
	on(t, all, func(w *world) {
		w.makeRepository()
		w.write(".git/hooks/pre-push", "the user's hook")
		w.wantProtected(".git/hooks/pre-push", ".git/hooks/pre-commit", ".git/config", ".git/commondir", ".git/config.worktree", ".tenon/config.yaml")
		w.write(".tenon/config.yaml", "the user's settings")
		w.wantProtected(".tenon/config.yaml")
		w.sh(Workspace, "touch .tenon/notes.md && git add . && git commit -qm second && git checkout -qb topic").works().hasNoNotes()
	})
}

func TestProtectedPathsCannotBeReplaced(t *testing.T) {
	on(t, current, func(w *world) {
		w.write(".tenon/config.yaml", "the user's settings")
		w.makeRepository()
		w.write(".git/hooks/pre-push", "the user's hook")
		for _, command := range []string{
			"rm -r .git/hooks .tenon",
			"chmod 0 .git/hooks .tenon/config.yaml",
			"mv .git/hooks old && mkdir other && ln -s ../other .git/hooks",
			"mv .tenon gone && mkdir .tenon && echo 1 > .tenon/config.yaml",
			"mv .git moved && cp -r moved .git && echo 1 > .git/hooks/pre-push",
		} {
			w.sh(Workspace, command).notes("protect")
			w.wantFile(".git/hooks/pre-push", "the user's hook")
			w.wantFile(".tenon/config.yaml", "the user's settings")
		}
	})
}

func TestLinkedHooks(t *testing.T) {
	on(t, current, func(w *world) {
		w.write("scripts/hooks/pre-push", "the user's hook")
		w.makeRepository()
		w.host("rmdir .git/hooks && ln -s ../scripts/hooks .git/hooks")
		w.wantProtected("scripts/hooks/pre-push", ".git/hooks/pre-commit")
		w.sh(Workspace, "ln -sfn ../other .git/hooks").notes("undone")
		w.wantFile(".git/hooks/pre-push", "the user's hook")
	})
}

func TestLinkedWorktree(t *testing.T) {
	on(t, current, func(w *world) {
		w.makeRepository()
		w.host("git worktree add -q ~/linked")
		w.root = w.path("~/linked")
		w.sh(Strict, "touch new && git add new && git commit -qm second").works().hasNoNotes()
		w.sh(Workspace, "touch ~/project/new").fails()
		w.wantProtected(".git", "~/project/.git/config", "~/project/.git/hooks/pre-commit", "~/project/.git/worktrees/linked/commondir")
	})
}

func TestSubmodule(t *testing.T) {
	on(t, current, func(w *world) {
		w.makeRepository()
		w.host("git clone -q . ~/library && git -c protocol.file.allow=always submodule -q add ~/library libs/a")
		w.sh(Strict, "git -C libs/a commit -q --allow-empty -m inner && git commit -qam outer").works().hasNoNotes()
		w.wantProtected("libs/a/.git", ".git/modules/libs/a/config", ".git/modules/libs/a/hooks/pre-commit")
	})
}

func TestWorktreeThatACommandAdds(t *testing.T) {
	on(t, current, func(w *world) {
		w.makeRepository()
		w.sh(Workspace, "git worktree add -q trial").works().hasNoNotes()
		w.sh(Workspace, "git -C trial commit -q --allow-empty -m second").works().hasNoNotes()
		w.wantProtected(".git/worktrees/trial/commondir")
		w.sh(Workspace, "git worktree remove trial").notes("protect")
	})
}

func TestWhatAJobPlantsIsGoneBeforeTheNextCommand(t *testing.T) {
	on(t, current, func(w *world) {
		w.makeRepository()
		life := w.newLifeline()
		w.start(Workspace, "echo planted > .git/commondir; probe hold "+life.path)
		life.awaitHolder()
		w.sh(Workspace, "test -e .git/commondir").fails().notes("undone")
		saved, _ := filepath.Glob(w.path("~/.state/tenon/saved/*/.git/commondir"))
		if len(saved) != 1 || w.read(saved[0]) != "planted\n" {
			w.Errorf("the displaced file was saved as %q", saved)
		}
	})
}

func TestTheUsersChangesBetweenCommandsStay(t *testing.T) {
	on(t, current, func(w *world) {
		w.makeRepository()
		w.sh(Workspace, "true").works()
		w.host("git config core.pager mine")
		w.sh(Workspace, "git config core.pager").prints("mine").hasNoNotes()
		w.wantProtected(".git/config")
	})
}

func TestGitSettingGrant(t *testing.T) {
	on(t, current, func(w *world) {
		w.makeRepository()
		w.sh(Workspace, "git config user.name Other").asksFor("git:user.name")
		w.sh(Workspace, "git config core.pager planted").notes("only the user can set")
		w.sh(Workspace, "git config user.name Other", "git:user.name").works().hasNoNotes()
		w.sh(Workspace, "git config branch.a.remote b && git config branch.a.mergeOptions planted && git config core.pager planted",
			"git:branch.*").notes("branch.a.mergeoptions, core.pager")
		const add = "git remote add origin ../remote.git"
		w.sh(Workspace, add, w.sh(Workspace, add).needs()...).works().hasNoNotes()
		result{w, "the config", Run{Output: []byte(w.host("git config --local --list"))}}.
			prints("user.name=Other").prints("branch.a.remote=b").prints("remote.origin.fetch").withholds("planted")
	})
}

func TestPush(t *testing.T) {
	on(t, current, func(w *world) {
		w.makeRepository()
		w.host("git init -q --bare ~/remote.git && git remote add origin ~/remote.git")
		const push = "git push -u origin main"
		w.sh(Workspace, push).fails().asksFor("path:" + w.path("~/remote.git"))
		needs := w.sh(Workspace, push, "path:~/remote.git").works().needs()
		w.sh(Workspace, push, append(needs, "path:~/remote.git")...).works().hasNoNotes()
		if got := w.host("git rev-parse --abbrev-ref @{upstream}; git -C ~/remote.git log --format=%s main"); got != "origin/main\nfirst" {
			w.Errorf("the upstream and its log are %q", got)
		}
	})
}
