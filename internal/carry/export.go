package carry

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tenon/event"
	"tenon/internal/checkpoint"
	"tenon/internal/journal"
	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

// An Exporter makes bundles.
type Exporter struct {
	Root   string
	Store  checkpoint.Store
	Redact func(string) string
	// Memory is the folder of the project's records, or "".
	Memory string
}

// Export returns a session's bundle, and the changed files that it leaves out, as they
// are outside the workspace.
func (x Exporter) Export(log *journal.Log) (bundle []byte, leftOut []string, err error) {
	m, entries := manifest{Version: version, Changes: []event.Change{}}, map[string][]byte{}
	for _, c := range merged(checkpoint.Fold(log.Events()).Changes()) {
		if c.Path = workspace.Display(x.Root, c.Path); !Local(c.Path) {
			leftOut = append(leftOut, c.Path)
			continue
		}
		if m.Changes = append(m.Changes, c); c.After.ID == "" {
			continue
		}
		if entries[filesFolder+c.After.ID], err = x.content(c); err != nil {
			return nil, nil, err
		}
	}
	blobs, _ := os.ReadDir(string(log.Blobs))
	for _, blob := range slices.DeleteFunc(blobs, fs.DirEntry.IsDir) {
		if entries[blobsFolder+blob.Name()], err = os.ReadFile(log.Blobs.Path(blob.Name())); err != nil {
			return nil, nil, err
		}
	}
	x.addRecords(log.Events(), entries)
	entries[journalName] = journal.Format(log.Events())
	if entries[manifestName], err = json.Marshal(m); err == nil {
		bundle, err = pack(entries)
	}
	return bundle, leftOut, err
}

// addRecords leaves out a record that is gone or holds a secret, since the session can do without.
func (x Exporter) addRecords(events []event.Event, entries map[string][]byte) {
	for _, e := range events {
		result, _ := e.Body.(event.CallResult)
		for _, name := range result.Records {
			file := filepath.Base(name) + ".md"
			state, err := textfile.Load(filepath.Join(x.Memory, file))
			if x.Memory != "" && err == nil && state.Exists && !state.Link && x.Redact(string(state.Data)) == string(state.Data) {
				entries[memoryFolder+file] = state.Data
			}
		}
	}
}

// merged makes one change of a file's stretches, between which someone else changed it.
func merged(changes []event.Change) (net []event.Change) {
	for _, c := range changes {
		if last := len(net) - 1; last >= 0 && net[last].Path == c.Path {
			net[last].After = c.After
		} else {
			net = append(net, c)
		}
	}
	return net
}

// content refuses a secret, since a redacted file would be a broken one.
func (x Exporter) content(c event.Change) ([]byte, error) {
	data, err := x.Store.Get(c.After.ID)
	if err != nil {
		return nil, fmt.Errorf("%s was too large to keep, or has been pruned; move the work with git instead", c.Path)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		text = string(data)
	}
	if x.Redact(text) != text {
		return nil, fmt.Errorf("%s holds a secret; have the session take it out, or undo the turn, and export again", c.Path)
	}
	return data, nil
}

func pack(entries map[string][]byte) ([]byte, error) {
	var packed bytes.Buffer
	archive, total := zip.NewWriter(&packed), 0
	// In this order the manifest comes first, so that a reader knows the version.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(entries))) {
		if total += len(entries[name]); total > maxBytes {
			return nil, errors.New("the session is over 1 GiB; move the work with git instead")
		}
		entry, err := archive.Create(name)
		if err == nil {
			_, err = entry.Write(entries[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}
