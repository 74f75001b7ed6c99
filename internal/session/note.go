package session

import (
	"errors"
	"fmt"
	"strings"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/journal"
)

// maxNoteBytes keeps a note from crowding out the conversation.
const maxNoteBytes = 64 << 10

// AddNote records a note in a journal, whether or not its session is live.
func AddNote(log *journal.Log, n event.Note) error {
	switch n.Source, n.Text = clip.Line(n.Source, 60), strings.TrimSpace(n.Text); {
	case n.Text == "":
		return errors.New("the note is empty")
	case len(n.Text) > maxNoteBytes:
		return fmt.Errorf("the note is over %d KiB; save it to a file, and name that in a note", maxNoteBytes>>10)
	}
	return log.Append(n)
}
