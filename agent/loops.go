package agent

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"tenon/event"
	"tenon/model"
)

// A step folds one reply's calls and what came of them.
type step struct {
	calls   []model.Part
	results map[string]event.CallResult
	changes []event.Change
}

func (s *step) apply(body event.Body) {
	switch b := body.(type) {
	case event.Reply:
		*s = step{calls: b.Calls(), results: map[string]event.CallResult{}}
	case event.CallResult:
		if s.results != nil {
			s.results[b.ID] = b
		}
	case event.Changed:
		s.changes = append(s.changes, b.Files...)
	}
}

func (s *step) waited() bool {
	return slices.ContainsFunc(s.calls, func(call model.Part) bool { return s.results[call.ID].Waited })
}

// isFreshStart reports whether the model has new words of the user's to go by.
func isFreshStart(body event.Body) bool {
	switch body.(type) {
	case event.Prompt, event.Heard:
		return true
	}
	return false
}

var seed = maphash.MakeSeed()

func fingerprint(texts ...string) (sum uint64) {
	for _, text := range texts {
		sum = sum*31 + maphash.String(seed, text)
	}
	return sum
}

// timeless drops the numbers of durations, in which two runs of a test differ.
func timeless(text string) string {
	var b strings.Builder
	for {
		i := strings.IndexAny(text, "0123456789")
		if i < 0 {
			return b.String() + text
		}
		rest := strings.TrimLeft(text[i:], "0123456789.")
		if unit := strings.TrimPrefix(rest, "m"); !strings.HasPrefix(unit, "s") && !strings.HasPrefix(rest, " ms") && !strings.HasPrefix(rest, " s\n") {
			i = len(text) - len(rest)
		}
		b.WriteString(text[:i])
		text = rest
	}
}

const (
	longestCycle = 6
	// A cycle is pointed out when it has come round this often, and stopped two rounds later.
	nudgeRounds, stopRounds = 3, 5
)

// Repeats is the guard against a call, or a cycle of calls, that comes again and again
// with the same arguments, results and files. It must be given every event.
type Repeats struct {
	step   step
	prints []uint64
	nudged bool
}

// Apply takes in the next event.
func (g *Repeats) Apply(body event.Body) {
	if isFreshStart(body) {
		*g = Repeats{}
	}
	g.step.apply(body)
}

// Check implements Guard.
func (g *Repeats) Check(context.Context) (Verdict, error) {
	if g.step.waited() {
		g.prints = nil
		return Verdict{}, nil
	}
	var texts []string
	for _, call := range g.step.calls {
		texts = append(texts, call.Name, call.Args, timeless(g.step.results[call.ID].Text))
	}
	for _, c := range g.step.changes {
		texts = append(texts, c.Path, c.After.ID)
	}
	g.prints = append(g.prints[max(0, len(g.prints)-longestCycle*stopRounds):], fingerprint(texts...))
	length, rounds := cycle(g.prints)
	what := fmt.Sprintf("the same call %d times, with the same result", rounds)
	if length > 1 {
		what = fmt.Sprintf("the same %d steps %d times, with the same results", length, rounds)
	}
	switch wasNudged := g.nudged; {
	case rounds >= stopRounds:
		return Verdict{Stuck: "the model made " + what}, nil
	case rounds < nudgeRounds:
		g.nudged = false
	case !wasNudged:
		g.nudged = true
		return Verdict{Notice: event.Notice{Source: "repeat", Text: "You have made " + what + ". " +
			"Try something else, finish, or give up. To wait for something, sleep between looks."}}, nil
	}
	return Verdict{}, nil
}

// cycle returns the length of the block that prints ends with most often in a row, and how often.
func cycle(prints []uint64) (length, rounds int) {
	for n := 1; n <= longestCycle; n++ {
		same := 0
		for i := len(prints) - 1; i >= n && prints[i] == prints[i-n]; i-- {
			same++
		}
		if same/n+1 > rounds {
			length, rounds = n, same/n+1
		}
	}
	return length, rounds
}

const (
	nudgeIdle, stopIdle = 12, 24
	// pollsPerStep is how many steps of polling weigh as much as one idle step.
	pollsPerStep = 50
)

// Progress is the guard against steps that bring nothing new: no file in a state that it
// has not had, no new call that succeeds, and no new output. It must be given every event.
type Progress struct {
	step step
	seen map[uint64]bool
	// idle counts in polls. polling says that the step before waited.
	idle            int
	polling, nudged bool
}

// Apply takes in the next event.
func (g *Progress) Apply(body event.Body) {
	if isFreshStart(body) {
		*g = Progress{}
	}
	g.step.apply(body)
}

// Check implements Guard.
func (g *Progress) Check(context.Context) (Verdict, error) {
	switch {
	case g.learn():
		g.idle, g.nudged = 0, false
	case g.polling || g.step.waited():
		g.idle++
	default:
		g.idle += pollsPerStep
	}
	g.polling = g.step.waited()
	switch steps := g.idle / pollsPerStep; {
	case steps >= stopIdle:
		return Verdict{Stuck: "even after a reminder, the model's steps changed nothing and showed nothing new"}, nil
	case steps >= nudgeIdle && !g.nudged:
		g.nudged = true
		return Verdict{Notice: event.Notice{Source: "progress", Text: "Your last steps changed nothing and showed nothing new. " +
			"Say what blocks you, then take another way, finish, or give up."}}, nil
	}
	return Verdict{}, nil
}

// learn reports whether the step brought something new.
func (g *Progress) learn() bool {
	if g.seen == nil {
		g.seen = map[uint64]bool{}
	}
	known := len(g.seen)
	for _, c := range g.step.changes {
		g.seen[fingerprint(c.Path, c.After.ID)] = true
	}
	for _, call := range g.step.calls {
		if result := g.step.results[call.ID]; !result.Failed {
			g.seen[fingerprint(call.Args, timeless(result.Text))] = true
		} else if result.Ran {
			g.seen[fingerprint(timeless(result.Text))] = true
		}
	}
	return len(g.seen) > known
}
