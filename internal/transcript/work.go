package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tenon/event"
	"tenon/internal/clip"
)

// work takes in what tools, subagents and the verify command do.
func (t *Transcript) work(e event.Event) {
	switch b := e.Body.(type) {
	case event.Call:
		t.begin(b.ID, &Call{Name: b.Name, Title: b.Title, Running: true, Started: e.Time})
	case event.CallResult:
		if _, begun := t.open[b.ID]; !begun && b.Failed { // the only trace of a call that has no row
			t.Add(Block{Kind: Action, Calls: []*Call{{Name: b.Name, Failed: true, Output: b.Text}}})
		}
		t.finish(b.ID, Call{Failed: b.Failed, Output: b.Text, Diff: b.Diff}, e.Time)
	case event.Verify:
		t.begin("verify", &Call{Name: "verify", Title: b.Command, Running: true, Started: e.Time})
	case event.Receipt:
		t.receipt, t.Check = b, map[bool]Outcome{true: Verified, false: Failed}[b.Passed()]
		t.finish("verify", Call{Failed: !b.Passed(), Output: b.Tail}, e.Time)
	case event.Shell:
		t.Live.Command = ""
		t.Add(Block{Kind: Action, Calls: []*Call{{Name: "!", Title: b.Command, Output: b.Output, Failed: b.Exit != 0}}})
	case event.Delegation:
		t.opens(b.Session, opened{block: t.Add(Block{Kind: Agent, Text: b.Task, Card: Card{Name: b.Agent, Session: b.Session, Running: true}})})
	case event.Report:
		t.report(b)
	case event.Changed:
		for _, c := range b.Files {
			t.files = append(t.files, turnChange{Change: c, turn: t.turn})
		}
		t.outdate(len(b.Files) > 0 && b.By != event.ByVerify)
	case event.Rewind:
		t.rewind(b)
	case event.Tasks:
		t.Tasks = b.Items
	}
}

func (t *Transcript) opens(id string, o opened) {
	if t.open == nil {
		t.open = map[string]opened{}
	}
	t.open[id] = o
}

func (t *Transcript) begin(id string, c *Call) {
	block := &Block{Kind: Action}
	switch last := t.Blocks[max(0, len(t.Blocks)-1):]; c.Name {
	case "use", "todo", "delegate": // their work shows elsewhere
		return
	case "read", "grep", "glob":
		if block.Kind = Looks; len(last) > 0 && last[0].Kind == Looks {
			block = last[0]
		}
	}
	if block.Calls == nil {
		block = t.Add(*block)
	}
	block.Calls = append(block.Calls, c)
	block.Version++
	t.opens(id, opened{block, c})
}

func (t *Transcript) finish(id string, end Call, at time.Time) {
	if o := t.open[id]; o.call != nil {
		end.Name, end.Title, end.Started, end.Took = o.call.Name, o.call.Title, o.call.Started, at.Sub(o.call.Started)
		*o.call = end
		o.block.Version++
		delete(t.open, id)
	}
}

func (t *Transcript) report(r event.Report) {
	t.Cost += r.Cost
	if block := t.open[r.Session].block; block != nil {
		block.Card = Card{Name: r.Agent, Session: r.Session, Finished: r.Finished, Report: r.Text, Spending: clip.Spending(r.Steps, r.Tokens, r.Cost)}
		block.Version++
		delete(t.open, r.Session)
	}
}

func (t *Transcript) outdate(changed bool) {
	if changed && t.Check != "" {
		t.Check = Stale
	}
}

func (t *Transcript) rewind(r event.Rewind) {
	for i, c := range t.files {
		if slices.Contains(r.Files, c.turn) {
			t.files[i].undone = !r.Redo
		}
	}
	for _, b := range t.Blocks {
		if slices.Contains(r.Conversation, b.turn) && b.Kind != Local && b.Kind != Aside {
			b.Undone = !r.Redo
			b.Version++
		}
	}
	t.outdate(len(r.Changes) > 0)
}

// aside takes in what is shown as one line, if at all.
func (t *Transcript) aside(body event.Body) {
	line := func(text, detail string) { t.Add(Block{Kind: Aside, Text: clip.Line(text, 200), Detail: detail}) }
	shrunk := func(how string, s event.Shrink, detail string) {
		t.Context = s.After
		line(fmt.Sprintf("%s: about %s to %s tokens", how, Tokens(s.Before), Tokens(s.After)), detail)
	}
	switch b := body.(type) {
	case event.Warning:
		t.Add(Block{Kind: Warning, Text: b.Message})
	case event.Retry:
		t.Retry = fmt.Sprintf("Trying again in %s: %s", Duration(time.Duration(b.WaitMS)*time.Millisecond), b.Reason)
	case event.Note:
		line(fmt.Sprintf("Note from %s: %s", cmp.Or(b.Source, "outside"), b.Text), b.Text)
	case event.Notice:
		if b.Source == "verify" {
			line("Not done yet: sent back to fix it", "")
		} else if !slices.Contains([]string{"setup", "delegate", "parallel"}, b.Source) {
			line("To the model: "+strings.Join(strings.Fields(b.Text), " "), b.Text)
		}
	case event.Aside:
		t.spend(b.Reply)
	case event.Clip:
		shrunk("Cut the last results", b.Shrink, "")
	case event.Mask:
		shrunk("Masked old results", b.Shrink, "")
	case event.Summary:
		shrunk("Summarised the conversation", b.Shrink, b.Note)
	case event.Rewind:
		turns := slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.Files, b.Conversation))))
		verb := map[bool]string{false: "Undid", true: "Redid"}[b.Redo]
		line(fmt.Sprintf("%s turn %s: %s put back", verb, strings.Trim(fmt.Sprint(turns), "[]"), clip.Count(len(b.Changes), "file")), "")
	case event.Card:
		t.Add(Block{Kind: Panel, Detail: b.Title + " (" + b.Source + ")", Text: b.Text, Actions: b.Actions})
	case event.Act:
		if b.Name != "read" || b.Failed {
			line(b.Source+": "+b.Name+" "+b.Title+map[bool]string{true: " (failed)"}[b.Failed], "")
		}
	case event.Outcome:
		line(b.String(), b.Reason)
	}
}
