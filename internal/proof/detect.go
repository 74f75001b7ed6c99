package proof

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

// A folder is a place that may be the top of a project.
type folder string

// suites lists the test commands, each with the sign that a folder is set up for it.
var suites = []struct {
	command string
	fits    func(folder) bool
}{
	{"go test ./...", func(f folder) bool { return f.has("go.mod") }},
	{"cargo test", func(f folder) bool { return f.has("Cargo.toml") }},
	{"npm test", folder.hasTestScript},
	{"pytest -q", folder.hasPythonTests},
	{"./mvnw -B -q test", func(f folder) bool { return f.has("pom.xml") && f.has("mvnw") }},
	{"mvn -B -q test", func(f folder) bool { return f.has("pom.xml") }},
	{"make test", folder.hasTestTarget},
}

// Detect returns the test command of the nearest project at or above the working
// folder whose test runner is installed, or "".
func Detect(w *workspace.Workspace) string {
	for dir, up := w.Dir, ""; ; dir, up = filepath.Dir(dir), up+"../" {
		for _, suite := range suites {
			if !suite.fits(folder(dir)) || !folder(dir).canRun(suite.command) {
				continue
			}
			if up == "" {
				return suite.command
			}
			return "cd " + strings.TrimSuffix(up, "/") + " && " + suite.command
		}
		if dir == w.Root {
			return ""
		}
	}
}

func (f folder) canRun(command string) bool {
	program, _, _ := strings.Cut(command, " ")
	if strings.HasPrefix(program, "./") {
		program = filepath.Join(string(f), program)
	}
	_, err := exec.LookPath(program)
	return err == nil
}

func (f folder) has(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := fs.Glob(os.DirFS(string(f)), pattern)
		return len(matches) > 0
	})
}

// text returns "" for a file that is missing or cannot be read.
func (f folder) text(name string) string {
	state, _ := textfile.Load(filepath.Join(string(f), name))
	text, _ := textfile.Decode(state.Data)
	return text
}

func (f folder) hasTestScript() bool {
	script := gjson.Get(f.text("package.json"), "scripts.test").Str
	return script != "" && !strings.Contains(script, "no test specified") // as npm init writes it
}

func (f folder) hasPythonTests() bool {
	names, _ := fs.Glob(os.DirFS(string(f)), "*test*") // once, as the folder may be large
	isTests := func(name string) bool {
		return strings.HasSuffix(name, "_test.py") || strings.HasPrefix(name, "test_") && strings.HasSuffix(name, ".py") ||
			strings.HasPrefix(name, "test") && folder(filepath.Join(string(f), name)).has("test_*.py", "*_test.py", "*/test_*.py")
	}
	return f.has("pytest.ini", "conftest.py") || slices.ContainsFunc(names, isTests) || strings.Contains(f.text("pyproject.toml"), "[tool.pytest")
}

func (f folder) hasTestTarget() bool {
	for line := range strings.Lines(f.text("GNUmakefile") + "\n" + f.text("makefile") + "\n" + f.text("Makefile")) {
		targets, rest, ok := strings.Cut(line, ":")
		if ok && !strings.ContainsAny(line[:1], "\t#") && !strings.HasPrefix(rest, "=") && slices.Contains(strings.Fields(targets), "test") {
			return true
		}
	}
	return false
}
