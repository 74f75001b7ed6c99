// Package gittest makes real git repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// T is the part of a test, or of a property test's case, that the package uses.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Env returns an environment with none of the user's settings or keys.
func Env() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid",
	}
}

// Sh runs a script in dir, which must succeed, and returns its trimmed output.
func Sh(t T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, Env()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Folder makes a new folder in parent, runs a script in it, and returns its resolved path.
func Folder(t T, parent, script string) string {
	t.Helper()
	dir, err := os.MkdirTemp(parent, "a földer ")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	Sh(t, dir, script)
	return dir
}

// Commit is a script that makes the folder a repository and commits all in it.
const Commit = "\ngit init -q -b main; git add -A; git commit -q --allow-empty -m start\n"
