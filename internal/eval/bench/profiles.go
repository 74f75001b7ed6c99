package bench

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/eval/peer"
	"tenon/internal/textfile"
)

// Self is the name of Tenon among the agents.
const Self = "tenon"

// Profiles returns those of a file, or the presets for "". Tenon's is first, and is only a name.
func Profiles(file string) ([]peer.Profile, error) {
	all, err := peer.Presets()
	if file != "" {
		var text string
		if text, err = textfile.Read(file); text == "" {
			return nil, cmp.Or(err, errors.New(file+" is missing or empty; make one with --init"))
		}
		all, err = peer.Parse(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	profiles := []peer.Profile{{Name: Self}}
	for _, p := range all {
		switch {
		case p.Name == Self:
		case p.Name == "" || !strings.Contains(strings.Join(p.Run, " "), "{{prompt"):
			return nil, fmt.Errorf("%s: each agent needs a name, and {{prompt}} in its run", file)
		case slices.ContainsFunc(profiles, func(other peer.Profile) bool { return other.Name == p.Name }):
			return nil, fmt.Errorf("%s: two agents are named %s", file, p.Name)
		default:
			profiles = append(profiles, peer.Profile{Name: p.Name, Bin: p.Bin, Env: p.Env, Files: p.Files, Run: p.Run})
		}
	}
	return profiles, nil
}

// Init writes the presets to a new file, for the user to change.
func Init(file string) error {
	profiles, err := Profiles("")
	if err != nil {
		return err
	}
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return fmt.Errorf("%w; name another file with --profiles", err)
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return errors.Join(encoder.Encode(profiles[1:]), out.Close())
}

// Find returns a profile's program: below peers, or at its own path, or else by its last name on PATH.
func Find(p peer.Profile, peers string) (string, error) {
	bin := cmp.Or(p.Bin, p.Name)
	candidates := []string{bin, filepath.Base(bin)}
	if filepath.IsAbs(bin) {
		candidates = candidates[:1]
	} else if peers != "" {
		found, _ := filepath.Glob(filepath.Join(peers, bin))
		candidates = append(found, candidates...)
	}
	for _, name := range candidates {
		if program, err := exec.LookPath(name); err == nil {
			return filepath.Abs(program)
		}
	}
	return "", fmt.Errorf("%s is not installed; put %s on PATH, or give --peers", p.Name, filepath.Base(bin))
}
