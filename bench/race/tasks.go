//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	smallRepoFiles = 50
	bigRepoFiles   = 50_000
	floodBytes     = 200_000_000
	floodEnd       = "flood-end"
	finalText      = "All finished."
	taskPrompt     = "Do the task."
)

// A task is a scenario and the file contents it must leave behind.
type task struct {
	steps []Step
	want  map[string]string
}

func newTask() *task { return &task{want: map[string]string{}} }

func (t *task) add(s Step) *task {
	t.steps = append(t.steps, s)
	return t
}

func (t *task) finish() *task { return t.add(Step{Do: "text", Text: finalText}) }

func (t *task) read(file int) {
	t.add(Step{Do: "read", Path: sourcePath(file), Expect: marker(file)})
}

func (t *task) search(file int) {
	t.add(Step{Do: "search", Pattern: fmt.Sprintf("needle-%05d", file), Expect: marker(file)})
}

// echo quotes part of its argument, so that only a shell can produce the expected text.
func (t *task) echo(n int) {
	t.add(Step{Do: "shell", Command: fmt.Sprintf("echo ran-'%d'-ok", n), Expect: fmt.Sprintf("ran-%d-ok", n)})
}

func (t *task) edit(file, n int) {
	s := Step{Do: "edit", Path: sourcePath(file), Old: setting(n, "off"), New: setting(n, "on")}
	if _, ok := t.want[s.Path]; !ok {
		t.want[s.Path] = sourceText(file)
	}
	t.want[s.Path] = strings.Replace(t.want[s.Path], s.Old, s.New, 1)
	t.add(s)
}

func (t *task) checkFiles(repo string) error {
	for path, want := range t.want {
		got, err := os.ReadFile(filepath.Join(repo, path))
		if err != nil {
			return err
		}
		if string(got) != want {
			return fmt.Errorf("%s was not edited as scripted", path)
		}
	}
	return nil
}

func oneReplyTask() *task { return newTask().finish() }

// longTask has 200 steps: read, edit, echo and search, once for each file.
func longTask() *task {
	t := newTask()
	for file := range smallRepoFiles {
		t.read(file)
		t.edit(file, 0)
		t.echo(file)
		t.search(file)
	}
	return t.finish()
}

// editTask has 20 steps, edits and echoes in turn. A read takes the place of
// the first echo, because some agents will not edit a file they have not read.
func editTask() *task {
	t := newTask()
	t.read(0)
	t.edit(0, 0)
	for n := 1; n < 10; n++ {
		t.echo(n)
		t.edit(0, n)
	}
	return t.finish()
}

func floodTask() *task {
	command := fmt.Sprintf("yes flood-'line'-%s | head -c %d; echo flood-'end'", strings.Repeat("x", 68), floodBytes)
	return newTask().add(Step{Do: "shell", Command: command, Expect: "flood-line"}).finish()
}

func sourcePath(file int) string { return fmt.Sprintf("src/d%03d/f%05d.txt", file/100, file) }
func marker(file int) string     { return fmt.Sprintf("needle-%05d-found", file) }

func setting(n int, value string) string { return fmt.Sprintf("setting_%02d = %s", n, value) }

func sourceText(file int) string {
	lines := []string{marker(file)}
	for n := range 20 {
		lines = append(lines, setting(n, "off"))
	}
	return strings.Join(lines, "\n") + "\n"
}

// makeRepo generates a git repository with one commit.
func makeRepo(dir string, files int) error {
	for file := range files {
		if err := writeFile(filepath.Join(dir, sourcePath(file)), sourceText(file)); err != nil {
			return err
		}
	}
	return git(dir, "init -q -b main", "config gc.auto 0", "add .", "commit -q -m start", "repack -adq")
}

func resetRepo(dir string) error { return git(dir, "reset -q --hard", "clean -qfdx") }

func git(dir string, commands ...string) error {
	for _, c := range commands {
		cmd := exec.Command("git", strings.Fields("-c user.name=race -c user.email=race@example.invalid "+c)...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", c, err, out)
		}
	}
	return nil
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}
