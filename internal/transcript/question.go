package transcript

import (
	"strings"

	"tenon/event"
)

// Heading says what kind of question it is.
func Heading(q event.Question) string {
	switch {
	case q.Tool == "ask":
		return "A question for you"
	case q.Tool == "verify":
		return "Verify changes with this command?"
	case q.Diff != "":
		return "Make this change?"
	case q.Tool == "sh":
		return "Run this command?"
	}
	return "Allow " + q.Tool + "?"
}

// A Choice is one way to answer.
type Choice struct {
	Label  string
	Answer event.Answer
	// Cue asks for the user's own words, which become the answer's instruction.
	Cue string
}

// Open reports whether the choice takes the user's own words.
func (c Choice) Open() bool { return c.Cue != "" }

// Choices returns those that a question offers.
func Choices(q event.Question) (choices []Choice) {
	add := func(label string, scope event.Scope, instruction, cue string) {
		choices = append(choices, Choice{label, event.Answer{ID: q.ID, Allow: scope, Instruction: instruction}, cue})
	}
	switch q.Tool {
	case "ask":
		for _, option := range q.Options {
			add(option, "", option, "")
		}
		add("", "", "", "type your answer")
	case "verify":
		add("Yes, for this repository", event.Once, "", "")
		add("No", "", "", "")
	default:
		labels := []string{"Yes", "Yes, for this session", "Yes, for this repository", "Yes, and in this repository allow " + strings.Join(q.Broad, ", ")}
		for i, scope := range []event.Scope{event.Once, event.ForSession, event.ForRepository, event.ForRule} {
			if q.Offers(scope) {
				add(labels[i], scope, "", "")
			}
		}
		add("No", "", "", "type to say what to do instead")
	}
	return choices
}
