package prompt

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

// maxInstructionBytes is the most of one file that goes into the prompt.
const maxInstructionBytes = 64 << 10

// Instructions returns the AGENTS.md files from the root down to the working
// folder. A folder that has none may have a CLAUDE.md instead.
func Instructions(w *workspace.Workspace) (text string, warnings []string) {
	var sections []string
	for dir := w.Dir; ; dir = filepath.Dir(dir) {
		if path := instructionFile(dir); path != "" {
			body, err := section(w.Root, path)
			if err != nil {
				warnings = append(warnings, fmt.Sprintf("%s %v", path, err))
			}
			if body != "" {
				sections = append(sections, body)
			}
		}
		if dir == w.Root {
			break
		}
	}
	slices.Reverse(sections)
	return strings.Join(sections, "\n\n"), warnings
}

func section(root, path string) (string, error) {
	body, err := readInstructions(root, path)
	if body != "" {
		body = fmt.Sprintf("Project instructions from %s:\n\n%s", workspace.Display(root, path), body)
	}
	return body, err
}

// instructionFile takes any letter case, so that a project means the same on every file system.
func instructionFile(dir string) string {
	entries, _ := os.ReadDir(dir)
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), name) }); i >= 0 {
			return filepath.Join(dir, entries[i].Name())
		}
	}
	return ""
}

// readInstructions may return both text and an error, which reads well after the path.
func readInstructions(root, path string) (string, error) {
	target, err := workspace.Resolve(root, path)
	if err != nil {
		return "", err
	}
	if !workspace.Within(root, target) {
		// A cloned repository could otherwise send any of the user's files to the model.
		return "", errors.New("is a link that leaves the workspace, so it was not read")
	}
	state, err := textfile.Load(target)
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(state.Data)
	text = strings.TrimSpace(strings.ReplaceAll(textfile.Visible(text), "\r\n", "\n"))
	if len(text) > maxInstructionBytes {
		return textfile.Clip(text, maxInstructionBytes) + "\n[The file goes on; read the rest if you need it.]",
			fmt.Errorf("is over %d KiB, so only its start is in the prompt; shorten it", maxInstructionBytes>>10)
	}
	return text, err
}
