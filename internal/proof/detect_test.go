package proof

import (
	"path/filepath"
	"testing"

	"tenon/internal/gittest"
	"tenon/internal/workspace"
)

func TestDetect(t *testing.T) {
	cases := map[string]string{
		"touch go.mod":     "go test ./...",
		"touch Cargo.toml": "",
		`printf '\357\273\277{"scripts":{"test":"jest"}}' > package.json`:                "npm test",
		`echo '{"scripts":{"test":"echo no test specified && exit 1"}}' > package.json`:  "",
		"mkdir tests; touch tests/test_a.py":                                             "pytest -q",
		"touch pyproject.toml":                                                           "",
		"touch pom.xml":                                                                  "mvn -B -q test",
		"touch pom.xml mvnw; chmod +x mvnw":                                              "./mvnw -B -q test",
		`printf 'all test: x\r\n' > Makefile`:                                            "make test",
		`printf '.PHONY: test\ntest := 1\n# test: no\nx:\n\techo test: no\n' > Makefile`: "",
		"touch ../go.mod":                                                                "cd .. && go test ./...",
		"touch ../go.mod conftest.py":                                                    "pytest -q",
	}
	dirs := map[string]string{}
	for script := range cases {
		dirs[script] = gittest.Folder(t, t.TempDir(), "mkdir work; cd work; "+script)
	}
	// Every runner but cargo is installed. None is run.
	t.Setenv("PATH", gittest.Folder(t, t.TempDir(), "touch go npm pytest mvn make; chmod +x *"))
	for script, want := range cases {
		if got := Detect(&workspace.Workspace{Root: dirs[script], Dir: filepath.Join(dirs[script], "work")}); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}
