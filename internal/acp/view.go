package acp

import (
	"slices"
	"strings"
	"unicode"

	sdk "github.com/coder/acp-go-sdk"

	"tenon/event"
	"tenon/internal/chat"
	"tenon/internal/page"
	"tenon/internal/transcript"
)

// A view is a transcript, and how much of it the editor has. Text that was sent cannot be taken back.
type view struct {
	transcript.Transcript
	dir  string
	send func(sdk.SessionUpdate)

	// shown counts the blocks that were sent, and changing has those that may have more to say.
	shown    int
	changing []*transcript.Block
	rows     map[any]*row
	// own has the editor's messages that have not come back yet.
	own []string
	// agreed says that the last question got a yes.
	agreed bool
	// streamed is what was sent of the reply in progress, by kind.
	streamed map[transcript.Kind]string
	// speaker is the kind of text that was sent last, or Action if a row has come since.
	speaker transcript.Kind

	mode, title string
	tasks       []event.Task
	usage       sdk.SessionUsageUpdate
}

func newView(s chat.Status, send func(sdk.SessionUpdate)) view {
	return view{dir: s.Dir, mode: s.Mode, send: send, rows: map[any]*row{}, streamed: map[transcript.Kind]string{}, speaker: transcript.Action}
}

// show sends what an event has changed.
func (v *view) show(body event.Body) {
	v.flush()
	switch b := body.(type) {
	case event.Answer:
		v.agreed = b.Allow != ""
	case event.Retry:
		v.say(page.Plain(v.Retry))
		clear(v.streamed)
	case event.Reply, event.Prompt, event.Result, event.Error:
		clear(v.streamed)
	case event.Live:
		thought := b.Reasoning
		if b.Text == "" { // else it is over, and its end must come before the text
			thought = settled(thought)
		}
		v.stream(transcript.Reasoning, thought)
		v.stream(transcript.Assistant, settled(b.Text))
	}
}

func (v *view) flush() {
	v.changing = slices.DeleteFunc(v.changing, func(b *transcript.Block) bool { return !v.showRows(b) })
	for ; v.shown < len(v.Blocks); v.shown++ {
		if b := v.Blocks[v.shown]; !b.Undone {
			v.showBlock(b)
		}
	}
	v.showPlan()
	if v.title != v.Title {
		v.title = v.Title
		v.send(sdk.SessionUpdate{SessionInfoUpdate: &sdk.SessionSessionInfoUpdate{Title: sdk.PatchSet(v.title)}})
	}
	if used := int64(v.Context); used != v.usage.Used {
		v.usage = sdk.SessionUsageUpdate{Used: used, Size: int64(v.Setup.Window)}
		if v.Cost > 0 {
			v.usage.Cost = &sdk.Cost{Amount: v.Cost, Currency: "USD"}
		}
		v.send(sdk.SessionUpdate{UsageUpdate: &v.usage})
	}
}

func (v *view) showBlock(b *transcript.Block) {
	switch b.Kind {
	case transcript.User:
		if i := slices.Index(v.own, b.Text); i >= 0 {
			v.own, v.speaker = slices.Delete(v.own, i, i+1), transcript.User
		} else {
			v.begin(b.Kind, strings.TrimPrefix(b.Plain(), "You: "))
		}
	case transcript.Assistant, transcript.Reasoning:
		v.complete(b.Kind, b.Text)
	case transcript.Looks, transcript.Action, transcript.Agent:
		if v.showRows(b) {
			v.changing = append(v.changing, b)
		}
	case transcript.End:
		v.say("**" + page.Plain(b.Text) + "**")
	default:
		v.say("*" + page.Plain(b.Plain()) + "*")
	}
}

// say adds a paragraph of Tenon's own, in Markdown.
func (v *view) say(markdown string) { v.begin(transcript.Assistant, markdown) }

// begin starts a paragraph. Editors join the chunks of one speaker with nothing between them.
func (v *view) begin(kind transcript.Kind, text string) {
	if v.speaker == kind {
		text = "\n\n" + text
	}
	v.chunk(kind, text)
}

func (v *view) chunk(kind transcript.Kind, text string) {
	update := sdk.UpdateAgentMessageText
	switch kind {
	case transcript.User:
		update = sdk.UpdateUserMessageText
	case transcript.Reasoning:
		update = sdk.UpdateAgentThoughtText
	}
	if text != "" {
		v.speaker = kind
		v.send(update(text))
	}
}

// settled drops a last word that may yet turn out to be a secret. A short one that ends a
// sentence stays, as a long call may follow it.
func settled(text string) string {
	const short = 16
	head := strings.TrimRightFunc(text, func(r rune) bool { return r > ' ' && r < unicode.MaxASCII })
	if word := text[len(head):]; len(word) <= short && strings.TrimRight(word, ".:!?") != word {
		return text
	}
	return head
}

// stream sends what is new in a reply so far.
func (v *view) stream(kind transcript.Kind, text string) {
	text, sent := strings.Trim(text, "\n"), v.streamed[kind]
	more, goesOn := strings.CutPrefix(text, sent)
	switch {
	case !goesOn || strings.TrimSpace(text) == "":
		return
	case sent == "":
		v.begin(kind, more)
	default:
		v.chunk(kind, more)
	}
	v.streamed[kind] = text
}

// complete sends what streaming has left of one part of a reply.
func (v *view) complete(kind transcript.Kind, text string) {
	sent := v.streamed[kind]
	delete(v.streamed, kind)
	if later, ahead := strings.CutPrefix(sent, text); ahead {
		v.streamed[kind] = strings.TrimLeft(later, "\n")
	} else if more, goesOn := strings.CutPrefix(text, sent); goesOn && sent != "" {
		v.chunk(kind, more)
	} else {
		v.begin(kind, text)
	}
}

// showPlan leaves out dropped tasks, for which the protocol has no status.
func (v *view) showPlan() {
	if slices.Equal(v.tasks, v.Tasks) {
		return
	}
	v.tasks = v.Tasks
	statuses := map[string]sdk.PlanEntryStatus{"todo": sdk.PlanEntryStatusPending, "doing": sdk.PlanEntryStatusInProgress, "done": sdk.PlanEntryStatusCompleted}
	entries := []sdk.PlanEntry{}
	for _, task := range v.tasks {
		if status, ok := statuses[task.Status]; ok {
			entries = append(entries, sdk.PlanEntry{Content: task.Text, Priority: sdk.PlanEntryPriorityMedium, Status: status})
		}
	}
	v.send(sdk.UpdatePlan(entries...))
}

func (v *view) showMode(mode string) {
	if v.mode != mode {
		v.mode = mode
		v.send(sdk.SessionUpdate{CurrentModeUpdate: &sdk.SessionCurrentModeUpdate{CurrentModeId: sdk.SessionModeId(mode)}})
	}
}
