// Package govern has what the parts of tenon gov share: a project's files, its feature
// list, its rules, and the word of a person. No part of it needs a model.
package govern

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"tenon/event"
	"tenon/internal/govern/ledger"
	"tenon/internal/govern/sign"
	"tenon/internal/memory"
	"tenon/internal/workspace"
)

// Options are what a project needs from its surroundings.
type Options struct {
	// Workspace works in its root.
	Workspace *workspace.Workspace
	Keygen    sign.Keygen
	// Base is the revision whose signers and routes count. If it is "", those of HEAD do,
	// or else those that are yet to be committed.
	Base   string
	DryRun bool
	// Observe runs a command in the sandbox.
	Observe func(ctx context.Context, command string) (event.Receipt, error)
	// Memory returns the records that everyone who has the project sees.
	Memory func(ctx context.Context) ([]memory.Checked, error)
}

// A Project is a repository's files at one time. It serves one command, and may be read concurrently.
type Project struct {
	Options
	Files ledger.Source
	// Wrote names the files that were written, or that would be in a dry run.
	Wrote []string
	// Listing has all files, and Rules the signers and routes. Each is read once.
	Listing func() (workspace.Listing, error)
	Rules   func() (Rules, error)

	code   func() (workspace.Listing, error)
	treeID func() (string, error)
}

// Open returns the project of the working files.
func Open(ctx context.Context, o Options) *Project {
	return open(ctx, o, ledger.Disk(o.Workspace.Root), func() (workspace.Listing, error) { return o.Workspace.Working(ctx) })
}

// Staged returns the project as an index has it, to be read only.
func (p *Project) Staged(ctx context.Context, index string) (*Project, error) {
	files, err := p.Workspace.Staged(ctx, index)
	return open(ctx, p.Options, ledger.Staged(ctx, p.Workspace, files), func() (workspace.Listing, error) { return files, nil }), err
}

// Refresh forgets what was read of the working files.
func (p *Project) Refresh(ctx context.Context) {
	now := Open(ctx, p.Options)
	p.Listing, p.code, p.treeID = now.Listing, now.code, now.treeID
}

func open(ctx context.Context, o Options, files ledger.Source, list func() (workspace.Listing, error)) *Project {
	p := &Project{Options: o, Files: files, Wrote: []string{}, Listing: sync.OnceValues(list)}
	p.Rules = sync.OnceValues(func() (Rules, error) { return p.readRules(ctx) })
	p.code = sync.OnceValues(func() (workspace.Listing, error) {
		all, err := p.Listing()
		return all.Code(), err
	})
	p.treeID = sync.OnceValues(func() (string, error) {
		code, err := p.code()
		return code.ID(), err
	})
	return p
}

// Meanwhile starts some work, and returns the function that waits for its result.
func Meanwhile[T any](work func() (T, error)) func() (T, error) {
	result := sync.OnceValues(work)
	go result() //nolint:errcheck // the caller gets the error
	return result
}

// TreeID returns the id of the files, less the records of the work.
func (p *Project) TreeID() (string, error) { return p.treeID() }

// ScopeID returns the id of a tree of only the files at some paths, which is "" if there
// are none. Without paths it is the tree id.
func (p *Project) ScopeID(paths []string) (string, error) {
	if len(paths) == 0 {
		return p.TreeID()
	}
	code, err := p.code()
	if scope := code.Where(func(name string) bool { return Covers(paths, name) }); len(scope) > 0 {
		return scope.ID(), err
	}
	return "", err
}

// Covers reports whether a file is at or below one of the paths, which may be globs.
func Covers(paths []string, name string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		path = strings.Trim(strings.TrimPrefix(strings.ReplaceAll(path, `\`, "/"), "./"), "/")
		if rest, ok := strings.CutPrefix(name, path); path == "." || path == "" || ok && (rest == "" || rest[0] == '/') {
			return true
		}
		return strings.ContainsAny(path, "*?[{") && (doublestar.MatchUnvalidated(path, name) || doublestar.MatchUnvalidated(path+"/**", name))
	})
}

// Ledger reads the ledger of a subject.
func (p *Project) Ledger(group, subject string) (*ledger.Ledger, error) {
	return ledger.Read(p.Files, ledger.Name(group, subject))
}

// Record adds a record to the ledger of a subject.
func (p *Project) Record(ctx context.Context, group, subject, kind string, data any) (ledger.Record, error) {
	name := ledger.Name(group, subject)
	if p.DryRun {
		p.wrote(ledger.Folder + "/" + name + "/")
		return ledger.Record{}, nil
	}
	r, err := ledger.Append(ctx, p.Workspace, name, kind, func(*ledger.Ledger) (any, error) { return data, nil })
	if err == nil {
		p.wrote(r.File)
	}
	return r, err
}
