package policy

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/places"
	"tenon/internal/policy/argv"
	"tenon/internal/policy/effect"
	"tenon/internal/policy/script"
	"tenon/internal/workspace"
)

// grants returns what the sandbox opens for a command: its needs, the standing
// grants, and what it plainly needs if the user vouches for it.
func (j *judgement) grants(vouched bool) []places.Grant {
	var asked, offered []places.Grant
	for _, r := range slices.Concat(j.Allow, j.approved) {
		if r.family != familyNeeds || strings.HasSuffix(r.specifier, ":*") {
			continue
		}
		if g, err := j.Places.ParseGrant(r.specifier); err == nil {
			offered = append(offered, g)
		}
	}
	for _, s := range j.steps {
		if s.need != nil {
			asked = append(asked, *s.need)
			continue
		}
		for _, key := range s.effect.Settings {
			offered = append(offered, places.Grant{Kind: places.GitSetting, Value: key})
		}
		offered = append(offered, j.pathGrants(s)...)
		if vouched && s.effect.Signs {
			offered = slices.Concat(offered, j.credentialGrants(s), j.remoteGrants(s))
		}
	}
	for _, g := range offered {
		if !slices.Contains(asked, g) && j.closed(g) == "" && !j.withheld(g) {
			asked = append(asked, g)
		}
	}
	return asked
}

// withheld reports whether a rule keeps a grant from being given unasked.
func (j *judgement) withheld(g places.Grant) bool {
	return j.first(slices.Concat(j.Deny, j.Ask), &step{need: &g}, func(r Rule, s *step) bool {
		return r.family == familyNeeds && j.restricts(r, s)
	}) != nil
}

// pathGrants opens the paths outside the workspace that a step names, if the user
// agreed to the step itself and did not just pass Yes.
func (j *judgement) pathGrants(s *step) []places.Grant {
	if s.verdict != Ask && s.by == nil {
		return nil
	}
	var grants []places.Grant
	for _, f := range s.files {
		if !f.writes() || !argv.Known(f.path) || workspace.Within(j.Places.Root, f.path) || j.isTemp(f) || script.IsStream(f.named) {
			continue
		}
		g := places.Grant{Kind: places.Path, Value: f.path}
		// To remove a file, or to replace it as sed -i does, is to write its folder.
		if parent := (places.Grant{Kind: places.Path, Value: filepath.Dir(f.path)}); (f.op >= effect.Move || f.op == effect.Edit) && j.closed(parent) == "" {
			g = parent
		} else if parent.Value = nearestFolder(f.path); !exists(f.path) && makers.Has(s.program()) && j.writesOnlyWhatItNames() &&
			j.closed(parent) == "" && !j.withheld(parent) && !holdsAny(parent.Value, j.credentialPaths()) {
			g = parent
		}
		grants = append(grants, g)
	}
	return grants
}

// makers fail or do something else if their target is there, so it cannot be made for them.
const makers argv.List = "mkdir mkfifo ln cp mv"

// program returns the name of a step's command, or "" if something can change which code runs.
func (s *step) program() string {
	if s.command == nil || len(s.command.Env) > 0 || len(s.command.Args) == 0 {
		return ""
	}
	return s.command.Args[0]
}

// writesOnlyWhatItNames reports whether a folder can be opened for a call without
// letting it write more than the user was shown.
func (j *judgement) writesOnlyWhatItNames() bool {
	return !slices.ContainsFunc(j.steps, func(s *step) bool {
		return s.doubt || s.command != nil && s.class != ReadOnly && !(makers+" touch chmod").Has(s.program())
	})
}

func nearestFolder(path string) string {
	for !exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return path
}

// credentialGrants opens the credentials and agents that a command signs in with,
// unless something else in the script could get at them.
func (j *judgement) credentialGrants(s *step) []places.Grant {
	var grants []places.Grant
	credentials, agents := j.credentials.get(j.Places.Credentials), j.agents.get(j.Places.Agents)
	for name := range strings.FieldsSeq(string(s.effect.Trusted)) {
		g := places.Grant{Kind: places.Credential, Value: name}
		if j.withheld(g) || slices.ContainsFunc(j.steps, func(other *step) bool { return j.couldLeak(other, name) }) {
			continue
		}
		if _, ok := credentials[name]; ok { // some agents have no files
			grants = append(grants, g)
		}
		for _, socket := range agents[name] {
			if exists(socket) {
				grants = append(grants, places.Grant{Kind: places.Socket, Value: socket})
			}
		}
	}
	return grants
}

func (j *judgement) couldLeak(s *step, credential string) bool {
	exposes := func(f file) bool {
		return f.op != effect.Look && (j.isSecret(f) || !argv.Bounded(f.path) ||
			!f.writes() && holdsAny(strings.TrimSuffix(f.path, argv.Some), j.credentialPaths()))
	}
	if s.doubt || slices.ContainsFunc(s.files, exposes) {
		return true
	}
	// A search with no operand reads its working folder.
	return s.command != nil && !s.effect.Trusted.Has(credential) &&
		(s.class != ReadOnly || !s.command.Inert && (holdsAny(s.command.Dir, j.credentialPaths()) || j.isCredential(s.command.Dir)))
}

// remoteGrants opens the repositories on this machine that a command pushes to.
func (j *judgement) remoteGrants(s *step) []places.Grant {
	var grants []places.Grant
	for _, remote := range s.effect.Remotes {
		path := script.Resolve(s.effect.Dir, script.Join(s.effect.Dir, strings.TrimPrefix(remote, "file://")))
		if url := j.remoteURL(remote); url != "" {
			path = script.Resolve(j.Places.Root, script.Join(j.Places.Root, strings.TrimPrefix(url, "file://")))
		}
		for _, dir := range []string{path, path + ".git", filepath.Join(path, ".git")} {
			if exists(filepath.Join(dir, "objects")) && exists(filepath.Join(dir, "HEAD")) {
				grants = append(grants, places.Grant{Kind: places.Path, Value: dir})
			}
		}
	}
	return grants
}

// remoteURL returns where the repository's config sends pushes to a remote, or "".
func (j *judgement) remoteURL(name string) string {
	if len(j.Places.GitDirs) == 0 {
		return ""
	}
	config, _ := os.ReadFile(filepath.Join(j.Places.GitDirs[len(j.Places.GitDirs)-1], "config"))
	_, section, _ := strings.Cut(string(config), `[remote "`+name+`"]`)
	section, _, _ = strings.Cut(section, "\n[")
	urls := map[string]string{}
	for line := range strings.Lines(section) {
		key, value, _ := strings.Cut(line, "=")
		urls[strings.TrimSpace(key)] = strings.Trim(value, " \t\r\n\"")
	}
	return workspace.ExpandHome(j.Places.Home, cmp.Or(urls["pushurl"], urls["url"]))
}
