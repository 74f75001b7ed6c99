package places

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// scratch returns a map of a new home folder. In env and files, ~ is that folder.
func scratch(t *testing.T, env, files map[string]string) Map {
	t.Helper()
	home := resolve(t.TempDir())
	for name, text := range files {
		path := strings.Replace(name, "~", home, 1)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	root := filepath.Join(home, "p")
	return Map{
		Root: root, Dir: root, Home: home, GitDirs: []string{filepath.Join(root, ".git")},
		Getenv: func(name string) string { return strings.ReplaceAll(env[name], "~", home) },
	}
}

func expect(t *testing.T, m Map, got []string, with, without string) {
	t.Helper()
	for want, paths := range map[bool]string{true: with, false: without} {
		for path := range strings.FieldsSeq(paths) {
			if slices.Contains(got, strings.Replace(path, "~", m.Home, 1)) != want {
				t.Errorf("%s listed: %v, want %v, in %q", path, !want, want, got)
			}
		}
	}
}

func TestVariablesMovePlaces(t *testing.T) {
	m := scratch(t, map[string]string{
		"XDG_CONFIG_HOME": "~/cfg", "KUBECONFIG": "~/a:~/b:relative", "GNUPGHOME": "~", "HISTFILE": "/dev/null",
		"SSH_AUTH_SOCK": "~/ssh.sock", "DOCKER_HOST": "unix://~/d.sock", "CONTAINER_HOST": "ssh://host/run/x.sock",
		"DBUS_SESSION_BUS_ADDRESS": "unix:path=~/bus,guid=1",
		"GOCACHE":                  "~/gc", "CARGO_TARGET_DIR": "~/tools", "PATH": "~/tools/bin", "UV_CACHE_DIR": "~/cfg", "TMPDIR": "~",
	}, nil)
	expect(t, m, flatten(m.Credentials()), "~/.ssh ~/cfg/gh ~/.config/gh ~/a ~/b ~/.cargo/credentials.toml",
		"~ ~/.gitconfig ~/.cargo relative /dev/null")
	expect(t, m, m.AgentSockets(), "~/ssh.sock ~/d.sock ~/bus", "//host/run/x.sock /host/run/x.sock")
	expect(t, m, m.Caches(), "~/gc ~/go/pkg/mod ~/.npm ~/.m2/repository", "~/tools ~/cfg ~/.cargo ~/go ~/.cache")
	expect(t, m, m.Temp(), resolve("/tmp"), "~")
}

func TestNoHome(t *testing.T) {
	if got := flatten(Map{}.Credentials()); len(got) > 0 {
		t.Errorf("credentials without a home: %q", got)
	}
}

func TestProtected(t *testing.T) {
	m := scratch(t, nil, map[string]string{
		"~/p/.git/modules/libs/a/HEAD":   "",
		"~/p/.git/modules/libs/a/config": "[core]\n\tworktree = ../../../../libs/a\n",
		"~/p/libs/a/.git":                "gitdir: elsewhere",
		"~/p/.git/worktrees/w/HEAD":      "",
	})
	expect(t, m, m.Protected(), `~/p/.tenon/config.yaml ~/p/.git/hooks ~/p/.git/config ~/p/.git/commondir
		~/p/.git/modules/libs/a/hooks ~/p/libs/a/.git ~/p/.git/worktrees/w/config.worktree`, "~/p/.git ~/p/.git/index")

	worktree := scratch(t, nil, map[string]string{"~/p/.git": "gitdir: elsewhere"})
	expect(t, worktree, worktree.Protected(), "~/p/.git", "")
}

func TestParseGrant(t *testing.T) {
	m := scratch(t, nil, nil)
	for text, want := range map[string]string{
		"path:~/out": "path:~/out", "path:../x": "path:~/x", "socket:s": "socket:~/p/s", "port:05432": "port:5432",
		"credential:ssh": "credential:ssh", "git:branch.*": "git:branch.*",
	} {
		if g, err := m.ParseGrant(text); err != nil || g.String() != strings.Replace(want, "~", m.Home, 1) {
			t.Errorf("ParseGrant(%q) = %v, %v; want %s", text, g, err, want)
		}
	}
	for _, text := range []string{"", "network:all", "path:", "port:0", "port:70000", "credential:all", "git:user"} {
		if _, err := m.ParseGrant(text); err == nil || !strings.Contains(err.Error(), "credential:NAME") {
			t.Errorf("ParseGrant(%q): error %v does not give the forms", text, err)
		}
	}
}

func TestHarmlessGitKey(t *testing.T) {
	for want, keys := range map[bool]string{
		true:  "user.name User.Email branch.fix/a.b.remote branch.main.merge branch.* remote.origin.url remote.*.fetch color.diff.meta",
		false: "core.hooksPath core.pager core.* *.* remote.* remote.o.uploadpack alias.x url.a.insteadOf include.path branch.a.mergeOptions submodule.a.update",
	} {
		for key := range strings.FieldsSeq(keys) {
			if HarmlessGitKey(key) != want {
				t.Errorf("HarmlessGitKey(%q) = %v", key, !want)
			}
		}
	}
}
