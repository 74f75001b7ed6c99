package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"tenon/internal/jsonfile"
	"tenon/internal/suggest"
	"tenon/internal/textfile"
)

const defaultTimeout = time.Minute

// A Script is a hook that is a shell command.
type Script struct {
	File             string
	Event            Event
	Matcher, Command string
	Timeout          time.Duration
	// Unconfined runs it outside the sandbox.
	Unconfined bool
	// Claude marks one of Claude Code's settings, which knows tools by that program's names.
	Claude bool
	// Async runs it in the background, with no say in what happens, and If narrows the calls that it sees.
	Async bool
	If    string

	pattern *regexp.Regexp
}

// Claim spells all that the user must see to trust it.
func (s Script) Claim() string {
	claim := fmt.Sprintf("hook %s %q: %q", s.Event, s.Matcher, s.Command)
	if s.If != "" {
		claim += fmt.Sprintf(" if %q", s.If)
	}
	if s.Async {
		claim += " in the background"
	}
	if s.Unconfined {
		claim += " outside the sandbox"
	}
	return claim
}

type group struct {
	Matcher string
	Hooks   []struct {
		Type, Command string
		Timeout       float64
		Sandbox       *bool
		Async         bool
		If            string
	}
}

// Read returns a file's scripts, in the order of their events. A mistake is an error, since to pass over a hook could let
// through what it guards against. In Claude Code's settings, what only that program has is left out, and named in skipped.
func Read(path string, claude bool) (scripts []Script, skipped []string, err error) {
	groups, err := decode(path, claude)
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		known := slices.IndexFunc(Events(), func(e Event) bool { return strings.EqualFold(string(e), name) })
		if known < 0 && !claude {
			return nil, nil, fmt.Errorf("%s: there is no event %q; the nearest is %s", path, name, suggest.Nearest(name, strings.Fields(strings.Trim(fmt.Sprint(Events()), "[]"))))
		}
		for _, g := range groups[name] {
			for _, h := range g.Hooks {
				isCommand := strings.EqualFold(cmp.Or(h.Type, "command"), "command")
				if known < 0 || claude && !isCommand {
					skipped = append(skipped, strings.TrimSuffix(name+" "+h.Type, " command"))
					continue
				}
				s := Script{
					File: path, Event: Events()[known], Matcher: g.Matcher, Command: h.Command, Claude: claude, Async: h.Async, If: h.If,
					Timeout: cmp.Or(time.Duration(h.Timeout*float64(time.Second)), defaultTimeout), Unconfined: h.Sandbox != nil && !*h.Sandbox,
				}
				err, scripts = errors.Join(err, s.check(isCommand)), append(scripts, s)
			}
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return scripts, slices.Compact(skipped), nil
}

func decode(path string, claude bool) (map[string][]group, error) {
	text, err := textfile.Read(path)
	if err != nil || strings.TrimSpace(text) == "" {
		return nil, err
	}
	if text, err = jsonfile.Standard(text); err != nil {
		return nil, err
	}
	var file struct {
		Version         int
		Schema          string `json:"$schema"`
		Description     string
		Hooks           map[string][]group
		DisableAllHooks bool
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	if !claude {
		decoder.DisallowUnknownFields()
	}
	switch err := decoder.Decode(&file); {
	case file.Version > 1 && !claude:
		return nil, fmt.Errorf("a newer tenon wrote it (format %d); upgrade to read it", file.Version)
	case err != nil:
		return nil, fmt.Errorf(`%w; the shape is {"hooks":{"PreToolUse":[{"matcher":"sh","hooks":[{"type":"command","command":"…"}]}]}}`, err)
	case file.DisableAllHooks:
		return nil, nil
	}
	return file.Hooks, nil
}

func (s *Script) check(isCommand bool) (err error) {
	switch {
	case !isCommand || strings.TrimSpace(s.Command) == "":
		return fmt.Errorf(`a %s hook needs "type": "command" and its command`, s.Event)
	case s.Timeout < 0:
		return fmt.Errorf("the timeout of a %s hook is negative", s.Event)
	}
	s.pattern, err = Matcher(s.Matcher)
	return err
}

// Matcher compiles a matcher: names with | between them, or else a regular expression that may
// match anywhere. "" and "*" match all. Letter case does not count.
func Matcher(text string) (*regexp.Regexp, error) {
	if text == "*" {
		text = ""
	} else if text != "" && !strings.ContainsAny(text, `.*+?^$()[]{}\`) {
		text = "^(" + strings.NewReplacer(",", "|", " ", "").Replace(text) + ")$"
	}
	pattern, err := regexp.Compile("(?i)" + text)
	if err != nil {
		return nil, fmt.Errorf("the matcher is no regular expression: %w", err)
	}
	return pattern, nil
}
