// Package handoff writes down all that the next person or agent needs, and checks that it still holds.
package handoff

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"tenon/internal/govern"
	"tenon/internal/govern/fault"
	"tenon/internal/govern/ledger"
	"tenon/internal/policy/argv"
	"tenon/internal/workspace"
)

// Folder is where a bundle goes unless another is named.
const Folder = ".tenon/handoff"

const (
	manifestName = "manifest.json"
	// The ledger has each manifest's digest, so that a part cannot be altered along with its hash.
	ledgerGroup, ledgerSubject, kindBundle = "handoffs", "all", "bundle"
)

// fileNames returns those of the parts, and last the manifest's.
func fileNames() []string {
	return []string{"summary.md", "evidence.json", "risks.md", "next-actions.md", "recovery.md", "memory.md", manifestName}
}

// A manifest binds the parts to the files that they tell of.
type manifest struct {
	Version   int       `json:"version"`
	Generator string    `json:"generator"`
	Created   time.Time `json:"created"`
	Tree      string    `json:"tree"`
	// Records is the id of a tree of the records of the work.
	Records string            `json:"records"`
	Parts   map[string]string `json:"parts"`
}

// present returns a manifest, without parts, of the project as it is. A bundle is no part of what it tells of.
func present(p *govern.Project, dir string) (manifest, error) {
	all, err := p.Listing()
	own := []string{Folder, ledger.Folder + "/" + ledgerGroup, ".kaizen", ".workflow"}
	if workspace.Within(p.Workspace.Root, p.Path(dir)) {
		for _, name := range fileNames() {
			own = append(own, workspace.Display(p.Workspace.Root, p.Path(path.Join(dir, name))))
		}
	}
	all = all.Where(func(name string) bool {
		return !slices.ContainsFunc(own, func(folder string) bool {
			return strings.HasPrefix(name, folder) && govern.Covers([]string{folder}, name)
		})
	})
	return manifest{Version: 1, Generator: govern.Generator, Tree: all.Code().ID(), Records: all.Where(workspace.IsRecord).ID()}, err
}

// Bundle writes the parts and their manifest to a folder.
func Bundle(ctx context.Context, p *govern.Project, dir string) error {
	m, err := present(p, dir)
	if err != nil {
		return err
	}
	parts, err := compose(ctx, p)
	if err != nil {
		return err
	} else if err := setAside(p, dir); err != nil {
		return err
	}
	m.Created, m.Parts = time.Now().UTC().Truncate(time.Second), map[string]string{}
	for name, text := range parts {
		m.Parts[name] = ledger.Digest([]byte(text))
	}
	parts[manifestName] = govern.JSON(m)
	for _, name := range fileNames() {
		if err := p.Update(path.Join(dir, name), func([]byte) ([]byte, error) { return []byte(parts[name]), nil }); err != nil {
			return err
		}
	}
	_, err = p.Record(ctx, ledgerGroup, ledgerSubject, kindBundle, ledger.Digest([]byte(parts[manifestName])))
	return err
}

// setAside keeps a copy of each part that somebody has edited. It refuses a folder where those names are the user's.
func setAside(p *govern.Project, dir string) error {
	files, err := read(p, dir)
	if err != nil {
		return err
	}
	var earlier manifest
	_ = govern.Decode(manifestName, files[manifestName], &earlier) // if it is damaged, each part counts as edited
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch content, digest := string(files[name]), ledger.Digest(files[name]); {
		case strings.TrimSpace(content) == "":
		case dir != Folder && earlier.Generator != govern.Generator && !strings.Contains(content, govern.Generator):
			return fmt.Errorf("%s exists and is not from tenon gov; name another folder", path.Join(dir, name))
		case name != manifestName && digest != earlier.Parts[name]:
			if err := p.Create(path.Join(Folder, "edited-"+digest[:8]+"-"+name), content); err != nil {
				return err
			}
		}
	}
	return nil
}

// read returns, by name, the parts and the manifest. One that is missing is nil.
func read(p *govern.Project, dir string) (map[string][]byte, error) {
	names := fileNames()
	contents, err := ledger.Disk(p.Path(dir)).Read(names...)
	files := map[string][]byte{}
	for i, content := range contents {
		files[names[i]] = content
	}
	return files, err
}

// Validate lists the parts that are missing, empty or altered, and says if the bundle is outdated.
func Validate(p *govern.Project, dir string) ([]*fault.Fault, error) {
	remedy := "tenon gov handoff bundle"
	if dir != Folder {
		remedy += " --output-dir " + argv.Quote(dir)
	}
	files, err := read(p, dir)
	if err != nil {
		return nil, err
	}
	var m manifest
	if files[manifestName] == nil {
		return []*fault.Fault{fault.BadHandoff.New(remedy, "%s is missing", path.Join(dir, manifestName))}, nil
	} else if err := govern.Decode(path.Join(dir, manifestName), files[manifestName], &m); err != nil {
		return []*fault.Fault{fault.BadHandoff.New(remedy, "%v", err)}, nil
	}
	l, err := p.Ledger(ledgerGroup, ledgerSubject)
	if err != nil {
		return nil, err
	}
	for _, recorded := range ledger.Entries[string](l.Records, kindBundle) {
		if recorded.Value == ledger.Digest(files[manifestName]) && m.Parts != nil {
			m.Parts[manifestName] = recorded.Value
		}
	}
	found := l.Faults
	for _, name := range fileNames() {
		if why := faultOf(files[name], m.Parts[name]); why != "" {
			found = append(found, fault.BadHandoff.New(remedy, "%s %s", path.Join(dir, name), why))
		}
	}
	now, err := present(p, dir)
	if now.Tree != m.Tree {
		found = append(found, fault.OldHandoff.New(remedy, "the code has changed since the hand-off was written"))
	} else if now.Records != m.Records {
		found = append(found, fault.OldHandoff.New(remedy, "the records have changed since the hand-off was written"))
	}
	return fault.Distinct(found), err
}

func faultOf(content []byte, digest string) string {
	switch {
	case content == nil:
		return "is missing"
	case strings.TrimSpace(string(content)) == "":
		return "is empty"
	case ledger.Digest(content) != digest:
		return "was altered"
	}
	return ""
}
