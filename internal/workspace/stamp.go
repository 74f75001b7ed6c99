package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"
	"time"
)

// Files past these sizes are told apart by their status alone.
const (
	maxFileBytes = 32 << 20
	maxScanBytes = 512 << 20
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

// contentID reads the file and returns its blob id. For a file that is too large
// or unreadable, it returns an id that changes with the status.
func (s stamp) contentID(path string, budget *atomic.Int64) string {
	if !s.mode.IsRegular() {
		target, _ := os.Readlink(path)
		return BlobID([]byte(target))
	}
	if s.size <= maxFileBytes && budget.Add(-s.size) >= 0 {
		if data, err := os.ReadFile(path); err == nil {
			return BlobID(data)
		}
	}
	return fmt.Sprintf("unread-%d-%d", s.size, s.modified)
}
