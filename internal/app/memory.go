package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"tenon/event"
	"tenon/internal/journal"
	"tenon/internal/memory"
	"tenon/internal/proof"
	"tenon/internal/sandbox"
	"tenon/internal/secret"
	"tenon/internal/session"
	"tenon/internal/tools/search"
	"tenon/internal/workspace"
)

// Memory returns the memory of a site that is configured. It reads no file that the
// policy keeps from a search.
func (s *Site) Memory() (*memory.Memory, error) {
	p, err := s.Policy()
	if err != nil {
		return nil, err
	}
	redactor := sync.OnceValue(s.Redactor)
	return s.memory(s.Settings.Model, p.Hides, func(text string) string { return redactor().Redact(text) }), nil
}

func (s *Site) memory(model string, hides func(string) bool, redact func(string) string) *memory.Memory {
	// Evidence is kept in files that others read, and what has changed is shown to the model.
	closed := func(path string) bool { return hides(path) || secret.IsEnvFile(filepath.Base(path)) }
	tree, id := search.Options{Workspace: s.Workspace, Hides: closed}, sync.OnceValue(s.projectID)
	return &memory.Memory{
		Workspace: s.Workspace, Cache: s.Folders.Indexes(), Model: model, Hides: closed, Redact: redact, Grep: tree.Lines,
		Folder: func(scope memory.Scope, create bool) (string, error) { return s.memoryFolder(scope, create, id) },
	}
}

func (s *Site) memoryFolder(scope memory.Scope, create bool, id func() string) (string, error) {
	shared := s.Getenv("TENON_STORAGE_ROOT")
	switch {
	case scope == memory.User:
		return s.Resolve(s.Folders.Memory()), nil
	case scope == memory.Private:
		if _, err := os.Stat(s.Folders.PrivateMemory()); err != nil && !create {
			return "", nil // then there is no need to ask git who the project is
		}
		return filepath.Join(s.Resolve(s.Folders.PrivateMemory()), id()), nil
	case shared != "" && !filepath.IsAbs(shared):
		return "", errors.New("TENON_STORAGE_ROOT must be an absolute path")
	case shared != "":
		return filepath.Join(s.Resolve(shared), id()), nil
	}
	// A cloned repository must not lead reads or writes elsewhere.
	path := filepath.Join(s.Workspace.Root, filepath.FromSlash(memory.ProjectFolder))
	if resolved, err := workspace.Resolve(path, path); err != nil || resolved != path {
		return "", fmt.Errorf("%s is not used, as a link or a file is on the way to it", path)
	}
	return path, nil
}

// projectRecords returns the folder of the project's records, or "" if none is in use.
func (s *Site) projectRecords() string {
	if path, err := s.memoryFolder(memory.Project, false, s.projectID); err == nil && !s.Settings.NoMemory {
		return path
	}
	return ""
}

// SiteFolder returns a place for the project's memory site that is outside the project.
func (s *Site) SiteFolder() string { return filepath.Join(s.Folders.Indexes(), "site-"+s.projectID()) }

// MemoryStore returns the folder that has the project's records, or that has those of all
// projects if the store is shared. It writes nothing, not even a cache.
func (s *Site) MemoryStore() (string, error) {
	return s.memoryFolder(memory.Project, false, func() string { return "" })
}

// projectID is the same for all worktrees of a repository, wherever it is moved.
func (s *Site) projectID() string {
	byPath := fmt.Sprintf("path-%.8x", sha256.Sum256([]byte(s.Workspace.Project())))
	noted := filepath.Join(s.Folders.Indexes(), byPath)
	guess, _ := os.ReadFile(noted)
	id := s.Workspace.FirstCommit(string(guess))
	if id != "" && id != string(guess) {
		// Records from before the first commit come along. Where this fails, they stay as they are.
		for _, parent := range []string{s.Folders.PrivateMemory(), s.Getenv("TENON_STORAGE_ROOT")} {
			if filepath.IsAbs(parent) {
				_ = os.Rename(filepath.Join(parent, byPath), filepath.Join(parent, id))
			}
		}
		_, _ = os.MkdirAll(filepath.Dir(noted), 0o700), os.WriteFile(noted, []byte(id), 0o600)
	}
	return cmp.Or(id, byPath)
}

// remembering returns the session's memory, or nil if that is switched off.
func (a *assembly) remembering() *memory.Tools {
	if a.Settings.NoMemory {
		return nil
	}
	tools := &memory.Tools{
		Memory: a.memory(a.Connection.ModelID, a.policy.Hides, a.secrets.Redact), Observe: a.prover().Observe,
		HasFetched: a.taint.Any, Keep: a.keep, PageBytes: a.pageBytes() / 2,
	}
	a.unfold = append(a.unfold, a.log.Fold(tools.Apply))
	return tools
}

// memoryIndex returns what the system prompt says of the memory.
func (a *assembly) memoryIndex() string {
	if a.notes == nil {
		return ""
	}
	records := a.notes.Read(context.Background())
	for _, fault := range records.Faults {
		a.warn("memory: " + fault)
	}
	return records.Prompt()
}

// Observe runs a command of the user's in the sandbox, for its receipt.
func (s *Site) Observe(ctx context.Context, command string) (event.Receipt, error) {
	limits, err := s.Policy()
	if err != nil {
		return event.Receipt{}, err
	}
	scratch, err := os.MkdirTemp("", "tenon-run-")
	if err != nil {
		return event.Receipt{}, err
	}
	defer os.RemoveAll(scratch)
	runner := sandbox.New(sandbox.Options{Places: limits.Places, Env: s.commandEnv(), Saved: s.Folders.Patches(), Redact: s.Redactor().Redact})
	defer runner.Close()
	guard := session.Guard{Policy: limits, Level: sandbox.Level(s.Settings.Sandbox)}
	prover := proof.Prover{
		Log: &journal.Log{Blobs: journal.Blobs(scratch)}, Workspace: s.Workspace, Runner: runner,
		Limit: cmp.Or(s.Settings.VerifyTimeout, proof.DefaultLimit), TailBytes: setupTailBytes,
	}
	return prover.Observe(guard.ForUser(ctx, command), command)
}
