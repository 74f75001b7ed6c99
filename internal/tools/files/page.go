package files

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"tenon/internal/clip"
	"tenon/internal/textfile"
)

const (
	// footerBytes is the room that a page leaves for the way to the next.
	footerBytes = 100
	// clipBytes is how much is shown of a line that no page could hold.
	clipBytes = 1000
)

// A page is a run of numbered lines, out of a file's total.
type page struct {
	text  string
	total int
	// whole holds the numbers of the lines that were not clipped.
	whole []int
}

// paginate returns the page of at most size bytes that starts at line offset. A
// limit of 0 is none.
func paginate(text string, offset, limit, size int) (page, error) {
	p := page{total: countLines(text)}
	if text == "" {
		return page{text: "[empty file]"}, nil
	}
	if offset > p.total {
		return page{}, fmt.Errorf("has only %s, so offset %d is past its end", clip.Count(p.total, "line"), offset)
	}
	var out strings.Builder
	n, room := 0, size-footerBytes
	for line := range strings.Lines(text) {
		if n++; n < offset {
			continue
		}
		numbered := textfile.Numbered(n, line[:min(len(line), size)])
		fits := len(numbered) < room
		if !fits {
			numbered = clipped(n, line)
		}
		if n > offset && (n-offset == limit || out.Len()+len(numbered) >= room) {
			fmt.Fprintf(&out, "[lines %d-%d of %d; go on with offset %d]", offset, n-1, p.total, n)
			break
		}
		out.WriteString(numbered + "\n")
		if fits {
			p.whole = append(p.whole, n)
		}
	}
	p.text = strings.TrimSuffix(out.String(), "\n")
	return p, nil
}

func clipped(n int, line string) string {
	shown := textfile.Clip(line, clipBytes)
	return fmt.Sprintf("%s… [clipped from %d characters; for more, sh: sed -n %dp FILE | cut -b %d-%d]",
		textfile.Numbered(n, shown), utf8.RuneCountInString(strings.TrimRight(line, "\r\n")), n, len(shown)+1, 4*clipBytes)
}

// coverage remembers which lines of each partly read file were shown. It is safe
// for concurrent use, and pages may come in any order.
type coverage struct {
	mu    sync.Mutex
	files map[string]partial
}

type partial struct {
	id    string
	shown []bool
}

// add notes a page of the content id, and reports whether it completes that content.
func (c *coverage) add(path, id string, p page) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	file := c.files[path]
	if file.id != id {
		file = partial{id, make([]bool, p.total)}
	}
	for _, n := range p.whole {
		file.shown[n-1] = true
	}
	if !slices.Contains(file.shown, false) {
		delete(c.files, path)
		return true
	}
	if c.files == nil {
		c.files = map[string]partial{}
	}
	c.files[path] = file
	return false
}
