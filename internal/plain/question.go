package plain

import (
	"fmt"
	"strconv"
	"strings"

	"tenon/event"
)

var choices = []struct {
	key, word, label string
	scope            event.Scope
}{
	{"y", "yes", "yes", event.Once},
	{"s", "session", "yes for this session", event.ForSession},
	{"r", "repository", "yes for this repository", event.ForRepository},
	{"a", "rule", "yes in this repository to all of", event.ForRule},
	{"n", "no", "no; or type what to do instead", ""},
}

// Describe spells a question with its choices, and the cue for an answer.
func Describe(q event.Question) (text, cue string) {
	switch q.Tool {
	case "verify":
		return fmt.Sprintf("\nThe project's tests seem to be: %s\n%s\n  y  yes\n  n  no\n", q.Title, q.Reason), "Adopt? "
	case "ask":
		lines := []string{"", q.Title}
		for i, option := range q.Options {
			lines = append(lines, fmt.Sprintf("  %d  %s", i+1, option))
		}
		return strings.Join(lines, "\n") + "\n", "Answer: "
	}
	lines := []string{"", q.Diff + q.Tool + " " + q.Title, q.Reason}
	for _, c := range choices {
		if c.scope == event.ForRule {
			c.label += " " + strings.Join(q.Broad, ", ")
		}
		if q.Offers(c.scope) {
			lines = append(lines, "  "+c.key+"  "+c.label)
		}
	}
	return strings.Join(lines, "\n") + "\n", "Allow? "
}

// ParseAnswer reports whether a line answers a question.
func ParseAnswer(q event.Question, line string) (event.Answer, bool) {
	if q.Tool == "ask" {
		if n, err := strconv.Atoi(line); err == nil && n >= 1 && n <= len(q.Options) {
			line = q.Options[n-1]
		}
		return event.Answer{ID: q.ID, Instruction: line}, line != ""
	}
	for _, c := range choices {
		if word := strings.ToLower(line); word == c.key || word == c.word || word == "repo" && c.scope == event.ForRepository {
			return event.Answer{ID: q.ID, Allow: c.scope}, q.Offers(c.scope)
		}
	}
	return event.Answer{ID: q.ID, Instruction: line}, len(line) > 1 && q.Tool != "verify"
}
