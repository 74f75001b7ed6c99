// Package hint guesses, from what a command printed, what the sandbox kept from it.
package hint

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/places"
	"tenon/internal/sandbox/plan"
)

// An Outcome is how a confined command ended.
type Outcome struct {
	Places  places.Map
	Plan    plan.Plan
	Command string
	Output  []byte
	Failed  bool
	// Mark is in the environment of the session's processes.
	Mark string
}

// Blocked says what the sandbox seems to have blocked and how to ask for it, or
// returns "". A guess opens nothing: the user still decides.
func Blocked(o Outcome) string {
	const end = 32 << 10 // errors are at the start or the end
	text := string(o.Output[:min(len(o.Output), end)])
	if rest := o.Output[len(text):]; len(rest) > 0 {
		text += string(rest[max(0, len(rest)-end):])
	}
	e := evidence{o, text, strings.ToLower(text)}
	guesses := []func() string{e.gitSetting}
	if o.Failed {
		guesses = []func() string{e.made, e.gitSetting, e.socket, e.port, e.network, e.login, e.hidden, e.push, e.write}
	} else if len(o.Output) == 0 && e.namesDotfile() {
		guesses = append(guesses, e.hidden) // what is hidden can look empty
	}
	for _, guess := range guesses {
		if note := guess(); note != "" {
			return note
		}
	}
	return ""
}

// evidence is an outcome with the part of its output that is searched.
type evidence struct {
	Outcome
	text, lower string
}

// says reports whether the output has one of the phrases, which are in lower case.
func (e evidence) says(phrases ...string) bool { return containsAny(e.lower, phrases...) }

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

func ask(what string, needs ...string) string {
	return fmt.Sprintf(`the sandbox seems to have blocked %s; to ask for it, run the command again with needs ["%s"]`,
		what, strings.Join(needs, `", "`))
}

// gitSetting also applies after exit code 0, with which git push -u ends when it cannot record the upstream.
func (e evidence) gitSetting() string {
	if !e.says("could not write config file") || !e.says("busy", "not permitted") {
		return ""
	}
	key := "branch.*"
	if named := regexp.MustCompile(`could not (?:un)?set '([^']+)'`).FindStringSubmatch(e.text); named != nil {
		key = named[1]
	} else if named := regexp.MustCompile(`\bconfig\s+(?:(?:-\S+|set|unset)\s+)*["']?([\w-]+\.[^\s"']+)`).FindStringSubmatch(e.Command); named != nil {
		key = named[1]
	}
	keys := []string{"git:" + key}
	if remote, ok := strings.CutSuffix(key, ".url"); ok && strings.Contains(e.Command, "remote add") {
		keys = append(keys, "git:"+remote+".fetch")
	}
	if !places.HarmlessGitKey(key) {
		return "the sandbox protects git's config, and only the user can set " + key
	}
	return ask("a change to git's config", keys...)
}

// loginFailures has, for a credential, what its programs say when they lack it.
func loginFailures() map[string][]string {
	return map[string][]string{
		"ssh":    {"permission denied (publickey", "host key verification failed"},
		"git":    {"could not read username", "could not read password"},
		"gh":     {"gh auth login", "could not read username"},
		"npm":    {"e401", "e403", "eneedauth", "err_pnpm_fetch_401"},
		"aws":    {"unable to locate credentials"},
		"gcloud": {"gcloud auth login"},
		"docker": {"pull access denied", "no basic auth credentials"},
		"kube":   {"current-context is not set", "localhost:8080 was refused"},
		"cargo":  {"cargo login"},
		"gpg":    {"gpg failed to sign", "no secret key"},
	}
}

func (e evidence) login() string {
	failures := loginFailures()
	for _, name := range slices.Sorted(maps.Keys(failures)) {
		if !e.says(failures[name]...) {
			continue
		}
		var needs []string
		if slices.ContainsFunc(e.Places.Credentials()[name], e.isHidden) {
			needs = append(needs, "credential:"+name)
		}
		if agent := e.agent(name); agent != "" && name != "docker" {
			needs = append(needs, "socket:"+agent)
		}
		if needs != nil {
			return ask("the user's "+name+" login", needs...)
		}
	}
	return ""
}

// agent returns a socket of the named agent that is kept from the command, or "".
func (e evidence) agent(name string) string {
	preferred, _ := plan.Existing(e.Places.Env("SSH_AUTH_SOCK"))
	sockets := e.Places.Agents()[name]
	for _, socket := range append([]string{preferred}, sockets...) {
		if slices.Contains(sockets, socket) && slices.Contains(e.Plan.Agents, socket) {
			return socket
		}
	}
	return ""
}
