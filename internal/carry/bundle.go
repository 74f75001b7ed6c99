// Package carry moves a session to another clone, in a bundle: a zip file with its
// journal and its changes.
package carry

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/journal"
	"tenon/internal/workspace"
)

const (
	version = 1
	// maxBytes is the most that a bundle may hold, unpacked.
	maxBytes = 1 << 30

	manifestName = "manifest.json"
	journalName  = "journal.jsonl"
	filesFolder  = "files/"
	blobsFolder  = "blobs/"
	memoryFolder = "memory/"
)

type manifest struct {
	Version int `json:"version"`
	// Changes have paths from the root, with slashes.
	Changes []event.Change `json:"changes"`
}

// A Bundle is a session from elsewhere. Nothing in it is trusted.
type Bundle struct {
	Events []event.Event
	manifest
	// Files has contents by blob id, and blobs the journal's.
	Files map[string][]byte
	blobs [][]byte
	// records has the files of the memory's that the session used, by name.
	records map[string][]byte
}

// Is reports whether data starts as a bundle does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte("PK")) }

// Read checks all of a bundle, and writes nothing.
func Read(file string) (*Bundle, error) {
	archive, err := zip.OpenReader(file)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, err
	}
	b := &Bundle{Files: map[string][]byte{}, records: map[string][]byte{}}
	if err == nil {
		defer archive.Close()
		err = b.unpack(archive.File)
	}
	if err == nil {
		err = b.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a bundle that can be used: %w; make one with tenon run --export", file, err)
	}
	return b, nil
}

func (b *Bundle) unpack(entries []*zip.File) error {
	var total uint64
	for _, entry := range entries { // the reader holds each entry to its stated size
		if total += min(entry.UncompressedSize64, maxBytes+1); total > maxBytes {
			return fmt.Errorf("it holds over %d GiB", maxBytes>>30)
		}
	}
	for _, entry := range entries {
		reader, err := entry.Open()
		if err != nil {
			return err
		}
		data, err := io.ReadAll(reader)
		if err = errors.Join(err, reader.Close()); err != nil {
			return err
		}
		// A content is named by what it is, never by what the bundle calls it.
		switch {
		case entry.Name == manifestName:
			err = json.Unmarshal(data, &b.manifest)
		case entry.Name == journalName:
			b.Events, err = journal.Parse(data)
		case strings.HasPrefix(entry.Name, filesFolder):
			b.Files[workspace.BlobID(data)] = data
		case strings.HasPrefix(entry.Name, memoryFolder) && path.Ext(entry.Name) == ".md" && !strings.ContainsAny(entry.Name, `\:`):
			b.records[path.Base(entry.Name)], b.Files[workspace.BlobID(data)] = data, data
		case strings.HasPrefix(entry.Name, blobsFolder):
			b.blobs = append(b.blobs, data)
		}
		if err != nil && b.Version <= version {
			return fmt.Errorf("%s: %w", entry.Name, err)
		}
	}
	return nil
}

func (b *Bundle) check() error {
	switch {
	case b.Version > version:
		return fmt.Errorf("a newer tenon wrote it (format %d), so upgrade", b.Version)
	case b.Version == 0 || len(b.Events) == 0:
		return errors.New("it has no manifest or no journal")
	}
	for _, c := range b.Changes {
		if !Local(c.Path) {
			return fmt.Errorf("it would write %q, which is outside the working files", c.Path)
		}
		if _, ok := b.Files[c.After.ID]; !ok && c.After.ID != "" {
			return fmt.Errorf("it lacks the content of %q", c.Path)
		}
	}
	return nil
}

// Local reports whether a path with slashes stays among a repository's working files, on any system.
func Local(name string) bool {
	isGit := func(part string) bool {
		part, _, _ = strings.Cut(strings.ToLower(part), ":")
		return slices.Contains([]string{".git", "git~1"}, strings.TrimRight(part, ". "))
	}
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
	return filepath.IsLocal(name) && path.Clean(name) == name && name != "." && !slices.ContainsFunc(parts, isGit)
}
