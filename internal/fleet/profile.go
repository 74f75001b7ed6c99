package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const defaultProfile = "green-commit-only"

// A Profile is all that a job may do. Only the operator can define one.
type Profile struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Tools       []string `json:"tools"`
	// Mode is plan (only reading), default (only what Allow lists) or accept-edits (also all ordinary work).
	Mode  string   `json:"mode"`
	Allow []string `json:"allow,omitempty"`
	Deny  []string `json:"deny,omitempty"`
	// Network lets commands reach it.
	Network bool `json:"network"`
}

// Profiles are the stock ones and the operator's.
type Profiles []Profile

func stockProfiles() Profiles {
	reading := []string{"read", "grep", "glob", "sh", "recall", "skill"}
	return Profiles{
		{Name: "read-only", Description: "read and report; change nothing", Tools: reading, Mode: "plan"},
		{
			Name: defaultProfile, Description: "edit, test and commit locally; never push (the default)", Mode: "accept-edits",
			Tools: slices.Concat(reading, []string{"write", "edit", "apply_patch", "job", "remember"}), Deny: []string{"sh(git push*)"},
		},
	}
}

// Names lists them.
func (all Profiles) Names() (names []string) {
	for _, p := range all {
		names = append(names, p.Name)
	}
	return names
}

// Get takes "" for the default.
func (all Profiles) Get(name string) (Profile, error) {
	if i := slices.IndexFunc(all, func(p Profile) bool { return strings.EqualFold(p.Name, cmp.Or(name, defaultProfile)) }); i >= 0 {
		return all[i], nil
	}
	return Profile{}, fmt.Errorf("there is no profile %q; use one of %s", name, strings.Join(all.Names(), ", "))
}
