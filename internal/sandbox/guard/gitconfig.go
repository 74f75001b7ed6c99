package guard

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"tenon/internal/places"
)

// sift returns the git config before, with the changes of after that were granted, and
// the keys whose changes were not. What git cannot read or write is not kept.
func (g *Guard) sift(before, after string, granted []string) (kept string, refused []string) {
	old, err1 := g.settings(before)
	changed, err2 := g.settings(after)
	if errors.Join(err1, err2) != nil {
		return before, nil
	}
	all := maps.Clone(old)
	maps.Copy(all, changed)
	var allowed []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		switch {
		case slices.Equal(old[key], changed[key]):
		case slices.ContainsFunc(granted, func(pattern string) bool { return covers(pattern, key) }):
			allowed = append(allowed, key)
		default:
			refused = append(refused, key)
		}
	}
	if refused == nil && granted != nil {
		return after, nil
	}
	if kept, err := g.set(before, allowed, changed); err == nil {
		return kept, refused
	}
	return before, refused
}

// covers reports whether a grant names a key. A wildcard stands only for harmless keys.
func covers(pattern, key string) bool {
	expression := "(?i)^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$"
	matched, _ := regexp.MatchString(expression, key)
	return matched && (!strings.Contains(pattern, "*") || places.HarmlessGitKey(key))
}

func adviseOn(refused []string) string {
	const most = 5
	if len(refused) == 0 {
		return ""
	}
	refused = refused[:min(len(refused), most)]
	advice := " for " + strings.Join(refused, ", ")
	if slices.ContainsFunc(refused, func(key string) bool { return !places.HarmlessGitKey(key) }) {
		return advice + ", which only the user can set"
	}
	return advice + `; to keep it, run the command again with needs ["git:` + strings.Join(refused, `", "git:`) + `"]`
}

// settings returns the values of each key in a config's text.
func (g *Guard) settings(config string) (map[string][]string, error) {
	list, err := g.git(config, "--file", "-", "--no-includes", "--null", "--list")
	values := map[string][]string{}
	for entry := range strings.SplitSeq(list, "\x00") {
		key, value, valued := strings.Cut(entry, "\n")
		if !valued {
			value = "true"
		}
		if key != "" {
			values[key] = append(values[key], value)
		}
	}
	return values, err
}

// set returns config with the keys set to their values. It works on a copy, out of the commands' reach.
func (g *Guard) set(config string, keys []string, values map[string][]string) (string, error) {
	if len(keys) == 0 {
		return config, nil
	}
	folder, err := g.newFolder("config-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder)
	file := filepath.Join(folder, "config")
	errs := []error{os.WriteFile(file, []byte(config), 0o600)}
	for _, key := range keys {
		_, _ = g.git("", "--file", file, "--unset-all", "--", key) // fails if the key is new
		for _, value := range values[key] {
			_, err := g.git("", "--file", file, "--add", "--", key, value)
			errs = append(errs, err)
		}
	}
	data, err := os.ReadFile(file)
	return string(data), errors.Join(append(errs, err)...)
}

// git runs git config outside any repository, and with none of the user's settings.
func (g *Guard) git(stdin string, args ...string) (string, error) {
	program, err := g.Git()
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, append([]string{"config"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdin = "/", []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_DIR=" + os.DevNull}, strings.NewReader(stdin)
	out, err := cmd.Output()
	return string(out), err
}
