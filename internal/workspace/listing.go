package workspace

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An Entry is a file as git would commit it.
type Entry struct {
	Path, Mode, ID string
	// tag is that of ls-files -v: H as a rule, M in a conflict, S for skip-worktree, and in lower case for assume-unchanged.
	tag byte
}

// gitlink is the mode of a nested repository.
const gitlink = "160000"

// A Listing has the files of a tree, the records of the work among them, sorted by path.
type Listing []Entry

// Working lists the working files as [Workspace.TreeID] counts them. Git need not hold their contents.
func (w *Workspace) Working(ctx context.Context) (Listing, error) {
	s, err := w.survey(ctx)
	if err != nil {
		return nil, err
	}
	pending, err := w.unstaged(ctx, s, func(string) bool { return false })
	if err != nil || pending.files+pending.entries == "" {
		return s.tracked, err
	}
	call, temp, err := w.stage(ctx, s.safe, pending)
	defer os.RemoveAll(temp)
	if err != nil {
		return nil, err
	}
	return w.listing(ctx, call)
}

// Staged lists what a commit would hold. The index is the file that git names to a hook, or "" for the usual one.
func (w *Workspace) Staged(ctx context.Context, index string) (Listing, error) {
	return w.listing(ctx, usingIndex(index))
}

func usingIndex(index string) gitCall {
	if index == "" {
		return gitCall{}
	}
	return gitCall{env: []string{"GIT_INDEX_FILE=" + index}}
}

// listing returns what git tracks at or below the paths, or everywhere.
func (w *Workspace) listing(ctx context.Context, call gitCall, paths ...string) (Listing, error) {
	out, err := w.git(ctx, call, append([]string{"ls-files", "-z", "--stage", "-v", "--"}, paths...)...)
	lines := records(out)
	files := make(Listing, len(lines))
	for i, line := range lines { // "H 100644 ID 0\tPATH"
		head, path, _ := strings.Cut(line, "\t")
		files[i] = Entry{path, head[2:8], head[9 : len(head)-2], head[0]}
	}
	return files, err
}

// unwatched names the files whose edits git was told to overlook. Those that a sparse checkout leaves out have none.
func (w *Workspace) unwatched(tracked Listing) (names []string) {
	for _, e := range tracked {
		if e.Mode == gitlink || e.tag != 'h' && e.tag != 'S' && e.tag != 's' {
			continue
		} else if _, err := os.Lstat(filepath.Join(w.Root, e.Path)); err == nil || e.tag == 'h' {
			names = append(names, e.Path)
		}
	}
	return names
}

// watch has the call's index heed the edits of some files again.
func (w *Workspace) watch(ctx context.Context, call gitCall, names []string) error {
	return cmp.Or(w.updateIndex(ctx, call, names, "--no-assume-unchanged"), w.updateIndex(ctx, call, names, "--no-skip-worktree"))
}

// From returns the entries whose paths start with a prefix.
func (l Listing) From(prefix string) Listing {
	from, _ := slices.BinarySearchFunc(l, prefix, func(e Entry, path string) int { return strings.Compare(e.Path, path) })
	to := from
	for to < len(l) && strings.HasPrefix(l[to].Path, prefix) {
		to++
	}
	return l[from:to]
}

// Where returns the entries whose paths are to be kept.
func (l Listing) Where(keep func(path string) bool) (kept Listing) {
	for _, e := range l {
		if keep(e.Path) {
			kept = append(kept, e)
		}
	}
	return kept
}

// Code leaves out the records of the work.
func (l Listing) Code() Listing { return l.Where(func(path string) bool { return !IsRecord(path) }) }

// ID returns the id that git gives to a tree of just these files.
func (l Listing) ID() string { return l.treeBelow("") }

func (l Listing) treeBelow(folder string) string {
	h := sha1.New()
	if len(l) > 0 && len(l[0].ID) == 2*sha256.Size {
		h = sha256.New()
	}
	var tree []byte
	for len(l) > 0 {
		e, count := l[0], 1
		name, _, nested := strings.Cut(e.Path[len(folder):], "/")
		if nested {
			inside := l.From(folder + name + "/")
			e.Mode, e.ID, count = "40000", inside.treeBelow(folder+name+"/"), len(inside)
		}
		tree, _ = hex.AppendDecode(append(tree, e.Mode+" "+name+"\x00"...), []byte(e.ID)) // git wrote the id
		l = l[count:]
	}
	fmt.Fprintf(h, "tree %d\x00%s", len(tree), tree)
	return hex.EncodeToString(h.Sum(nil))
}
