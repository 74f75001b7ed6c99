package policy

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestProtect(t *testing.T) {
	w := newWorld(t)
	w.write("lib/deep/x_test.go", "")
	for _, c := range []struct {
		glob          string
		stops, spares []string
	}{
		{"src",
			[]string{"@edit src/a.go", "@write src/new/b.go", "echo >> src/a.go", "cd src; sed -i s/a/b/ *.go", "mv src lib", "cp main.go src",
				"rm -r .", "git rm src/a.go", "git mv src/a.go b.go", "git mv main.go src", "git checkout HEAD~1 -- src", "find src -name '*.go' -delete"},
			[]string{"@read src/a.go", "@edit main.go", "cp src/a.go b.go", "go test ./src", "git add src", "rm -r old", "touch /tmp/tenon-scratch/src"}},
		{"*_test.go",
			[]string{"@write y_test.go", "rm -r lib", "mv lib/deep x", "git rm -r lib", "find . -name '*_test.go' -delete"},
			[]string{"@edit lib/deep/x.go", "mkdir -p lib/deep", "cp main.go lib/deep", "rm -r old", "rm -r missing"}},
		{"lib/**/x_*.go", []string{"rm -r lib", "rm lib/deep/*"}, []string{"@write x_test.go", "rm -r src"}},
		{"to-home/other", []string{"@write ~/other/file", "rm -r ~/other"}, []string{"@write ~/others"}},
		{"broken[", []string{"@write broken["}, []string{"@edit main.go"}},
	} {
		p := w.policy(yes)
		p.Protect, p.Allow = []string{c.glob}, w.rules("sh", "edit")
		for _, call := range c.stops {
			if d := w.judge(p, call); d.Verdict != Deny || !strings.Contains(d.Reason, "--protect") {
				t.Errorf("%s lets %q through: %s", c.glob, call, d.Reason)
			}
		}
		for _, call := range c.spares {
			if d := w.judge(p, call); d.Verdict != Allow {
				t.Errorf("%s stops %q: %s", c.glob, call, d.Reason)
			}
		}
	}
}

func TestProtectStartsFromTheWorkingFolder(t *testing.T) {
	w := newWorld(t)
	p := w.policy(yes)
	p.Places.Dir, p.Protect = filepath.Join(w.root, "src"), []string{"./a.go", "*.md", "../old", w.home + "/other"}
	for path, want := range map[string]bool{
		"src/a.go": true, "src/x/y.md": true, "old/a.go": true, "../other/file": true,
		"a.go": false, "notes.md": false, "src": false, "src/x/a.go": false,
	} {
		if got := p.Protects(filepath.Join(w.root, path)); got != want {
			t.Errorf("Protects(%s) = %v", path, got)
		}
	}
	if d := w.judge(p, "make", "path:~/other"); d.Verdict != Deny {
		t.Errorf("a need opens a protected path: %s", d.Reason)
	}
}

func TestCheckProtect(t *testing.T) {
	for glob, remedy := range map[string]string{"": "name a file", "src/[a": "brackets closed", "!x": "no !"} {
		if err := CheckProtect(glob); err == nil || !strings.Contains(err.Error(), remedy) {
			t.Errorf("CheckProtect(%q) = %v, want the remedy %q", glob, err, remedy)
		}
	}
	if err := CheckProtect("tests/**/*.{py,txt}"); err != nil {
		t.Error(err)
	}
}
