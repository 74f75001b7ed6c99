package delegate

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/mcpname"
	"tenon/internal/textfile"
	"tenon/internal/yamlfile"
)

// An Agent is a kind of subagent.
type Agent struct {
	Name, Description, Instructions string
	// Tools is nil for all.
	Tools []string
	// Model is a role, a model's id, or "" for the parent's.
	Model string
	// Worktree gives it a copy of the files, whose changes are applied when it has finished.
	Worktree bool
	readOnly bool
}

//go:embed explore.md
var exploreInstructions string

func explorer() Agent {
	return Agent{
		Name: "explore", Description: "reads and searches the code, and answers a question about it", Instructions: exploreInstructions,
		Tools: []string{"read", "grep", "glob", "sh", "recall"}, Model: "explore", readOnly: true,
	}
}

// toolNames maps each name that a file may use, Claude Code's too, to the tools that it stands for.
var toolNames = map[string]string{
	"read": "read", "ls": "read", "grep": "grep", "glob": "glob", "todo": "todo", "todowrite": "todo",
	"fetch": "fetch", "webfetch": "fetch", "web_search": "web_search", "websearch": "web_search",
	"write": "write", "edit": "edit apply_patch", "multiedit": "edit apply_patch", "apply_patch": "edit apply_patch",
	"sh": "sh job", "bash": "sh job", "job": "job", "give_up": "give_up", "skill": "skill", "recall": "recall", "remember": "remember",
}

// writes reports whether the agent can change files.
func (a Agent) writes() bool {
	writers := []string{"write", "edit", "sh", "remember"}
	return !a.readOnly && (a.Tools == nil || slices.ContainsFunc(a.Tools, func(name string) bool {
		return slices.Contains(writers, name) || strings.HasPrefix(name, mcpname.Prefix)
	}))
}

// Load returns the built-in explorer and the agents in the folders' Markdown files. A later
// one replaces an earlier one of its name. A file that cannot be used is left out with a warning.
func Load(folders ...string) (agents []Agent, warnings []string) {
	agents = []Agent{explorer()}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			if !strings.EqualFold(filepath.Ext(path), ".md") || strings.EqualFold(entry.Name(), "README.md") {
				continue
			}
			agent, err := readAgent(path)
			if err != nil {
				warnings = append(warnings, fmt.Sprintf("ignored the agent in %s: %v", path, err))
				continue
			}
			agents = append(slices.DeleteFunc(agents, func(a Agent) bool { return a.Name == agent.Name }), agent)
		}
	}
	return agents, warnings
}

func readAgent(path string) (Agent, error) {
	const maxBytes = 64 << 10
	state, err := textfile.Load(path)
	if err != nil {
		return Agent{}, err
	} else if state.Link || len(state.Data) > maxBytes {
		return Agent{}, errors.New("it must be a plain file of at most 64 KiB")
	}
	text, err := textfile.Decode(state.Data)
	if err != nil {
		return Agent{}, fmt.Errorf("it %w", err)
	}
	head, body := textfile.FrontMatter(text)
	if head == "" {
		return Agent{}, errors.New("it must start with its name and description between two lines of ---")
	}
	var fields map[string]any
	if err := yamlfile.Decode(head, &fields); err != nil {
		return Agent{}, err
	}
	a := Agent{Name: strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), Instructions: body}
	for key, value := range fields {
		if value == nil {
			continue
		}
		if err := a.set(key, strings.TrimSpace(fmt.Sprint(value))); err != nil {
			return Agent{}, err
		}
	}
	if a.Description == "" {
		return Agent{}, errors.New("it needs a description, by which the model chooses it")
	}
	return a, nil
}

func (a *Agent) set(key, value string) error {
	switch lower := strings.ToLower(value); key {
	case "name":
		a.Name = cmp.Or(lower, a.Name)
	case "description":
		a.Description = strings.Join(strings.Fields(value), " ")
	case "model":
		if lower != "inherit" {
			a.Model = value
		}
	case "isolation":
		if a.Worktree = lower == "worktree"; !a.Worktree && lower != "none" {
			return fmt.Errorf("isolation is worktree or none, not %q", value)
		}
	case "tools":
		a.Tools = []string{}
		for name := range strings.FieldsFuncSeq(lower, func(r rune) bool { return strings.ContainsRune("[], \n", r) }) {
			if strings.HasPrefix(name, mcpname.Prefix) {
				a.Tools = append(a.Tools, name)
			} else if toolNames[name] == "" {
				return fmt.Errorf("%q is not one of the tools read, grep, glob, write, edit, sh, todo, fetch and web_search, nor mcp__SERVER", name)
			}
			a.Tools = append(a.Tools, strings.Fields(toolNames[name])...)
		}
	case "color": // other programs read these files too
	default:
		// To pass over a key could give the agent a tool that it was meant to lack.
		return fmt.Errorf("unknown key %q; the keys are name, description, tools, model and isolation", key)
	}
	return nil
}
