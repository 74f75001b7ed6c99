package sandbox

import "bytes"

// Tail returns the last whole lines that the latest running command has printed, in up to
// limit bytes. They are not redacted.
func (r *Runner) Tail(limit int) []byte {
	var latest *Process
	r.locked(func() {
		for p := range r.processes {
			if !isClosed(p.exited) && (latest == nil || p.number > latest.number) {
				latest = p
			}
		}
	})
	if latest == nil {
		return nil
	}
	return latest.output.peek(limit)
}

// peek leaves out a line that is cut at either end, in which a secret would not be known.
func (c *capture) peek(limit int) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	from := c.head
	if len(c.tail) > 0 {
		from = c.tail
	}
	end := from[max(0, len(from)-limit):]
	if int64(len(end)) < c.total {
		_, end, _ = bytes.Cut(end, []byte("\n"))
	}
	return bytes.Clone(end[:bytes.LastIndexAny(end, "\r\n")+1])
}
