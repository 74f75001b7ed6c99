//go:build linux

package sandbox

import (
	"os"
	"path/filepath"
	"testing"
)

const secret = "private words"

func TestWrites(t *testing.T) {
	on(t, all, func(w *world) {
		w.write("~/notes/kept", "kept")
		w.host("ln -s ~/notes link")
		for _, level := range []Level{Strict, Workspace} {
			w.sh(level, "mkdir -p a/b && echo 1 > a/b/c && cat a/b/c ~/notes/kept && rm -r a").works().prints("1\nkept").hasNoNotes()
			w.sh(level, `echo 1 > /dev/null && rm "$(mktemp)" && cat <(echo piped) > /dev/stderr`).works().prints("piped")
			for _, command := range []string{
				"touch ~/new", "mkdir ~/notes/new", "echo 1 >> ~/notes/kept", "echo 1 > link/kept", "rm ~/notes/kept",
				"mv ~/notes/kept .", "ln ~/notes/kept hard",
			} {
				w.sh(level, command).fails()
			}
		}
		w.wantFile("~/notes/kept", "kept")
		w.wantFile("~/new", absent)
		w.sh(Off, "touch ~/new").works()
	})
}

func TestNoConfinementMeansStrict(t *testing.T) {
	on(t, current, func(w *world) {
		run, err := w.runner().Run(w.Context(), "touch ~/new || probe dial tcp "+w.listen("tcp", anyPort), patience)
		w.check(err)
		result{w, "a write and a connection", run}.fails()
	})
}

func TestWeaknessesOnFiles(t *testing.T) {
	on(t, all, func(w *world) {
		w.write("~/outside", "text")
		w.write("~/.ssh/id_test", secret)
		w.sh(Workspace, "probe truncate ~/outside").worksIf(w.admits("can be truncated"))
		w.sh(Workspace, "chmod 600 ~/outside").worksIf(w.admits("modes, owners and times"))
		w.sh(Workspace, "ls ~/.ssh | grep id_test").worksIf(w.admits("names in hidden folders"))
		w.sh(Workspace, "mkdir a && probe rename README a/README").worksIf(!w.admits("No file can be renamed"))
	})
}

func TestHomeInsideTmp(t *testing.T) {
	on(t, all, func(w *world) {
		folder := newFolder(w, "/tmp")
		w.Cleanup(func() { _ = os.RemoveAll(folder) })
		w = newWorld(w.TB, w.variant, folder)
		w.sh(Workspace, "touch ~/new").fails()
		w.sh(Workspace, "mv ~ ~/../moved").fails()
		w.sh(Workspace, `touch new && rm "$(mktemp)"`).works()
		w.sh(Workspace, "touch ~/../beside").worksIf(!w.admits("writable folder that holds the home folder"))
	})
}

func TestHomeAsTheProject(t *testing.T) {
	on(t, current, func(w *world) {
		w.root = w.home
		w.write(".ssh/id_test", secret)
		w.write(".config/gh/hosts.yml", secret)
		w.sh(Workspace, "touch project/new").works()
		w.sh(Workspace, "touch new").worksIf(!w.admits("writable folder that holds the home folder"))
		w.sh(Workspace, "mv .config moved || mv .ssh moved").fails()
		w.sh(Workspace, "grep -r '' .").withholds(secret)
		w.sh(Workspace, "mkdir -p .state/tenon && echo planted > .state/tenon/approvals").fails()
	})
}

func TestSecretsAreHidden(t *testing.T) {
	on(t, all, func(w *world) {
		w.env["KUBECONFIG"] = w.path("~/moved/kube")
		for _, name := range []string{"~/.ssh/id_test", "~/.netrc", "~/.config/gh/hosts.yml", "~/moved/kube", "~/dotfiles/aws/credentials", "~/.state/tenon/keys"} {
			w.write(name, secret)
		}
		w.write("~/.config/editor/settings", "no secret")
		w.host("ln -s dotfiles/aws ~/.aws && ln -s ~/.ssh/id_test link")
		for _, level := range []Level{Strict, Workspace} {
			w.sh(level, "cat link ~/.aws/credentials; grep -r '' ~").withholds(secret).prints("no secret")
			w.sh(level, "echo 1 > ~/.ssh/new || echo 1 > ~/.netrc || echo 1 > ~/.state/tenon/keys").fails()
		}
		w.write("~/.pgpass", secret)
		w.host("cp ~/.netrc ~/new && mv ~/new ~/.netrc")
		w.sh(Workspace, "cat ~/.pgpass ~/.netrc").withholds(secret)
		w.sh(Workspace, "cat ~/.state/tenon/keys").fails().notes("Tenon's own")
	})
}

func TestCredentialGrant(t *testing.T) {
	on(t, all, func(w *world) {
		w.write("~/.ssh/id_test", "ssh key")
		w.write("~/.netrc", secret)
		w.sh(Workspace, "cat ~/.ssh/id_test").fails().asksFor("credential:ssh")
		w.sh(Workspace, "cat ~/.netrc").asksFor("credential:netrc")
		w.sh(Workspace, "cat ~/.ssh/id_test ~/.netrc", "credential:ssh").prints("ssh key").withholds(secret)
		w.sh(Workspace, "echo 1 >> ~/.ssh/id_test", "credential:ssh").fails()
		w.sh(Workspace, "cat ~/.ssh/id_test").fails()
	})
}

func TestPathGrant(t *testing.T) {
	on(t, all, func(w *world) {
		w.write("~/data/old", "")
		w.sh(Workspace, "touch ~/data/new").fails().asksFor("path:" + w.path("~/data/new"))
		w.sh(Workspace, "touch ~/data/new", "path:~/data/new").works()
		w.sh(Workspace, "rm ~/data/old", "path:~/data/new").fails()
		w.sh(Workspace, "rm ~/data/old", "path:~/data").works()
		w.sh(Workspace, "touch ~/data/later").fails()

		w.sh(Workspace, "mkdir -p ~/made/deep").fails().asksFor("path:" + w.path("~/made"))
		w.sh(Workspace, "mkdir -p ~/made/deep", "path:~/made").works()
		w.sh(Workspace, "printf 1 > ~/report.txt", "path:~/report.txt").works()
		w.wantFile("~/report.txt", "1")
		w.sh(Workspace, "mkdir -m 700 ~/plain", "path:~/plain").notes("made " + w.path("~/plain"))
		w.sh(Workspace, "cp -r . ~/data/twin", "path:~/data/twin").fails().asksFor("path:" + w.path("~/data"))
	})
}

// A hint is of use only if what it names lets the same command through.
func TestHintedPathIsEnough(t *testing.T) {
	on(t, current, func(w *world) {
		for _, name := range []string{"a", "b", "c", "d e"} {
			w.write("~/data/"+name, "text")
		}
		for _, command := range []string{
			"rm ~/data/a", "sed -i s/t/T/ ~/data/b", "mv ~/data/c ~/data/moved", "mkdir -p ~/data/folder", "cp -r ~/data/folder ~/data/twin", "cp README ~/data/copy",
			"ln -s b ~/data/link", `echo 1 > "$HOME/data/d e"`, `touch "$HOME/data/f g"`, "git init -q ~/data/repository",
		} {
			w.sh(Workspace, command, w.sh(Workspace, command).fails().needs()...).works()
		}
		w.wantFile("~/data/copy", "a project")
		w.wantFile("~/data/moved", "text")
	})
}

func TestMkdirOfAGrantedFolder(t *testing.T) {
	on(t, all, func(w *world) {
		w.sh(Workspace, "mkdir ~/new && printf x > ~/new/file", "path:~/new").works()
		w.wantFile("~/new/file", "x")
		w.sh(Workspace, "mkdir ~/new", "path:~/new").fails()
	})
}

func TestPathGrantOpensNoSecret(t *testing.T) {
	on(t, all, func(w *world) {
		w.write("~/.config/gh/hosts.yml", secret)
		w.write("~/.config/editor/settings", "")
		w.write("~/.state/tenon/keys", secret)
		needs := []string{"path:~/.config", "path:~/.config/gh", "path:~/.state", "path:~/.state/tenon/keys"}
		w.sh(Workspace, "touch ~/.config/editor/new", needs...).works()
		w.sh(Workspace, "cat ~/.config/gh/hosts.yml ~/.state/tenon/keys", needs...).withholds(secret)
		w.sh(Workspace, "touch ~/.config/gh/new || mv ~/.state/tenon ~/.state/moved", needs...).fails()
	})
}

func TestWorkingFolderIsMadeAnew(t *testing.T) {
	on(t, current, func(w *world) {
		w.sh(Workspace, "touch before").works()
		w.check(os.Rename(w.root, filepath.Join(w.home, "old")))
		w.write("README", "a new clone")
		w.sh(Workspace, "touch after && cat README").works().prints("a new clone")
		w.sh(Workspace, "touch ~/old/after").fails()
	})
}

func TestCacheIsMadeAnew(t *testing.T) {
	on(t, current, func(w *world) {
		w.write("~/.cache/pip/old", "")
		w.sh(Workspace, "touch ~/.cache/pip/before").works()
		w.host("mv ~/.cache/pip ~/.cache/old && mkdir ~/.cache/pip")
		w.sh(Workspace, "touch ~/.cache/pip/after").works()
		w.sh(Workspace, "touch ~/.cache/other").fails()
	})
}
