package wiring

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tenon/internal/atomicfile"
	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

// A Plan is changes to a client's files. Nothing is written until it is applied.
type Plan struct {
	Client  string    `json:"client"`
	Changes []*Change `json:"changes"`
	// Notes say what is left for the user to do.
	Notes []string `json:"notes,omitempty"`

	client *Client
	// inputs has every file that was read, by its resolved path; nil if it was not there.
	inputs map[string][]byte
}

// A Change is one to a file.
type Change struct {
	// Action is create, update or remove.
	Action string `json:"action"`
	Path   string `json:"path"`
	// Edits say what becomes of its settings. A diff could show other servers' keys.
	Edits []string `json:"edits,omitempty"`
	// Backup is where the earlier content is kept.
	Backup string `json:"backup,omitempty"`

	scope         Scope
	before, after []byte
}

func (c *Client) newPlan() *Plan {
	return &Plan{Client: c.Name, Changes: []*Change{}, client: c, inputs: map[string][]byte{}}
}

// resolve follows links, as settings are often kept among dotfiles.
func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return workspace.Resolve(path, path)
}

// read returns a file as the plan leaves it so far, or nil if there is none.
func (p *Plan) read(path string) ([]byte, error) {
	resolved, err := resolve(path)
	if err != nil {
		return nil, err
	}
	if change := p.changeTo(resolved); change != nil {
		return change.after, nil
	}
	if _, known := p.inputs[resolved]; !known {
		state, err := textfile.Load(resolved)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		p.inputs[resolved] = state.Data
	}
	return p.inputs[resolved], nil
}

func (p *Plan) changeTo(resolved string) *Change {
	if i := slices.IndexFunc(p.Changes, func(c *Change) bool { return c.Path == resolved }); i >= 0 {
		return p.Changes[i]
	}
	return nil
}

// write plans a content for a file; nil removes it.
func (p *Plan) write(scope Scope, path string, data []byte, edits ...string) error {
	now, err := p.read(path)
	if err != nil || same(now, data) {
		return err
	}
	resolved, err := resolve(path)
	if err != nil {
		return err
	} else if scope == Project && resolved != path && (!workspace.Within(p.client.Root, resolved) || workspace.Within(filepath.Join(p.client.Root, ".git"), resolved)) {
		return fmt.Errorf("%s leads out of the project's files through a link, so it is not written; remove the link, or use --scope user", path)
	}
	change := p.changeTo(resolved)
	if change == nil {
		change = &Change{Path: resolved, scope: scope, before: now}
		p.Changes = append(p.Changes, change)
	}
	change.Edits = append(change.Edits, edits...)
	change.describe(data, p.client.Backups)
	return nil
}

func same(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }

func (c *Change) describe(after []byte, backups string) {
	c.after, c.Action = after, "create"
	if c.before != nil {
		c.Action, c.Backup = "update", filepath.Join(backups, fmt.Sprintf("%.6x-%s", sha256.Sum256(c.before), filepath.Base(c.Path)))
	}
	if after == nil {
		c.Action = "remove"
	}
}

// ID is a digest of all that the plan has read and would write.
func (p *Plan) ID() string {
	h := sha256.New()
	fmt.Fprintf(h, "%q %q\n", p.Client, p.client.Dir)
	for _, path := range slices.Sorted(maps.Keys(p.inputs)) {
		fmt.Fprintf(h, "read %q %t %x\n", path, p.inputs[path] == nil, sha256.Sum256(p.inputs[path]))
	}
	for _, c := range p.Changes {
		fmt.Fprintf(h, "%s %q %x\n", c.Action, c.Path, sha256.Sum256(c.after))
	}
	return fmt.Sprintf("%.8x", h.Sum(nil))
}

// Apply makes the backups, and then the changes. It stops at a file that is no longer as it was read.
func (p *Plan) Apply() error {
	for _, c := range p.Changes {
		if c.Backup != "" {
			if err := atomicfile.Update(c.Backup, func([]byte) ([]byte, error) { return c.before, nil }); err != nil {
				return fmt.Errorf("nothing was changed, as there is no room for a backup: %w", err)
			}
		}
	}
	for _, c := range p.Changes {
		if err := c.apply(); err != nil {
			return fmt.Errorf("%s: %w", c.Path, err)
		}
	}
	if len(p.Changes) == 0 {
		return nil
	}
	return atomicfile.Update(p.client.stamp(), func([]byte) ([]byte, error) { return []byte(time.Now().Format(time.RFC3339) + "\n"), nil })
}

var errChanged = errors.New("it was changed by another program just now; run the command again")

func (c *Change) apply() error {
	if c.after == nil {
		if now, err := os.ReadFile(c.Path); err != nil || !same(now, c.before) {
			return errChanged
		}
		err := os.Remove(c.Path)
		if folder := filepath.Dir(c.Path); filepath.Base(folder) == skillName {
			_ = os.Remove(folder) // unless the user has put more in it
		}
		return err
	}
	perm := fs.FileMode(0o600) // the user's settings come to hold keys
	if c.scope == Project {
		perm = 0o644
	}
	return atomicfile.UpdateAs(c.Path, perm, func(now []byte) ([]byte, error) {
		if !same(now, c.before) {
			return nil, errChanged
		}
		return c.after, nil
	})
}
