// Package checkpoint records what each call does to the files, and takes it back.
// The journal says which contents a file had; a store outside the repository holds them.
package checkpoint

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"tenon/event"
	"tenon/internal/journal"
	"tenon/internal/workspace"
)

// A content is pruned when nothing has needed it for maxAge, and the oldest go
// sooner while the store is over maxBytes. Those younger than minAge always stay.
const (
	maxAge   = 30 * 24 * time.Hour
	minAge   = 2 * 24 * time.Hour
	maxBytes = 2 << 30

	pruneEvery = 24 * time.Hour
	prunedMark = "pruned"
)

// A Store is a folder of file contents, each named by its blob id. All sessions share it.
type Store string

// Keep stores a content, or marks it as still needed.
func (s Store) Keep(id string, data []byte) error { return journal.Blobs(s).PutAs(id, data) }

// Path returns the file that holds a content.
func (s Store) Path(id string) string { return journal.Blobs(s).Path(id) }

// Get returns a content, if it is still there and whole.
func (s Store) Get(id string) ([]byte, error) {
	data, err := os.ReadFile(s.Path(id))
	if err != nil || workspace.BlobID(data) != id {
		return nil, errNotKept
	}
	return data, nil
}

// A manifest lists files by path.
type manifest map[string]event.File

func (s Store) putManifest(m manifest) (id string, err error) {
	data, err := json.Marshal(m)
	if err != nil {
		return "", err
	}
	id = workspace.BlobID(data)
	return id, s.Keep(id, data)
}

func (s Store) manifest(id string) (m manifest) {
	if data, err := s.Get(id); err == nil {
		_ = json.Unmarshal(data, &m) // its id has shown that it is whole
	}
	return m
}

// Prune deletes old contents, at most once a day.
func (s Store) Prune(now time.Time) error {
	if info, err := os.Stat(s.Path(prunedMark)); err == nil && now.Sub(info.ModTime()) < pruneEvery {
		return nil
	}
	entries, err := os.ReadDir(string(s))
	if err != nil {
		return nil //nolint:nilerr // no store, nothing to prune
	}
	var files []fs.FileInfo
	var total int64
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files, total = append(files, info), total+info.Size()
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, f := range files {
		if age := now.Sub(f.ModTime()); age < minAge || age < maxAge && total <= maxBytes {
			break
		}
		if err := os.Remove(s.Path(f.Name())); err != nil && !os.IsNotExist(err) {
			return fmt.Errorf("cannot prune checkpoints: %w", err)
		}
		total -= f.Size()
	}
	return s.Keep(prunedMark, nil)
}
