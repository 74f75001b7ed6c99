package sandbox

import (
	"fmt"
	"sync"
)

// Of a command's output, this much of the start and of the end is kept.
const (
	headCap = 4 << 20
	tailCap = 256 << 10
)

// A capture is a writer that holds a bounded part of what it is given.
type capture struct {
	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total += int64(len(p))
	if len(c.head) > tailCap && cap(c.head) < headCap {
		// One allocation with room for the tail leaves no garbage behind a flood.
		c.head = append(make([]byte, 0, headCap+2*tailCap), c.head...)
	}
	n := min(len(p), headCap-len(c.head))
	c.head = append(c.head, p[:n]...)
	if len(c.tail) > 2*tailCap {
		c.tail = c.tail[:copy(c.tail, c.tail[len(c.tail)-tailCap:])]
	}
	c.tail = append(c.tail, p[n:]...)
	return len(p), nil
}

// take returns what was kept, and starts afresh.
func (c *capture) take() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept, tail := c.head, c.tail[max(0, len(c.tail)-tailCap):]
	if dropped := c.total - int64(len(kept)+len(tail)); dropped > 0 {
		kept = fmt.Appendf(kept, "\n[… %d bytes were not kept …]\n", dropped)
	}
	c.head, c.tail, c.total = nil, nil, 0
	return append(kept, tail...)
}
