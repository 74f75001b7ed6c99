package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tenon/internal/places"
	"tenon/internal/workspace"
	"tenon/tool"
)

// A world is a scratch home folder with a project in it. No test runs a command.
type world struct {
	testing.TB
	home, root string
	repo       *fakeRepo
}

type fakeRepo struct {
	root, branch string
	aliases      map[string]string
}

func (r *fakeRepo) Branches() (string, []string) { return r.branch, []string{"trunk"} }
func (r *fakeRepo) Alias(name string) string     { return r.aliases[name] }

func (r *fakeRepo) Ignored(path string) bool {
	return slices.ContainsFunc(parts(path), func(name string) bool {
		return slices.Contains([]string{".env", "local.db", "build", "app", "run.log", "data"}, name)
	})
}

func (r *fakeRepo) Uncommitted(paths ...string) []string {
	return slices.DeleteFunc([]string{"src/wip.go", "notes.md"}, func(name string) bool {
		return len(paths) > 0 && !withinAny(paths, filepath.Join(r.root, name))
	})
}

func newWorld(t testing.TB) *world {
	home, err := workspace.Resolve("", filepath.Join(t.TempDir(), "home"))
	if err != nil {
		t.Fatal(err)
	}
	w := &world{TB: t, home: home, root: filepath.Join(home, "project")}
	w.repo = &fakeRepo{root: w.root, branch: "feature", aliases: map[string]string{
		"st": "status -s", "pf": "push --force", "nuke": "!rm -rf ~", "loop": "loop",
	}}
	for name := range strings.FieldsSeq(`main.go notes.md .env .env.example local.db run.log src/a.go src/wip.go old/a.go
		conf/.env data/rows build/x.bin secrets/token .git/hooks/pre-push .tenon/config.yaml node_modules/.bin/tsc
		../.ssh/id_rsa ../.gitconfig ../.bashrc ../other/file ../.state/tenon/out/1 ../.state/tenon/key ../agent.sock
		../remote.git/HEAD ../remote.git/objects/x`) {
		w.write(name, "")
	}
	for i := range manyFiles + 1 {
		w.write(fmt.Sprintf("many/%d.txt", i), "")
	}
	w.write("app", "\x7fELF")
	w.write("tls.pem", "-----BEGIN EC PRIVATE KEY-----")
	w.write("ca.pem", "-----BEGIN CERTIFICATE-----")
	w.write(".git/config", "[remote \"near\"]\n\turl = ../remote.git\n")
	for link, target := range map[string]string{"to-home": home, "to-key": "../.ssh/id_rsa", "to-hooks": ".git/hooks"} {
		if err := os.Symlink(target, filepath.Join(w.root, link)); err != nil {
			t.Skip("no symbolic links:", err)
		}
	}
	return w
}

func (w *world) write(name, text string) {
	path := filepath.Join(w.root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		w.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		w.Fatal(err)
	}
}

// policy returns a policy in a mode, or with Yes for the mode "yes".
func (w *world) policy(mode Mode) *Policy {
	env := map[string]string{"PATH": "/usr/bin:/bin", "USER": "me", "TOKEN": "hunter2", "SSH_AUTH_SOCK": w.home + "/agent.sock"}
	p := &Policy{Mode: mode, Repo: w.repo, Readable: []string{w.home + "/.state/tenon/out"}, Places: places.Map{
		Root: w.root, Dir: w.root, Home: w.home, GitDirs: []string{w.root + "/.git"}, Own: []string{w.home + "/.state/tenon"},
		Getenv: func(name string) string { return env[name] },
	}}
	if mode == yes {
		p.Mode, p.Yes = AcceptEdits, true
	}
	return p
}

const yes Mode = "yes"

func (w *world) rules(texts ...string) []Rule {
	w.Helper()
	var rules []Rule
	for _, text := range texts {
		if text == "" {
			continue
		}
		r, err := ParseRule(text)
		if err != nil {
			w.Fatal(err)
		}
		rules = append(rules, r)
	}
	return rules
}

func (w *world) approve(p *Policy, texts ...string) {
	rules := w.rules(texts...)
	p.Approved = func() []Rule { return rules }
}

// judge decides on a command, or on a call of a tool such as "@read main.go" or "@fetch example.com".
func (w *world) judge(p *Policy, call string, needs ...string) Decision {
	spec, byTool := strings.CutPrefix(call, "@")
	if !byTool {
		return p.Judge("sh", tool.Access{Command: call, Needs: needs})
	}
	name, path, _ := strings.Cut(spec, " ")
	resolved, _ := workspace.Resolve(w.root, workspace.ExpandHome(w.home, path))
	switch _, family := lookUp(name); family {
	case familyRead:
		return p.Judge(name, tool.Access{Reads: []string{resolved}})
	case familyEdit:
		return p.Judge(name, tool.Access{Writes: []string{resolved}})
	}
	return p.Judge(name, tool.Access{Host: path})
}

// calls reads a file of testdata: one call a line, with ⏎ for a line break.
func calls(t testing.TB, name string) []string {
	data, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			all = append(all, strings.ReplaceAll(line, "⏎", "\n"))
		}
	}
	return all
}
