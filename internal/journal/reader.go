package journal

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"tenon/event"
)

// A Reader follows a journal that another process may be writing. Its events have no pictures.
type Reader struct {
	// ID is the session's whole id.
	ID string

	folder string
	offset int64
	last   int
}

// Reader returns a reader of the session whose id starts with prefix.
func (s Store) Reader(prefix string) (*Reader, error) {
	folder, err := s.find(prefix)
	return &Reader{ID: filepath.Base(folder), folder: folder}, err
}

// More returns the events that have been written since the last call.
func (r *Reader) More() ([]event.Event, error) {
	file, err := os.Open(filepath.Join(r.folder, logName))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() <= r.offset {
		return nil, err
	}
	data := make([]byte, info.Size()-r.offset)
	if _, err := io.ReadFull(io.NewSectionReader(file, r.offset, int64(len(data))), data); err != nil {
		return nil, err
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	events, _, err := decode(data, r.last)
	if r.offset += int64(len(data)); len(events) > 0 {
		r.last = events[len(events)-1].Seq
	}
	return events, err
}

// Held reports whether a process has the session open.
func (r *Reader) Held() bool {
	lock := flock.New(filepath.Join(r.folder, lockName), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
