package journal

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tenon/event"
)

const (
	logName  = "journal.jsonl"
	lockName = "lock"
	idLength = 12
)

// A Store is the folder that holds all sessions, grouped by their working folder.
type Store string

// Create starts a session that works in dir.
func (s Store) Create(dir string) (*Log, error) {
	return s.create(s.group(dir), event.Session{Dir: dir})
}

// NewID returns an id that no session has.
func NewID() string { return strings.ToLower(rand.Text()[:idLength]) }

// Reserve leaves an empty session under an id from NewID, for another process to open.
func (s Store) Reserve(id, dir string) error {
	l, err := s.create(s.group(dir), event.Session{ID: id, Dir: dir})
	if err != nil {
		return err
	}
	return l.Close()
}

// CreateChild starts a session for another one. It is never the latest of a folder.
func (s Store) CreateChild(dir, parent string) (*Log, error) {
	return s.create(s.children(parent), event.Session{Dir: dir, Parent: parent})
}

func (s Store) create(group string, header event.Session) (*Log, error) {
	folder := filepath.Join(group, cmp.Or(header.ID, NewID()))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, fmt.Errorf("cannot save a session: %w; set TENON_HOME to a folder that you can write", err)
	}
	l, _, err := open(folder)
	if err != nil {
		return nil, err
	}
	l.Dir, header.Version, header.ID = header.Dir, event.Version, l.ID
	if err := l.Append(header); err != nil {
		empty := len(l.Events()) == 0
		err = errors.Join(fmt.Errorf("%w; make room, or set TENON_HOME to another folder", err), l.Close())
		if empty { // it would be the folder's latest session
			err = errors.Join(err, os.RemoveAll(folder))
		}
		return nil, err
	}
	return l, nil
}

// Open takes up the session whose id starts with prefix. The warning, if there
// is one, names the records that were too damaged to load.
func (s Store) Open(prefix string) (l *Log, warning string, err error) {
	folder, err := s.find(prefix)
	if err != nil {
		return nil, "", err
	}
	l, damaged, err := open(folder)
	if len(damaged) > 0 {
		warning = fmt.Sprintf("left out %d damaged record(s) of %s, the first on line %d", len(damaged), l.file.Name(), damaged[0])
	}
	return l, warning, err
}

// View returns the session whose id starts with prefix as it is now, whether or not another
// process has it open. It cannot be appended to, and needs no closing.
func (s Store) View(prefix string) (*Log, error) {
	folder, err := s.find(prefix)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(filepath.Join(folder, logName))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	l := &Log{ID: filepath.Base(folder), Blobs: blobsOf(folder)}
	_, err = l.load(file)
	return l, err
}

// Read returns the events of a View.
func (s Store) Read(prefix string) ([]event.Event, error) {
	l, err := s.View(prefix)
	if err != nil {
		return nil, err
	}
	return l.events, nil
}

// Fork returns the id of a new session with the finished turns of another.
func (s Store) Fork(prefix string) (id string, err error) {
	from, err := s.View(prefix)
	if err != nil {
		return "", err
	}
	end := len(from.events)
	for i, e := range from.events {
		switch e.Body.(type) {
		case event.Branch:
			return "", errors.New("a session on a branch of its own cannot be forked")
		case event.Prompt:
			end = i
		case event.Result, event.Error:
			end = len(from.events)
		}
	}
	to, err := s.Create(from.Dir)
	if err != nil {
		return "", err
	}
	for _, e := range from.events[:end] {
		if _, isHeader := e.Body.(event.Session); !isHeader && err == nil {
			err = to.append(e.Body, e.Time)
		}
	}
	return to.ID, errors.Join(err, to.Close())
}

// Latest returns the id of the most recently active session that was started in dir.
func (s Store) Latest(dir string) (string, error) {
	entries, err := os.ReadDir(s.group(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	var id string
	var newest time.Time
	for _, entry := range entries {
		info, err := os.Stat(filepath.Join(s.group(dir), entry.Name(), logName))
		if err == nil && info.ModTime().After(newest) {
			id, newest = entry.Name(), info.ModTime()
		}
	}
	if id == "" {
		return "", fmt.Errorf("no session was started in %s", dir)
	}
	return id, nil
}

func (s Store) find(prefix string) (string, error) {
	folders, err := s.folders()
	if err != nil {
		return "", err
	}
	var folder string
	var ids []string
	for _, path := range folders {
		if id := filepath.Base(path); strings.HasPrefix(id, strings.ToLower(prefix)) && prefix != "" {
			folder, ids = path, append(ids, id)
		}
	}
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("no session id starts with %q; see tenon sessions list --scope all", prefix)
	case 1:
		return folder, nil
	}
	return "", fmt.Errorf("%d session ids start with %q, such as %s and %s; give more of it", len(ids), prefix, ids[0], ids[1])
}

func (s Store) group(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return filepath.Join(string(s), hex.EncodeToString(sum[:6]))
}

func (s Store) children(parent string) string { return filepath.Join(string(s), "of-"+parent) }
