package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"tenon/event"
)

// open locks the session in folder and reads its log. It also returns the
// numbers of the lines that it had to leave out.
func open(folder string) (l *Log, damaged []int, err error) {
	l = &Log{
		ID:    filepath.Base(folder),
		Blobs: blobsOf(folder),
		lock:  flock.New(filepath.Join(folder, "lock")),
		grown: make(chan struct{}),
	}
	locked, err := l.lock.TryLock()
	if err != nil {
		return nil, nil, err
	}
	if !locked {
		return nil, nil, fmt.Errorf("session %s is in use by another tenon process; wait for it or end it", l.ID)
	}
	if l.file, err = os.OpenFile(filepath.Join(folder, logName), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
		return nil, nil, errors.Join(err, l.lock.Unlock())
	}
	if damaged, err = l.load(); err != nil {
		return nil, nil, errors.Join(err, l.Close())
	}
	return l, damaged, nil
}

func (l *Log) load() (damaged []int, err error) {
	lines := bufio.NewReaderSize(l.file, 64<<10)
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if len(line) == 0 {
			return damaged, nil
		}
		l.torn = err != nil
		// A crash can leave zeros where a record should be, and an editor a BOM.
		if line = bytes.Trim(line, "\x00\ufeff \r\n"); len(line) == 0 {
			continue
		}
		var e event.Event
		if e.UnmarshalJSON(line) != nil {
			damaged = append(damaged, number)
			continue
		}
		if header, ok := e.Body.(event.Session); ok {
			if header.Version > event.Version {
				return nil, fmt.Errorf("session %s was written by a newer tenon (format %d); upgrade to open it", l.ID, header.Version)
			}
			l.Dir = header.Dir
		}
		e.Seq = max(e.Seq, l.last()+1)
		e.Body = l.Blobs.loadImages(e.Body)
		l.events = append(l.events, e)
	}
}
