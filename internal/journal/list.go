package journal

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"tenon/internal/clip"
	"tenon/internal/parallel"
)

// cacheName is a file that saves reading each journal for a listing. It can be deleted at any time.
const cacheName = "titles.v1.cache"

// An Entry is what a listing says of a session.
type Entry struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Dir   string `json:"dir"`
	// Parent is the session that started this one, if any.
	Parent string `json:"parent,omitempty"`
	// Updated is when it was last worked in.
	Updated time.Time `json:"updated"`
}

// List returns all sessions, the newest first.
func (s Store) List() ([]Entry, error) {
	folders, err := s.folders()
	if err != nil {
		return nil, err
	}
	known := s.readCache()
	entries := make([]Entry, len(folders))
	parallel.Chunks(len(folders), 128, func(from, to int) {
		for i := from; i < to; i++ {
			path := folders[i] + string(filepath.Separator) + logName
			if info, err := os.Stat(path); err == nil {
				id := filepath.Base(folders[i])
				if entries[i] = known[id]; entries[i].Title == "" {
					entries[i] = readHead(path)
				}
				entries[i].ID, entries[i].Updated = id, info.ModTime()
			}
		}
	})
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.ID == "" })
	if slices.ContainsFunc(entries, func(e Entry) bool { return e.Title != known[e.ID].Title }) {
		s.writeCache(entries)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(b.Updated.Compare(a.Updated), strings.Compare(a.ID, b.ID)) })
	return entries, nil
}

// readHead reads a journal up to its first prompt, after which an entry never changes.
func readHead(path string) (e Entry) {
	file, err := os.Open(path)
	if err != nil {
		return e
	}
	defer file.Close()
	for lines := bufio.NewReader(file); err == nil && e.Title == ""; {
		var line string
		line, err = lines.ReadString('\n')
		switch gjson.Get(line, "kind").Str {
		case "session":
			e.Dir, e.Parent = gjson.Get(line, "dir").Str, gjson.Get(line, "parent").Str
		case "prompt":
			e.Title = clip.Line(gjson.Get(line, "text").Str, 100)
		}
	}
	return e
}

func (s Store) readCache() (known map[string]Entry) {
	if file, err := os.Open(filepath.Join(string(s), cacheName)); err == nil {
		defer file.Close()
		if gob.NewDecoder(file).Decode(&known) != nil {
			return nil
		}
	}
	return known
}

func (s Store) writeCache(entries []Entry) {
	known := map[string]Entry{}
	for _, e := range entries {
		known[e.ID] = Entry{Title: e.Title, Dir: e.Dir, Parent: e.Parent}
	}
	if file, err := os.CreateTemp(string(s), "new-"); err == nil {
		if errors.Join(gob.NewEncoder(file).Encode(known), file.Close()) != nil || os.Rename(file.Name(), filepath.Join(string(s), cacheName)) != nil {
			_ = os.Remove(file.Name())
		}
	}
}

// folders returns the folder of each session.
func (s Store) folders() (all []string, err error) {
	groups, err := os.ReadDir(string(s))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, group := range groups {
		path := filepath.Join(string(s), group.Name())
		if folder, err := os.Open(path); err == nil {
			names, _ := folder.Readdirnames(0)
			_ = folder.Close()
			for _, name := range names {
				if len(name) == idLength {
					all = append(all, path+string(filepath.Separator)+name)
				}
			}
		}
	}
	return all, err
}

// Delete removes a session that is not open, with its subagents' sessions.
func (s Store) Delete(id string) error {
	folder, err := s.find(id)
	if err != nil {
		return err
	}
	held, err := lock(folder)
	if err != nil {
		return err
	}
	// Without its journal it is no session, and an open lock cannot be removed everywhere.
	err = errors.Join(os.Remove(filepath.Join(folder, logName)), held.Close())
	_ = os.Remove(filepath.Join(string(s), cacheName)) // it has the title
	return errors.Join(err, os.RemoveAll(folder), os.RemoveAll(s.children(filepath.Base(folder))))
}
