package checkpoint

import (
	"fmt"
	"io/fs"

	"tenon/event"
	"tenon/internal/textfile"
)

// Diff returns a change as a patch in git's format, with name for its path.
func (s Store) Diff(name string, c event.Change) string {
	header := fmt.Sprintf("diff --git a/%s b/%[1]s\n", name)
	switch before, after := gitMode(c.Before), gitMode(c.After); {
	case c.Before.ID == "":
		header += "new file mode " + after + "\n"
	case c.After.ID == "":
		header += "deleted file mode " + before + "\n"
	case before != after:
		header += "old mode " + before + "\nnew mode " + after + "\n"
	}
	if c.Before.ID == c.After.ID {
		return header
	}
	before, err := s.state(c.Before)
	after, errToo := s.state(c.After)
	if err != nil || errToo != nil {
		return header + "The contents were too large to keep, or have been pruned\n"
	}
	return header + textfile.Diff(name, before, after)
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
