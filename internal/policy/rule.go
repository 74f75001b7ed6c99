package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/mcpname"
	"tenon/internal/places"
	"tenon/internal/policy/argv"
)

// A Rule matches calls of a tool: all of them, or those that its specifier fits.
type Rule struct {
	Text string
	// ID, Reason and Source, as in "file:line", are told when the rule decides.
	ID, Reason, Source string

	// tool is Tenon's name for the tool, and family the tool whose specifiers it takes.
	tool, family string
	specifier    string
	commands     []wildcard
	path         pathPattern
	host         string
}

const (
	familySh    = "sh"
	familyRead  = "read"
	familyEdit  = "edit"
	familyNeeds = "needs"
	familyFetch = "fetch"
)

// toolNames gives each tool its family and its other spellings, which are Claude Code's.
var toolNames = []struct {
	tool, family string
	others       argv.List
}{
	{"sh", familySh, "Bash"},
	{"read", familyRead, "Read NotebookRead"},
	{"grep", familyRead, "Grep"},
	{"glob", familyRead, "Glob LS"},
	{"edit", familyEdit, "Edit MultiEdit NotebookEdit"},
	{"write", familyEdit, "Write"},
	{"apply_patch", familyEdit, ""},
	{"needs", familyNeeds, ""},
	{"fetch", familyFetch, "WebFetch"},
	{"web_search", "", "WebSearch"},
	{"delegate", "delegate", "Task Agent"},
	{"skill", "skill", "Skill SlashCommand"},
	{"todo", "", "TodoWrite"},
	{"job", "", "BashOutput KillShell"},
	{"give_up", "", ""},
}

func lookUp(name string) (tool, family string) {
	for _, t := range toolNames {
		if t.tool == name || t.others.Has(name) {
			return t.tool, t.family
		}
	}
	if strings.HasPrefix(name, mcpname.Prefix) && name != mcpname.Prefix && !strings.ContainsAny(name, " \t)") {
		return mcpname.Respell(name), ""
	}
	return "", ""
}

// ParseRule reads TOOL or TOOL(SPECIFIER). Its errors say how to mend the rule.
func ParseRule(text string) (Rule, error) {
	r := Rule{Text: strings.TrimSpace(text)}
	if err := r.parse(); err != nil {
		return Rule{}, fmt.Errorf("rule %q: %w", text, err)
	}
	return r, nil
}

func (r *Rule) parse() (err error) {
	// Text copied from a web page has these, and a deny rule with one would match nothing.
	if i := strings.IndexAny(r.Text, "\u00a0\u00ad\u2007\u2009\u200b\u202f\u2060\ufeff"); i >= 0 {
		return fmt.Errorf("it holds the unseen character %U; type the rule anew, with * for such a character in a name", []rune(r.Text[i:])[0])
	}
	name, rest, specific := strings.Cut(r.Text, "(")
	if r.tool, r.family = lookUp(name); r.tool == "" {
		var known []string
		for _, t := range toolNames {
			known = append(known, t.tool)
		}
		return fmt.Errorf("%q is not a tool; write a rule such as sh(npm test *), with one of %s or mcp__SERVER",
			name, strings.Join(known, ", "))
	}
	if !specific {
		return nil
	}
	specifier, closed := strings.CutSuffix(rest, ")")
	switch r.specifier = strings.TrimSpace(specifier); {
	case !closed:
		return errors.New("it must end with a closing bracket")
	case r.specifier == "*" && r.family != familyRead && r.family != familyEdit:
		r.specifier = ""
	case r.specifier == "" || r.family == "":
		return fmt.Errorf("write %s alone to match all its calls", name)
	case r.family == familySh:
		r.commands, err = parseCommand(r.specifier)
	case r.family == familyRead, r.family == familyEdit:
		r.path, err = parsePath(r.specifier)
	case r.family == familyNeeds:
		err = checkNeed(r.specifier)
	case r.family == familyFetch:
		r.host, err = parseDomain(r.specifier)
	}
	return err
}

func checkNeed(specifier string) error {
	if kind, value, _ := strings.Cut(specifier, ":"); value == "*" && argv.List("path port socket credential git").Has(kind) {
		return nil
	}
	_, err := places.Map{Dir: "/"}.ParseGrant(specifier)
	return err
}

// exact reports whether a rule matches just one command, path, host or need.
func (r Rule) exact() bool {
	switch r.family {
	case familySh:
		return len(r.commands) == 1 && len(r.commands[0]) == 1
	case familyRead, familyEdit:
		return r.specifier != "" && r.path.rest == ""
	}
	return r.specifier != "" && !strings.Contains(r.specifier, "*")
}

// describe says that the rule does something, and gives its reason.
func (r Rule) describe(does string) string {
	text := "the rule " + r.Text
	if notes := slices.DeleteFunc([]string{r.ID, r.Source}, func(s string) bool { return s == "" }); len(notes) > 0 {
		text += " (" + strings.Join(notes, ", ") + ")"
	}
	if text += " " + does; r.Reason != "" {
		text += ": " + r.Reason
	}
	return text
}
