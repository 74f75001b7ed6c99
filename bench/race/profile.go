//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"tenon/internal/eval/peer"
)

type (
	Profile = peer.Profile
	vars    = peer.Vars
)

func toJSON(v any) string { return peer.JSON(v) }

// loadProfiles reads the profiles at path, or the built-in ones if path is empty.
func loadProfiles(path string) ([]Profile, error) {
	if path == "" {
		return peer.Presets()
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return peer.Parse(string(data))
}

func findProfile(profiles []Profile, name string) (Profile, error) {
	for _, p := range profiles {
		if p.Name == name {
			return p, nil
		}
	}
	return Profile{}, fmt.Errorf("no profile named %q", name)
}

// translate turns a step into the reply that this agent understands.
func translate(p Profile, s Step, repo string) (reply, error) {
	switch s.Do {
	case "text":
		return reply{text: s.Text}, nil
	case "tool":
		if s.Name == "" {
			return reply{}, fmt.Errorf("a tool step needs a name")
		}
		return reply{tool: s.Name, args: peer.Compact(s.Args)}, nil
	}
	tool, ok := p.Tools[s.Do]
	if !ok {
		return reply{}, fmt.Errorf("profile %s has no tool for %q", p.Name, s.Do)
	}
	v := vars{
		"command": s.Command, "path": s.Path, "abspath": filepath.Join(repo, s.Path),
		"old": s.Old, "new": s.New, "content": s.Content, "pattern": s.Pattern,
	}
	if tool.Input != "" {
		return reply{tool: tool.Name, args: v.Expand(tool.Input), freeform: true}, nil
	}
	return reply{tool: tool.Name, args: v.ExpandJSON(tool.Args)}, nil
}
