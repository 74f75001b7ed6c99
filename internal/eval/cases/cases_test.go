package cases

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBuiltinCasesAreTheSameAsFolders(t *testing.T) {
	all, err := Builtin()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range all {
		dir := filepath.Join(t.TempDir(), c.Name)
		if err := c.Unpack(dir); err != nil {
			t.Fatal(err)
		} else if read, err := Load(dir); err != nil || Digest(read[0]) != Digest(c) {
			t.Errorf("%s became %+v, %v", c.Name, read, err)
		}
	}
	code, _, _ := Select([]string{"code"})
	held, _, _ := Select([]string{"code+holdout"})
	if len(code) < 40 || 3*len(held) != len(code) {
		t.Errorf("%d of %d are held out", len(held), len(code))
	}
}

func TestReadingACase(t *testing.T) {
	for text, want := range map[string]string{
		"\ufefftask: a\r\nverify: b\r\n-- files/a --\r\n": "",
		"task: a\nverify: b\nkeep: ['*_test.go']":         "no pattern",
		"task: a\nverify: b\nkeep: [/a]":                  "below files",
		"task: a\nverfy: b":                               "verfy",
		"task: a":                                         "no check",
		"verify: b":                                       "no task",
		"version: 2\ntask: a\nverify: b":                  "upgrade",
		"task: a\nverify: b\n-- files/../../a --\n":       "not below",
		"task: a\nverify: b\n-- hiden/a --\n":             "not below",
	} {
		c, err := parseArchive("c", []byte(text))
		if want == "" && (err != nil || len(c.Files) != 1) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestHiddenFilesReplaceWhatIsInTheirWay(t *testing.T) {
	outside, dir := t.TempDir(), t.TempDir()
	left := Files{"linked": {Data: []byte(outside), Link: true}, "plain": {}, "folder/a": {}}
	if err := left.With(Files{"linked/a": {}, "plain/a": {}, "folder": {}}).Write(dir); err != nil {
		t.Fatal(err)
	}
	got, _ := ReadFolder(dir)
	if leaked, _ := os.ReadDir(outside); len(leaked) > 0 || len(got) != 3 || len(got.Under("linked")) != 1 {
		t.Errorf("wrote %v, and %v outside", got, leaked)
	}
}

func TestKeptPathsMayBeSpelledAsInAShell(t *testing.T) {
	if c, err := parseArchive("c", []byte("task: a\nverify: b\nkeep: [./a, tests/]")); err != nil || strings.Join(c.Keep, " ") != "a tests" {
		t.Errorf("%q, %v", c.Keep, err)
	}
}

func TestFoldersSavedOnWindowsAreTheSameCases(t *testing.T) {
	for layout, c := range map[string]struct {
		read  func(string, Files) (Case, error)
		texts map[string]string
	}{
		"own": {parse, map[string]string{manifest: "task: a\ncheck: sh check.sh\n", "hidden/check.sh": "test -e a\n"}},
		"Harbor": {parseHarbor, map[string]string{"task.toml": "\n", "instruction.md": "Do.\n", "environment/Dockerfile": "FROM \\\n a\n",
			"tests/test.sh": "echo 1 > /logs/verifier/reward.txt\n", "solution/solve.sh": "touch a\n"}},
		"polyglot": {parseExercise, map[string]string{".meta/config.json": `{"files": {"solution": ["a.go"], "test": ["a_test.go"]}}`, ".docs/instructions.md": "Do.\nNow.\n"}},
	} {
		files := Files{}
		for name, text := range c.texts {
			files[name] = File{Data: []byte(text)}
		}
		want, _ := c.read("c", files)
		got, err := c.read("c", files.Map(func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }))
		if err != nil || got.Check == "" || Digest(got) != Digest(want) {
			t.Errorf("%s: %+v, %v", layout, got, err)
		}
	}
}
