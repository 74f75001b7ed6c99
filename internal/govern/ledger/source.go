package ledger

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

// Disk is the Source of the files below a folder.
type Disk string

func (d Disk) Read(names ...string) ([][]byte, error) {
	contents := make([][]byte, len(names))
	for i, name := range names {
		path := filepath.Join(string(d), name)
		// A link to a device or a pipe would never end.
		info, err := os.Stat(path)
		if err == nil && info.Mode().IsRegular() {
			contents[i], err = textfile.ReadFile(path)
		}
		if unlessMissing(err) != nil {
			return nil, err
		}
	}
	return contents, nil
}

// Names implements Source.
func (d Disk) Names(folder string) (names []string, err error) {
	entries, err := os.ReadDir(filepath.Join(string(d), folder))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, unlessMissing(err)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}

// Staged returns the Source of files whose contents git holds.
func Staged(ctx context.Context, w *workspace.Workspace, files workspace.Listing) Source {
	return staged{files, func(ids ...string) ([][]byte, error) { return w.Contents(ctx, ids...) }}
}

type staged struct {
	files    workspace.Listing
	contents func(ids ...string) ([][]byte, error)
}

func (s staged) Read(names ...string) ([][]byte, error) {
	ids := make([]string, len(names)) // git answers that "" is missing
	for i, name := range names {
		if found := s.files.From(name); len(found) > 0 && found[0].Path == name {
			ids[i] = found[0].ID
		}
	}
	if strings.Join(ids, "") == "" {
		return make([][]byte, len(names)), nil
	}
	return s.contents(ids...)
}

func (s staged) Names(folder string) (names []string, _ error) {
	for _, entry := range s.files.From(folder + "/") {
		name, _, _ := strings.Cut(entry.Path[len(folder)+1:], "/")
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
