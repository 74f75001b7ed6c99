package checkpoint

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"strings"

	"tenon/event"
	"tenon/internal/linediff"
	"tenon/internal/textfile"
)

// Diff returns a change as a patch in git's format, with name for its path. That is
// "" if only permissions changed that git does not know.
func (s Store) Diff(name string, c event.Change) string {
	if c.Before.ID != "" && c.After.ID != "" && c.Before.Link != c.After.Link {
		return s.Diff(name, event.Change{Before: c.Before}) + s.Diff(name, event.Change{After: c.After})
	}
	from, to := label("a/", name), label("b/", name)
	header := fmt.Sprintf("diff --git %s %s\n", from, to)
	switch before, after := gitMode(c.Before), gitMode(c.After); {
	case c.Before.ID == "":
		header, from = header+"new file mode "+after+"\n", "/dev/null"
	case c.After.ID == "":
		header, to = header+"deleted file mode "+before+"\n", "/dev/null"
	case before != after:
		header += "old mode " + before + "\nnew mode " + after + "\n"
	case c.Before.ID == c.After.ID:
		return ""
	}
	if c.Before.ID == c.After.ID {
		return header
	}
	was, err := s.state(c.Before)
	now, errToo := s.state(c.After)
	if err != nil || errToo != nil {
		return header + "The contents were too large to keep, or have been pruned\n"
	}
	before, err := patchText(was.Data)
	after, errToo := patchText(now.Data)
	if err != nil || errToo != nil {
		none := strings.Repeat("0", 40) // without this line, git apply passes over the file in silence
		return header + fmt.Sprintf("index %s..%s\nBinary files %s and %s differ\n", cmp.Or(c.Before.ID, none), cmp.Or(c.After.ID, none), from, to)
	}
	return header + linediff.Unified(from, to, before, after)
}

// patchText keeps a UTF-8 byte order mark, without which the first line would not apply.
func patchText(data []byte) (string, error) {
	text, err := textfile.Decode(data)
	if bytes.HasPrefix(data, []byte("\uFEFF")) {
		text = string(data)
	}
	return text, err
}

// label quotes a name as git does.
func label(side, name string) string {
	name = side + strings.TrimPrefix(name, "/")
	var quoted strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || c == '"' || c == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, c)
		} else {
			quoted.WriteByte(c)
		}
	}
	if quoted.Len() == len(name) {
		return name
	}
	return `"` + quoted.String() + `"`
}

// Text returns a file's text, which is "" if there is no file.
func (s Store) Text(f event.File) (string, error) {
	state, err := s.state(f)
	if err != nil {
		return "", err
	}
	return textfile.Decode(state.Data)
}

func (s Store) state(f event.File) (textfile.State, error) {
	if f.ID == "" {
		return textfile.State{}, nil
	}
	data, err := s.Get(f.ID)
	return textfile.State{Exists: true, Link: f.Link, Data: data, Perm: fs.FileMode(f.Perm)}, err
}

func gitMode(f event.File) string {
	switch {
	case f.Link:
		return "120000"
	case f.Perm&0o100 != 0:
		return "100755"
	}
	return "100644"
}
