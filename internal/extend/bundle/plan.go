package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

// What has happened to a file, or is to.
const (
	Added    = "added"
	Edited   = "edited"
	Deleted  = "deleted"
	Updated  = "updated"
	Merged   = "merged"
	Removed  = "removed"
	Kept     = "kept"
	Conflict = "conflict"
)

// A Change is what happens to one file.
type Change struct {
	What string `json:"what"`
	Path string `json:"path"`
	Diff string `json:"diff,omitempty"`
}

// A Plan takes a shelf from what is installed to another version, or to none.
type Plan struct {
	From    *Installed
	Changes []Change
	// Before and After are the files of the bundle, with the user's edits. Before is empty if it is not installed.
	Before, After Files

	steps []step
	found []string
}

// A step replaces a file, or removes it if to is nil.
type step struct {
	path string
	from textfile.State
	to   *File
}

// Install plans to add a bundle that is not there yet.
func (s Shelf) Install(b *Bundle) (*Plan, error) {
	in, err := s.find(b.Name)
	if err != nil {
		return nil, err
	} else if in.stored.Exists {
		return nil, fmt.Errorf("%s %s is installed already; use tenon bundle upgrade", in.Name, in.Version)
	}
	return in.Upgrade(b)
}

// Upgrade plans to merge another version with the user's edits.
func (in *Installed) Upgrade(b *Bundle) (*Plan, error) {
	if b.Name != in.Name {
		return nil, fmt.Errorf("%s holds the bundle %s, not %s", b.Source, b.Name, in.Name)
	}
	for _, name := range union(in.Files, b.Files) {
		if in.inConflict(name) {
			return nil, fmt.Errorf("%s is still in conflict; take what you want from its %s file, and delete that", in.Path(name), theirsSuffix)
		}
	}
	p, err := in.plan(b.Files)
	if err != nil {
		return nil, err
	}
	next := record{*b, p.found}
	if next.Checksums = b.Files.checksums(); in.shelf.Root != "" && filepath.IsAbs(b.Source) && workspace.Within(in.shelf.Root, b.Source) {
		next.Source = "./" + workspace.Display(in.shelf.Root, b.Source)
	}
	data, err := json.MarshalIndent(next, "", "  ")
	if data = append(data, '\n'); !same(data, in.stored.Data) {
		p.steps = append(p.steps, step{in.Path(recordName), in.stored, &File{Data: data}})
	}
	return p, err
}

// Uninstall plans to remove all that the user has not edited.
func (in *Installed) Uninstall() (*Plan, error) {
	p, err := in.plan(nil)
	if err != nil {
		return nil, err
	}
	for _, name := range union(in.Files, p.After) {
		base, came := in.Files[name]
		if theirs, err := in.load(name + theirsSuffix); err == nil && theirs.Exists && same(theirs.Data, base.Data) {
			p.change(Removed, name+theirsSuffix, theirs, nil)
		} else if !came {
			p.note(Kept, name)
		}
	}
	p.steps = append(p.steps, step{in.Path(recordName), in.stored, nil})
	return p, nil
}

func (in *Installed) plan(next Files) (*Plan, error) {
	now, err := in.Current()
	if err != nil {
		return nil, err
	}
	p := &Plan{From: in, After: maps.Clone(now)}
	if in.stored.Exists {
		p.Before = now
	}
	for _, name := range union(in.Files, next) {
		mine, err := in.load(name)
		if err != nil {
			return nil, err
		}
		if theirs, stays := next[name]; stays {
			p.bring(name, mine, theirs)
		} else {
			p.drop(name, mine)
		}
	}
	return p, nil
}

// bring plans for a file that the next version has.
func (p *Plan) bring(name string, mine textfile.State, theirs File) {
	base, came := p.From.Files[name]
	if !came && mine.Exists || slices.Contains(p.From.Found, name) {
		p.found = append(p.found, name)
	}
	switch {
	case !came && !mine.Exists:
		p.change(Added, name, mine, &theirs)
	case came && bytes.Equal(base.Data, theirs.Data) && base.Executable == theirs.Executable:
	case !mine.Exists:
		p.note(Deleted, name)
	case same(mine.Data, theirs.Data) && (p.After[name].Executable || !theirs.Executable):
	case same(mine.Data, theirs.Data), came && same(mine.Data, base.Data):
		p.change(Updated, name, mine, &theirs)
	default:
		if merged, err := merge(base.Data, mine.Data, theirs.Data); err == nil && came {
			p.change(Merged, name, mine, &File{Data: merged, Executable: theirs.Executable})
			return
		}
		p.Changes = append(p.Changes, Change{Conflict, p.From.Path(name), textfile.Diff(name, mine, theirs.state())})
		p.steps = append(p.steps, step{path: p.From.Path(name + theirsSuffix), to: &theirs})
	}
}

// drop plans for a file that the next version lacks.
func (p *Plan) drop(name string, mine textfile.State) {
	switch {
	case !mine.Exists:
	case same(mine.Data, p.From.Files[name].Data) && !slices.Contains(p.From.Found, name):
		p.change(Removed, name, mine, nil)
	default:
		p.note(Kept, name)
	}
}

func (p *Plan) note(what, name string) {
	p.Changes = append(p.Changes, Change{What: what, Path: p.From.Path(name)})
}

func (p *Plan) change(what, name string, from textfile.State, to *File) {
	var after textfile.State
	if delete(p.After, name); to != nil {
		p.After[name], after = *to, to.state()
	}
	p.Changes = append(p.Changes, Change{what, p.From.Path(name), textfile.Diff(name, from, after)})
	p.steps = append(p.steps, step{p.From.Path(name), from, to})
}

// Apply does all of the plan or, if a step fails or a file has changed since, none of it.
func (p *Plan) Apply() error {
	var tx textfile.Tx
	for _, s := range p.steps {
		if err := s.take(&tx); err != nil {
			return errors.Join(fmt.Errorf("nothing was changed, as %s: %w", s.path, err), tx.Rollback())
		}
	}
	err := tx.Commit()
	for _, s := range p.steps {
		for dir := filepath.Dir(s.path); s.to == nil && workspace.Within(p.From.shelf.Dir, dir) && os.Remove(dir) == nil; { // while they are empty
			dir = filepath.Dir(dir)
		}
	}
	return err
}

func (s step) take(tx *textfile.Tx) error {
	if s.to == nil {
		return tx.Remove(s.path, s.from)
	} else if err := tx.Write(s.path, s.from, s.to.Data); err != nil || !s.to.Executable {
		return err
	}
	info, err := os.Stat(s.path)
	if err != nil {
		return err
	}
	return os.Chmod(s.path, info.Mode()|info.Mode()&0o444>>2)
}
