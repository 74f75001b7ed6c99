package workspace

import (
	"fmt"
	"io/fs"
	"time"

	"tenon/internal/parallel"
)

// A stamp is the status of a file or link. It is zero for anything else.
type stamp struct {
	size int64
	// modified and changed are in Unix nanoseconds. No program can set changed.
	modified, changed int64
	inode             uint64
	mode              fs.FileMode
}

func (s stamp) exists() bool { return s != stamp{} }

// settledBy reports whether a write after t would have given another stamp.
func (s stamp) settledBy(t time.Time) bool { return s.exists() && settled(s.changed, t) }

// settled reports whether a file time lies before t for certain, given that file
// systems round times down: to a clock tick, or to one or two seconds.
func settled(nanos int64, t time.Time) bool {
	tick := 20 * time.Millisecond
	if nanos%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return nanos != 0 && nanos < t.Add(-tick).UnixNano()
}

// unreadID stands in for the id of a file that was not read. It changes with the status.
func (s stamp) unreadID() string { return fmt.Sprintf("%s%d-%d", unread, s.size, s.modified) }

const unread = "unread-"

// MadeAfter reports whether what is at path was made after t, as far as the file system tells.
func MadeAfter(path string, t time.Time) bool { return birthOf(path) >= t.UnixNano() }

// Stamps returns, for each of a folder's files, a number that changes whenever the file
// does. It is 0 for one that is missing, or too new to be sure of.
func Stamps(dir string, names []string) []uint64 {
	stamps, now := make([]uint64, len(names)), time.Now()
	parallel.Chunks(len(names), chunkFiles, func(from, to int) {
		folder := folderCache{root: dir}
		defer folder.close()
		for i := from; i < to; i++ {
			if s := folder.stamp(names[i]); s.settledBy(now) {
				const prime = 1099511628211
				stamps[i] = ((uint64(s.changed)*prime+uint64(s.modified))*prime+uint64(s.size))*prime + s.inode
			}
		}
	})
	return stamps
}

// FolderStamp returns a text that changes whenever a folder's names do, or "" if it is too new to be sure of.
func FolderStamp(path string) string {
	if nanos := changeTime(path); settled(nanos, time.Now()) {
		return fmt.Sprint(nanos)
	}
	return ""
}
