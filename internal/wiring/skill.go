package wiring

import (
	"path/filepath"
	"strings"

	"tenon/internal/textfile"
)

const (
	skillName = "tenon-survey"
	// skillMark, in a skill's front matter, tells Tenon's own from another of that name.
	skillMark = "installed-by: tenon"

	skillHead = "---\nname: " + skillName + "\n" +
		"description: Map a codebase into Tenon's checked memory, with subsystems, claims and findings that cite their evidence. " +
		"Use it when asked to survey, map or audit a repository, or to go on with a survey.\n" +
		"metadata:\n  " + skillMark + "\n---\n\n"
)

// Skill returns the text of SKILL.md.
func (m Machine) Skill() string { return skillHead + strings.TrimSpace(m.Method) + "\n" }

func (s skillFolder) file() string { return filepath.Join(s.path, skillName, "SKILL.md") }

func isOwnSkill(data []byte) bool {
	text, _ := textfile.Decode(data)
	head, _ := textfile.FrontMatter(text)
	return strings.Contains(head, skillMark)
}

// isCurrentSkill passes over line ends, which git may have changed in a project's copy.
func (m Machine) isCurrentSkill(data []byte) bool {
	text, _ := textfile.Decode(data)
	return strings.ReplaceAll(text, "\r\n", "\n") == m.Skill()
}
