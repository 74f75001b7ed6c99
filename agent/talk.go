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
	return regexp.MustCompile(`(?i)(?:^|[.!?:]\s+|\n)(?:(?:now|next|first|then|so|ok|okay|alright),?\s+)*` +
		`(?:i['’]ll|i will|i['’]m going to|i am going to|i need to|let me|let['’]s)\s+(?:(?:now|first|also|just|quickly|go ahead and)\s+)*` +
		`(?:add|analy[sz]e|apply|begin|call|change|check|continue|create|edit|examine|explore|find|fix|implement|inspect|investigate|` +
		`look|make|modify|open|proceed|read|remove|replace|rerun|run|search|see|start|take a look|test|try|update|use|verify|write)\b` +
		`(?:[^.!?\n]|[.!]\S)*[.!…]*$`)
})

// deferred matches an announcement that is not for now, and waiting a text that has just turned to the user.
var (
	deferred = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:(?:if|once|when|whenever|after|as soon as|unless|until|whichever|whatever) you|` +
			`from now on|going forward|in (?:the )?future|next time|later|follow-up|separate (?:PR|change|commit)|if (?:needed|wanted|asked))\b`)
	})
	waiting = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:\b(?:you|I)\b[^.!?\n]*\?|\b(?:let me know|tell me|send me|say the word|please)\b[^.!?\n]*[.!:?]?)\s*$`)
	})
)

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
	text = text[max(0, len(text)-lastSentence):]
	at := announcement().FindStringIndex(text)
	if at == nil {
		return false
	}
	// An offer that waits for the user is an answer, and so is a promise.
	return !deferred().MatchString(text[at[0]:]) && !waiting().MatchString(text[:at[0]+1])
}
