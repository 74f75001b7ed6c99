package agent

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"tenon/event"
)

// announcement matches a last sentence in which the model says what it is about to do.
var announcement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[.!:]\s+|\n)(?:(?:now|next|first|then|so|ok|okay|alright),?\s+)*` +
		`(?:i['’]ll|i will|i['’]m going to|i am going to|i need to|let me|let['’]s)\s+(?:(?:now|first|also|just|quickly|go ahead and)\s+)*` +
		`(?:add|analy[sz]e|apply|begin|call|change|check|continue|create|edit|examine|explore|find|fix|implement|inspect|investigate|` +
		`look|make|modify|open|proceed|read|remove|replace|rerun|run|search|see|start|take a look|test|try|update|use|verify|write)\b` +
		`((?:[^.!?\n]|[.!]\S)*)[.!…]*$`)
})

// Talk is the gate against a reply that announces a step in place of taking it. It must
// be given every event.
type Talk struct{ nudged bool }

// Apply takes in the next event.
func (g *Talk) Apply(body event.Body) {
	switch body.(type) {
	case event.Prompt, event.Call:
		g.nudged = false
	}
}

// Judge implements Gate.
func (g *Talk) Judge(_ context.Context, text string) (Verdict, error) {
	switch {
	case !announces(text):
		return Verdict{}, nil
	case g.nudged:
		return Verdict{Stuck: "even after a reminder, the model only said what it would do"}, nil
	}
	g.nudged = true
	return Verdict{Notice: event.Notice{Source: "talk", Text: "You said what you would do, but called no tool. Do it now, or give your final answer."}}, nil
}

func announces(text string) bool {
	if body, fenced := strings.CutSuffix(text, "```"); fenced { // a command that was shown and not run
		text = strings.TrimSpace(body[:max(0, strings.LastIndex(body, "```"))])
	}
	const lastSentence = 400
	match := announcement().FindStringSubmatch(text[max(0, len(text)-lastSentence):])
	// An offer that waits for the user is an answer.
	return match != nil && !strings.Contains(strings.ToLower(match[1]), " you")
}
