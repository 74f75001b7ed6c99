package textfile

import (
	"fmt"
	"strings"

	"tenon/internal/linediff"
)

// Diff returns a unified diff between two states of the file name.
func Diff(name string, was, now State) string {
	before, err := Decode(was.Data)
	after, errToo := Decode(now.Data)
	from, to := was.label("a/", name), now.label("b/", name)
	if err != nil || errToo != nil {
		return fmt.Sprintf("Binary files %s and %s differ\n", from, to)
	}
	return linediff.Unified(from, to, before, after)
}

func (s State) label(side, name string) string {
	if !s.Exists {
		return "/dev/null"
	}
	return side + strings.TrimPrefix(name, "/")
}
