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

// Facts are what sets one session's prompt apart from another's.
type Facts struct {
	Instructions, Environment string
	// Verify is the user's verify command, or "".
	Verify string
	// ReadOnlyShell is set if other commands will be denied.
	ReadOnlyShell bool
}

// System returns the system prompt. What changes least comes first, for the sake of caches.
func System(f Facts) string {
	sections := []string{strings.TrimSpace(system), f.Instructions, f.Environment}
	if f.Verify != "" {
		sections = append(sections, fmt.Sprintf("When you finish, the harness runs `%s`. The task is done only if that passes.", f.Verify))
	}
	if f.ReadOnlyShell {
		sections = append(sections, "In this session sh runs only read-only commands.")
	}
	return strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n\n")
}

// Environment returns a short picture of where the model works. The test command may be "".
func Environment(w *workspace.Workspace, testCommand string) string {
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
	return b.String()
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
