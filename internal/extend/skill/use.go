package skill

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/session"
	"tenon/internal/suggest"
	"tenon/tool"
)

// indexBytes bounds what skills add to a prompt.
const indexBytes = 2_600

func forModel(skills []Skill) []Skill {
	return slices.DeleteFunc(slices.Clone(skills), func(s Skill) bool { return !s.ForModel })
}

// Index lists skills for a system prompt, or returns "". The more there are, the less it says of each.
func Index(skills []Skill) string {
	if skills = forModel(skills); len(skills) == 0 {
		return ""
	}
	text := []string{"Skills. Before you start on a task that one fits, load it with the tool skill:"}
	for i, room := 0, indexBytes; i < len(skills); i++ {
		line := clip.Line(skills[i].Name+": "+skills[i].Description, max(len(skills[i].Name)+2, room/(len(skills)-i)-4))
		if room -= len(line) + 2; room < 0 {
			text = append(text, fmt.Sprintf("and %d more; the tool lists all if you give no name.", len(skills)-i))
			break
		}
		text = append(text, line)
	}
	return strings.Join(text, "\n")
}

type loadArgs struct {
	Name string `json:"name,omitempty"`
}

// Tool returns the tool that loads a skill, or false if the model has none.
func Tool(skills []Skill) (tool.Tool, bool) {
	skills = forModel(skills)
	return tool.New("skill", "Load a skill's instructions. With no name, list the skills.", func(a loadArgs) (tool.Action, error) {
		var names, lines []string
		for _, s := range skills {
			if strings.EqualFold(s.Name, a.Name) {
				return say(s.Name, event.Output{Text: s.Expand(""), Lasting: true}), nil
			}
			names, lines = append(names, s.Name), append(lines, clip.Line(s.Name+": "+s.Description, 300))
		}
		if a.Name != "" {
			return tool.Action{}, fmt.Errorf("there is no skill %q; the nearest name is %s", a.Name, suggest.Nearest(a.Name, names))
		}
		return say("all", event.Output{Text: strings.Join(lines, "\n")}), nil
	}), len(skills) > 0
}

func say(title string, output event.Output) tool.Action {
	return tool.Action{Title: title, Run: func(context.Context) (event.Output, error) { return output, nil }}
}

// Commands returns the skills that the user may call on, as slash commands.
func Commands(skills []Skill) (commands []session.Command) {
	for _, s := range skills {
		if s.ForUser {
			commands = append(commands, session.Command{Name: s.Name, Takes: s.Takes, Help: clip.Line(s.Description, 80),
				Run: func(_ context.Context, args string) (session.Answer, error) {
					return session.Answer{Prompt: s.Expand(args)}, nil
				}})
		}
	}
	return commands
}

// Expand fills in $ARGUMENTS, and $ARGUMENTS[N] and $N for the words that are given. $N counts from 1,
// unless the text has a $0, as Claude Code's newer files do. Arguments that have no place come after the text.
func (s Skill) Expand(args string) string {
	marks, given, placed := regexp.MustCompile(`\$(ARGUMENTS(\[\d+\])?|\d+(\.\d+)?|\{CLAUDE_SKILL_DIR\})`), words(args), false
	fromZero := slices.Contains(marks.FindAllString(s.Body, -1), "$0")
	text := marks.ReplaceAllStringFunc(s.Body, func(mark string) string {
		n, err := strconv.Atoi(strings.Trim(mark, "$ARGUMENTS[]"))
		if !fromZero && mark[1] != 'A' {
			n--
		}
		switch {
		case mark == "${CLAUDE_SKILL_DIR}":
			return filepath.Dir(s.Path)
		case mark == "$ARGUMENTS":
			placed = true
			return args
		case err != nil || n < 0 || n >= len(given):
			return mark
		}
		placed = true
		return given[n]
	})
	if strings.EqualFold(filepath.Base(s.Path), "SKILL.md") {
		text += "\n\nThis skill's own files are in " + filepath.Dir(s.Path)
	}
	if !placed && args != "" {
		text += "\n\n" + args
	}
	return text
}

// words keeps together what is in double quotes.
func words(args string) (all []string) {
	for i, part := range strings.Split(args, `"`) {
		if i%2 == 1 {
			all = append(all, part)
		} else {
			all = append(all, strings.Fields(part)...)
		}
	}
	return all
}
