package fleet

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"tenon/internal/clip"
	"tenon/internal/textfile"
)

const (
	maxPersonaBytes = 32 << 10
	recentRuns      = 5

	genericPersona = "You look after this repository. Make one small, safe improvement at a time."
	unattended     = "Nobody is watching, and nobody can answer a question. Your changes are committed for you if the checks pass, " +
		"and are never pushed by you. If nothing needs doing, change nothing and say so."
)

// persona returns an agent's instructions, from the repository's own files and no others.
func persona(root *os.Root, agent string) string {
	read := func(name string) string {
		data, _ := root.ReadFile(name)
		text, _ := textfile.Decode(data)
		_, body := textfile.FrontMatter(text)
		return strings.TrimSpace(textfile.Clip(textfile.Visible(body), maxPersonaBytes))
	}
	parts := []string{cmp.Or(read(path.Join("agents", "agent-"+agent+".md")), genericPersona), unattended}
	name := path.Join(".kaizen/agents", agent, "memory.md")
	if memory := read(name); memory != "" {
		parts = append(parts, "Your own notes, from "+name+":\n\n"+memory)
	}
	if runs := readRecords(root, agent); len(runs) > 0 {
		lines := []string{"Your last runs:"}
		for _, r := range runs[max(0, len(runs)-recentRuns):] {
			lines = append(lines, fmt.Sprintf("%s %s: %s", r.Timestamp.Format(time.DateOnly), r.Outcome(), clip.Line(r.Metadata.Title+". "+r.Metadata.Reason, 200)))
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	return strings.Join(parts, "\n\n")
}
