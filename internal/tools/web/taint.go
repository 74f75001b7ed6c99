package web

import (
	"slices"
	"strings"
	"sync"

	"tenon/event"
)

const (
	// A command that is shorter than shortest occurs in pages by chance.
	shortest = 10
	// stretch is how much of a longer command must match.
	stretch = 32
)

// Taint folds what was fetched, to tell the commands that repeat it. A page that anyone
// can write may have talked the model into them. It is safe for concurrent use.
type Taint struct {
	mu sync.Mutex
	// pages are fetched texts, and known those that the user or the model had before.
	pages, known []string
}

// Trust makes a text one that commands may repeat.
func (t *Taint) Trust(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.known = append(t.known, text)
}

// Apply takes in the next event of a session.
func (t *Taint) Apply(body event.Body) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch b := body.(type) {
	case event.Call:
		if b.Name == "sh" && t.pages == nil {
			t.known = append(t.known, b.Title)
		}
	case event.Act:
		if b.Fetched != "" {
			t.pages = append(t.pages, plain(b.Fetched))
		}
	case event.CallResult:
		if b.Fetched {
			t.pages = append(t.pages, plain(b.Text))
		}
	}
}

// Any reports whether anything has been fetched.
func (t *Taint) Any() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.pages != nil
}

// Repeats reports whether a command, or one of its parts, comes from a fetched text.
func (t *Taint) Repeats(command string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pages == nil {
		return false
	}
	var known string
	return slices.ContainsFunc(pieces(command), func(piece string) bool {
		if !slices.ContainsFunc(t.pages, func(page string) bool { return strings.Contains(page, piece) }) {
			return false
		}
		if known == "" {
			known = plain(strings.Join(t.known, "\x00"))
		}
		return !strings.Contains(known, piece)
	})
}

// pieces returns the command, its parts, and overlapping stretches of the long ones.
func pieces(command string) (all []string) {
	parts := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(";&|\n()", r) })
	for _, part := range append(parts, command) {
		if part = plain(part); len(part) >= shortest {
			all = append(all, part)
		}
		for i := 0; i+stretch <= len(part); i += stretch / 4 {
			all = append(all, part[i:i+stretch])
		}
	}
	return all
}

var unquote = strings.NewReplacer(`"`, "", `'`, "", "`", "", `\`, "", "&lt;", "<", "&gt;", ">", "&amp;", "&")

// plain drops what a model may change without changing a command: quotes and spacing.
func plain(text string) string { return strings.Join(strings.Fields(unquote.Replace(text)), " ") }
