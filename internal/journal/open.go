package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"tenon/event"
	"tenon/internal/parallel"
	"tenon/internal/textfile"
)

// ErrInUse is the error of a session that another process has open.
var ErrInUse = errors.New("is in use by another tenon process")

// lockPatience outlasts a reader's look at the lock, and a process that only adds a note.
const lockPatience = 300 * time.Millisecond

func lock(folder string) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	l := flock.New(filepath.Join(folder, lockName))
	if _, err := l.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("session %s %w; join it with tenon --attach %[1]s, or end it with tenon sessions stop %[1]s", filepath.Base(folder), ErrInUse)
	} else if err != nil {
		return nil, err
	}
	return l, nil
}

// open locks the session in folder and reads its log. It also returns the
// numbers of the lines that it had to leave out.
func open(folder string) (l *Log, damaged []int, err error) {
	l = &Log{ID: filepath.Base(folder), Blobs: blobsOf(folder), grown: make(chan struct{})}
	if l.lock, err = lock(folder); err != nil {
		return nil, nil, err
	}
	if l.file, err = os.OpenFile(filepath.Join(folder, logName), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
		return nil, nil, errors.Join(err, l.lock.Unlock())
	}
	if info, err := l.file.Stat(); err == nil && info.Size() > 0 {
		l.worked = info.ModTime()
	}
	if damaged, err = l.load(l.file); err != nil {
		return nil, nil, errors.Join(err, l.Close())
	}
	return l, damaged, nil
}

// load reads a piece at a time, so that a long journal is not held twice.
func (l *Log) load(from io.Reader) (damaged []int, err error) {
	const pieceBytes = 256 << 10
	var piece bytes.Buffer
	for lines, more := 0, true; more; {
		n, err := piece.ReadFrom(io.LimitReader(from, pieceBytes))
		if err != nil {
			return nil, err
		}
		end := bytes.LastIndexByte(piece.Bytes(), '\n') + 1
		if more = n == pieceBytes; !more {
			l.torn, end = end < piece.Len(), piece.Len()
		}
		data := piece.Next(end)
		events, bad, err := decode(data, l.last())
		if err != nil {
			return nil, fmt.Errorf("session %s %w", l.ID, err)
		}
		for _, e := range events {
			if header, ok := e.Body.(event.Session); ok {
				l.Dir = header.Dir
			}
			e.Body = l.Blobs.LoadImages(e.Body)
			l.events = append(l.events, e)
		}
		for _, line := range bad {
			damaged = append(damaged, lines+line)
		}
		lines += bytes.Count(data, []byte("\n"))
	}
	return damaged, nil
}

// decode returns the events of some lines, numbered above last, and the lines that are none.
func decode(data []byte, last int) (events []event.Event, damaged []int, err error) {
	lines := slices.Collect(bytes.Lines(data))
	all := make([]event.Event, len(lines))
	parallel.Chunks(len(lines), 64, func(from, to int) {
		for i := from; i < to; i++ {
			// A crash can leave zeros where a record should be, and an editor a BOM.
			if lines[i] = bytes.Trim(lines[i], "\x00\ufeff \r\n"); all[i].UnmarshalJSON(lines[i]) != nil {
				all[i].Body = nil
			}
		}
	})
	events = all[:0]
	for i, e := range all {
		if header, ok := e.Body.(event.Session); ok && header.Version > event.Version {
			return nil, nil, fmt.Errorf("was written by a newer tenon (format %d); upgrade to open it", header.Version)
		}
		if e.Body != nil {
			e.Seq = max(e.Seq, last+1)
			events, last = append(events, e), e.Seq
		} else if len(lines[i]) > 0 {
			damaged = append(damaged, i+1)
		}
	}
	return events, damaged, nil
}

// Parse reads a copy of a journal, such as a trace, which must be whole. It has no pictures.
func Parse(data []byte) ([]event.Event, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("it %w", err)
	}
	events, damaged, err := decode([]byte(text), 0)
	switch {
	case err != nil:
		return nil, fmt.Errorf("it %w", err)
	case len(damaged) > 0:
		return nil, fmt.Errorf("line %d is no event", damaged[0])
	}
	return events, nil
}

// Format writes events as Parse reads them.
func Format(events []event.Event) (data []byte) {
	for _, e := range events {
		line, _ := e.MarshalJSON() // a journal has encoded it before
		data = append(append(data, line...), '\n')
	}
	return data
}
