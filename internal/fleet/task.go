// Package fleet runs agents that nobody watches: one job, and the schedules that make jobs. It
// has no queue and no cluster of its own; package temporal runs the same job on many machines.
package fleet

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"tenon/internal/jsonfile"
	"tenon/internal/textfile"
)

const maxTaskBytes = 256 << 10

// A Task is one job to be done.
type Task struct {
	// ID is what makes a task the same as another. No two commits are ever made for one.
	ID          string `json:"id,omitempty"`
	Title       string `json:"title"`
	Description string `json:"description"`
	// Repo is a folder or, for a worker, a git URL.
	Repo   string `json:"target_repo"`
	Agent  string `json:"agent,omitempty"`
	Verify string `json:"verify,omitempty"`
	// Data is a stranger's text, such as a mail. The model is told to take no orders from it.
	Data string `json:"data,omitempty"`
}

// ReadTask reads a task file. Keys that it does not know are passed over, as other programs
// write these files. A relative folder starts from dir.
func ReadTask(path, dir string) (t Task, err error) {
	var text string
	if _, err = os.Stat(path); err == nil {
		text, err = textfile.Read(path)
	}
	if err == nil && len(text) > maxTaskBytes {
		err = fmt.Errorf("it is over %d KiB; put the details in the repository", maxTaskBytes>>10)
	}
	if err == nil {
		err = t.parse(text)
	}
	if err != nil {
		return t, fmt.Errorf("%s: %w", path, err)
	}
	if !IsURL(t.Repo) && !filepath.IsAbs(t.Repo) {
		t.Repo = filepath.Join(dir, t.Repo)
	}
	return t, nil
}

func (t *Task) parse(text string) error {
	file := struct {
		*Task
		ID any `json:"id"` // which may be a number
	}{Task: t}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := cmp.Or(jsonfile.Check(text), decoder.Decode(&file)); err != nil {
		return fmt.Errorf("%w; a task file has one JSON object with title, description and target_repo", err)
	}
	t.ID = cmp.Or(strings.TrimSpace(fmt.Sprint(cmp.Or(file.ID, ""))), strings.ToLower(rand.Text()[:12]))
	for i, value := range []string{t.Title, t.Description, t.Repo} {
		if strings.TrimSpace(value) == "" {
			return fmt.Errorf("it needs a %s", []string{"title", "description", "target_repo"}[i])
		}
	}
	t.Agent = cmp.Or(t.Agent, "default")
	return checkName(t.Agent)
}

// IsURL tells a git URL from a folder.
func IsURL(repo string) bool {
	colon := strings.Index(repo, ":")
	return colon > 1 && !strings.Contains(repo[:colon], "/")
}

func plainName(name string) bool {
	return name != "" && len(name) <= 100 && name[0] != '-' && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_-") == ""
}

func checkName(agent string) error {
	if !plainName(agent) {
		return fmt.Errorf("%q cannot be an agent's name; use letters, digits, - and _", agent)
	}
	return nil
}

// Key is the id, spelled so that it can be a ref's or a file's name.
func (t Task) Key() string {
	if plainName(t.ID) {
		return t.ID
	}
	return "id+" + Digest(t.ID)
}

// Branch is where the task's commit goes.
func (t Task) Branch() string { return "tenon/job/" + t.Key() }

// Digest returns a short name for a text.
func Digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// RepoKey is the same for a URL with and without its .git.
func RepoKey(repo string) string {
	return Digest(strings.TrimSuffix(strings.TrimRight(repo, "/"), ".git"))
}
