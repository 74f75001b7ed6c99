package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"tenon/event"
	"tenon/internal/textfile"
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
	if damaged, err = l.load(l.file); err != nil {
		return nil, nil, errors.Join(err, l.Close())
	}
	return l, damaged, nil
}

// Parse reads a copy of a journal, such as a trace, which must be whole. It has no pictures.
func Parse(data []byte) ([]event.Event, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("it %w", err)
	}
	var l Log
	damaged, err := l.load(strings.NewReader(text))
	if err == nil && len(damaged) > 0 {
		err = fmt.Errorf("line %d is no event", damaged[0])
	}
	return l.events, err
}

// Format writes events as Parse reads them.
func Format(events []event.Event) (data []byte) {
	for _, e := range events {
		line, _ := e.MarshalJSON() // a journal has encoded it before
		data = append(append(data, line...), '\n')
	}
	return data
}

func (l *Log) load(from io.Reader) (damaged []int, err error) {
	lines := bufio.NewReaderSize(from, 64<<10)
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
		if l.Blobs != "" {
			e.Body = l.Blobs.LoadImages(e.Body)
		}
		l.events = append(l.events, e)
	}
}
