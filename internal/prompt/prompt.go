// Package prompt writes the system prompt.
package prompt

import (
	_ "embed"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"tenon/internal/workspace"
)

//go:embed system.md
var system string

// listingBytes bounds the names of the working folder's entries.
const listingBytes = 300

// System returns the system prompt with more parts. What changes least should come first, for the sake of caches.
func System(parts ...string) string {
	return paragraphs(append([]string{strings.TrimSpace(system)}, parts...)...)
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), "\n\n")
}

// Terms are how the model's work is checked and limited.
type Terms struct {
	Verify    string
	Protected []string
	Planning  bool
	// Stepwise is for a small model, which tends to describe its work in place of doing it.
	Stepwise bool
}

func (t Terms) String() string {
	var checked, protected, limited, paced string
	if t.Verify != "" {
		checked = fmt.Sprintf("When you finish, the harness runs `%s`. The task is done only if that passes.", t.Verify)
	}
	if len(t.Protected) > 0 {
		protected = "You cannot change: " + strings.Join(t.Protected, ", ")
	}
	if t.Planning {
		limited = "This is plan mode: you can read but change nothing. Answer with a plan."
	}
	if t.Stepwise {
		paced = "Make one tool call at a time, with no text before it, and give paths relative to the working folder. Keep your final answer short."
	}
	return paragraphs(checked, protected, limited, paced)
}

// NewTerms announces terms that replace those in the system prompt.
func NewTerms(terms string) string {
	return paragraphs("What you were told of a verify command, protected files or plan mode no longer holds.", terms)
}

// Environment returns a short picture of where and on what terms the model works.
// Any of the texts may be "".
func Environment(w *workspace.Workspace, testCommand, memory, terms string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Started %s on %s in %s", time.Now().Format(time.DateOnly), runtime.GOOS, w.Dir)
	switch {
	case !w.Repo:
		b.WriteString(" (no git)")
	case w.Root == w.Dir:
		b.WriteString(" (git repository)")
	default:
		fmt.Fprintf(&b, " (in the git repository %s)", w.Root)
	}
	fmt.Fprintf(&b, "\nIt held: %s", listing(w.Dir))
	if testCommand != "" {
		fmt.Fprintf(&b, "\nTests: `%s`", testCommand)
	}
	return paragraphs(b.String(), memory, terms)
}

func listing(dir string) string {
	entries, _ := os.ReadDir(dir) // the tools will say why, if it cannot be read
	var names []string
	size := 0
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") || strings.Contains(name, "\n") {
			continue
		}
		if size += len(name) + 2; size > listingBytes {
			names = append(names, "…")
			break
		}
		if entry.IsDir() {
			name += "/"
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return "nothing"
	}
	return strings.Join(names, " ")
}
