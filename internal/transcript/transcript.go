package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/mcpname"
	"tenon/model"
)

// A Transcript is a session as people see it. Blocks are only ever added at the end.
// It is not safe for concurrent use.
type Transcript struct {
	Blocks []*Block
	// Waiting has the messages that the model has not got yet. Each joins Blocks when it does.
	Waiting []*Block
	// ID is "" until the session exists, and Title until its first message.
	ID, Title string
	Setup     event.Setup
	Tasks     []event.Task
	// Check is where the work stands.
	Check Outcome
	// Context is the size of the last request, or of the next if it has been shortened since.
	Context int
	// Usage and Cost add up the session, and Cost its subagents too.
	Usage model.Usage
	Cost  float64

	// Live is what goes on now, and Began when the running turn did.
	Live  event.Live
	Began time.Time
	// Question waits for an answer, if it is not nil.
	Question *event.Question
	// Retry says why the model is being asked again, until it answers.
	Retry string

	turn    int
	inTurn  bool
	receipt event.Receipt
	// open has the blocks that something is still to come for, by the id of a call or a session.
	open  map[string]opened
	files []turnChange
}

type opened struct {
	block *Block
	call  *Call
}

type turnChange struct {
	event.Change
	turn   int
	undone bool
}

// Apply takes in the next event.
func (t *Transcript) Apply(e event.Event) {
	switch b := e.Body.(type) {
	case event.Live:
		t.live(b)
	case event.Session:
		t.ID = b.ID
	case event.Setup:
		t.Setup = b
	case event.Prompt:
		t.abandon()
		t.turn, t.inTurn, t.Began, t.Live.Busy = b.Turn, true, e.Time, true
		t.hear()
		if b.Text != "" || len(b.Files) > 0 { // else it only takes up what was waiting
			t.Add(t.message(b)).Opens = b.Turn
		}
	case event.Steer:
		t.Waiting = append(t.Waiting, new(t.message(b.Prompt)))
		t.await("the next step")
	case event.Heard:
		t.hear()
	case event.Reply:
		t.reply(b)
	case event.Question:
		t.Question = &b
	case event.Answer:
		t.answer(b, e.Time)
	case event.Result:
		t.result(b, e.Time)
	case event.Error:
		t.end(Failed, "Error: "+b.Message)
	default:
		t.work(e)
		t.aside(e.Body)
	}
}

// InTurn reports whether a turn has begun and not ended.
func (t *Transcript) InTurn() bool { return t.inTurn }

// Verifier returns the verify command: the one that was given, or else the one that ran last.
func (t *Transcript) Verifier() string { return cmp.Or(t.Setup.Verify, t.receipt.Command) }

// Add appends a block of the front end's own.
func (t *Transcript) Add(b Block) *Block {
	b.turn = t.turn
	t.Blocks = append(t.Blocks, &b)
	return &b
}

func (t *Transcript) message(p event.Prompt) Block {
	b := Block{Kind: User, Text: p.Text}
	for _, file := range p.Files {
		b.Names = append(b.Names, file.Path)
	}
	t.Title = cmp.Or(t.Title, clip.Line(p.Text, 100))
	return b
}

func (t *Transcript) await(what string) {
	for _, b := range t.Waiting {
		b.Awaits = what
		b.Version++
	}
}

func (t *Transcript) hear() {
	t.await("")
	for _, b := range t.Waiting {
		t.Add(*b)
	}
	t.Waiting = nil
}

func (t *Transcript) reply(r event.Reply) {
	t.Live.Text, t.Live.Reasoning, t.Retry = "", "", ""
	t.spend(r)
	t.Context = cmp.Or(r.Usage.Prompt()+r.Usage.Output, t.Context)
	for _, part := range r.Parts {
		if kind, shown := map[model.Kind]Kind{model.Text: Assistant, model.Reasoning: Reasoning}[part.Kind]; shown && strings.TrimSpace(part.Text) != "" {
			t.Add(Block{Kind: kind, Text: strings.Trim(part.Text, "\n")})
		}
	}
}

func (t *Transcript) spend(r event.Reply) {
	u := &t.Usage
	u.Input, u.CacheRead, u.CacheWrite, u.Output = u.Input+r.Usage.Input, u.CacheRead+r.Usage.CacheRead, u.CacheWrite+r.Usage.CacheWrite, u.Output+r.Usage.Output
	t.Cost += r.Cost
}

func (t *Transcript) answer(a event.Answer, at time.Time) {
	if t.Question == nil {
		return
	}
	for _, o := range t.open {
		if o.call != nil && o.call.Title == t.Question.Title {
			o.call.Started = at // the wait for the user is no part of its time
		}
	}
	if a.Instruction != "" {
		t.Add(Block{Kind: User, Text: a.Instruction})
	} else if scope := map[event.Scope]string{event.ForSession: "for this session", event.ForRepository: "for this repository", event.ForRule: "for all of its kind"}[a.Allow]; scope != "" {
		t.Add(Block{Kind: Aside, Text: "Allowed " + scope + ": " + clip.Line(t.Question.Title, 100)})
	}
	t.Question = nil
}

func (t *Transcript) live(l event.Live) {
	if t.Live = l; !l.Busy {
		t.abandon()
	}
	for _, o := range t.open {
		if o.call != nil && printsLive(o.call.Name) && o.call.Output != l.Output {
			o.call.Output = l.Output
			o.block.Version++
		}
	}
}

// abandon ends a turn whose own end was never recorded.
func (t *Transcript) abandon() {
	if t.inTurn {
		t.end(Stopped, "Cut short: the process that ran this turn is gone. Send a message to go on.")
	}
}

func (t *Transcript) result(r event.Result, at time.Time) {
	if len(r.TestsChanged) > 0 {
		t.Add(Block{Kind: Warning, Text: "Tests changed: " + strings.Join(r.TestsChanged, ", ")})
	}
	for _, claim := range r.Unproven {
		t.Add(Block{Kind: Warning, Text: "Unproven: " + claim})
	}
	t.end(ending(r, t.receipt, at.Sub(t.Began)))
}

func (t *Transcript) end(outcome Outcome, text string) {
	for _, o := range t.open {
		if o.block.Card.Running = false; o.call != nil {
			o.call.Running, o.call.Failed = false, true
		}
		o.block.Version++
	}
	t.Add(Block{Kind: End, Outcome: outcome, Text: text})
	t.await("your next message")
	t.open, t.inTurn, t.Question, t.Retry, t.Live = nil, false, nil, "", event.Live{}
}

// Files returns the net changes of the turns that stand, in the order of their first change.
func (t *Transcript) Files() (net []event.Change) {
	at := map[string]int{}
	for _, c := range t.files {
		if i, known := at[c.Path]; c.undone {
			continue
		} else if known {
			net[i].After = c.After
		} else {
			at[c.Path], net = len(net), append(net, c.Change)
		}
	}
	return slices.DeleteFunc(net, func(c event.Change) bool { return c.Before == c.After })
}

// Recap says in a few lines where the session stands, for one who comes back to it.
func (t *Transcript) Recap() string {
	if t.turn == 0 {
		return ""
	}
	lines := []string{fmt.Sprintf("%s so far, %s changed.", clip.Count(t.turn, "turn"), clip.Count(len(t.Files()), "file"))}
	last := func(kind Kind) string {
		for _, b := range slices.Backward(t.Blocks) {
			if b.Kind == kind && !b.Undone {
				return clip.Line(b.Text, 200)
			}
		}
		return "nothing"
	}
	lines = append(lines, "You last asked: "+last(User))
	if i := slices.IndexFunc(t.Tasks, func(task event.Task) bool { return task.Status == "doing" || task.Status == "todo" }); i >= 0 {
		lines = append(lines, "Next task: "+t.Tasks[i].Text)
	}
	switch {
	case t.Question != nil:
		lines = append(lines, "It waits for your answer.")
	case t.inTurn:
		lines = append(lines, "It is still working.")
	default:
		lines = append(lines, last(End))
	}
	return strings.Join(lines, "\n")
}

// printsLive reports whether a tool has something to show while it runs.
func printsLive(tool string) bool {
	return slices.Contains([]string{"sh", "job", "verify"}, tool) || strings.HasPrefix(tool, mcpname.Prefix)
}
