// Package transcript folds a session's events into what people are shown of it. Every
// front end draws from this one picture. Its texts are as they were recorded, so
// whoever shows them must keep them from driving a terminal or a page.
package transcript

import (
	"fmt"
	"strings"
	"time"

	"tenon/event"
	"tenon/internal/clip"
)

// Kind says what a block is.
type Kind int

// The kinds of block, with what Text holds.
const (
	User      Kind = iota // the user's message; Names are its attachments
	Assistant             // the model's words, in Markdown
	Reasoning             // the model's thinking
	Looks                 // nothing: Calls are neighbouring reads and searches
	Action                // nothing: Calls has one call of another kind, a verify run or the user's own command
	Agent                 // a subagent's task; Card has the rest
	Aside                 // one quiet line: a note, a guard's word, a change of context or settings
	Warning               // what the user must know
	End                   // the plain line that ends a turn; Outcome says how
	Panel                 // a plugin's card: Detail is its title, and Actions what it offers
	Local                 // what a front end added, which is no part of the session
)

// A Block is one item of a transcript.
type Block struct {
	Kind Kind
	// Version rises with each change, so that a drawing of the block can be kept until then.
	Version int
	Text    string
	// Detail is what an Aside has beyond its line, or what a Local block is the answer to.
	Detail string
	// Diff marks a Local block whose text is a unified diff.
	Diff    bool
	Names   []string
	Calls   []*Call
	Card    Card
	Actions []event.Action
	Outcome Outcome
	// Awaits is what a message that the model has not got yet is waiting for.
	Awaits string
	// Opens is the turn that a message began, or 0.
	Opens int
	// Undone marks a block of a turn that was taken out of the conversation.
	Undone bool

	turn int
}

// A Call is one use of a tool. Name is "verify" for a verify run, and "!" for the user's command.
type Call struct {
	Name, Title string
	Running     bool
	Failed      bool
	// Output is the result, or the end of the output so far. Diff is what a file tool changed.
	Output, Diff string
	Started      time.Time
	Took         time.Duration
}

// A Card is a subagent.
type Card struct {
	Name, Session string
	Running       bool
	Finished      bool
	// Report is its final reply, and Spending what that took.
	Report, Spending string
}

// An Outcome is how a turn ended, or where the work stands.
type Outcome string

// The outcomes.
const (
	NotChecked Outcome = "not checked"
	Verified   Outcome = "verified"
	Failed     Outcome = "failed"
	Stopped    Outcome = "stopped"
	// Stale is the state of work that has changed since it was checked.
	Stale Outcome = "changed since check"
)

// Summary says in one line what a block of Looks holds, as in "read 3 files, searched 2 times".
func (b *Block) Summary() string {
	if len(b.Calls) == 1 {
		return b.Calls[0].Name + " " + b.Calls[0].Title
	}
	reads, failures := 0, 0
	for _, c := range b.Calls {
		if c.Name == "read" {
			reads++
		}
		if c.Failed {
			failures++
		}
	}
	var parts []string
	if reads > 0 {
		parts = append(parts, "read "+clip.Count(reads, "file"))
	}
	if searches := len(b.Calls) - reads; searches == 1 {
		parts = append(parts, "searched once")
	} else if searches > 1 {
		parts = append(parts, "searched "+clip.Count(searches, "time"))
	}
	if failures > 0 {
		parts = append(parts, fmt.Sprintf("%d failed", failures))
	}
	return strings.Join(parts, ", ")
}

// ending returns the line that ends a turn.
func ending(r event.Result, receipt event.Receipt, took time.Duration) (Outcome, string) {
	outcome, text := NotChecked, "Not checked"
	switch {
	case r.Stopped == event.StopAborted:
		outcome, text = Stopped, "Interrupted"
	case r.Stopped != "":
		outcome, text = Stopped, "Stopped: "+clip.Line(strings.TrimPrefix(r.Text, "stopped: "), 200)
	case r.Verified != nil && !*r.Verified:
		outcome, text = Failed, "Failed: "+clip.Line(receipt.Command, 80)
	case !r.Finished && r.Review != "" && r.Review != "pass":
		outcome, text = Failed, "Failed: the review did not pass"
	case !r.Finished:
		outcome, text = Failed, "Failed: the work is not proven"
	case r.Verified != nil:
		outcome, text = Verified, "Verified: "+clip.Line(receipt.Command, 80)
	}
	parts := []string{text}
	if len(r.Changed) > 0 {
		parts = append(parts, clip.Count(len(r.Changed), "file")+" changed")
	}
	if r.Tokens > 0 {
		parts = append(parts, Tokens(r.Tokens)+" tokens")
	}
	if r.Cost > 0 {
		parts = append(parts, Dollars(r.Cost))
	}
	return outcome, strings.Join(append(parts, Duration(took)), " · ")
}

// Tokens spells a count briefly, as in 950, 12.3k or 1.2M.
func Tokens(n int) string {
	switch {
	case n < 1_000:
		return fmt.Sprint(n)
	case n < 999_950:
		return strings.Replace(fmt.Sprintf("%.1fk", float64(n)/1e3), ".0k", "k", 1)
	}
	return strings.Replace(fmt.Sprintf("%.1fM", float64(n)/1e6), ".0M", "M", 1)
}

// Dollars spells a cost.
func Dollars(cost float64) string {
	if cost < 0.1 {
		return fmt.Sprintf("$%.3f", cost)
	}
	return fmt.Sprintf("$%.2f", cost)
}

// Duration spells a length of time briefly.
func Duration(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}
