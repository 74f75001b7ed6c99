package agent

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenon/event"
	"tenon/model"
)

//go:embed summary.md
var summaryPrompt string

const (
	summaryAttempts = 3
	// maxNote is the most tokens that a note is asked to have.
	maxNote = 3_000
)

// summarise replaces the older exchanges with a note. Unless it must, it does so only
// if that frees much. A note that cannot be used replaces nothing.
func (t *turn) summarise(ctx context.Context, r room, must bool) (done bool, err error) {
	c := t.history.snapshot()
	noteTokens := min(t.room(c, t.current()).soft/8, maxNote)
	s := c.planSummary(r, min(r.soft/4, c.tokens()/3, maxRecent))
	least := c.with(s)
	if t.Rig().NoSummary || len(c.closed) == 0 || !must && float64(least.tokens()+noteTokens) > worthwhile*float64(c.tokens()) && !r.full {
		return false, nil
	}
	t.watch(ctx, BeforeSummary, map[bool]string{true: "manual", false: "auto"}[t.asked])
	s.Note, err = t.writeNote(ctx, c, noteTokens)
	if _, bad := errors.AsType[badNote](err); bad {
		t.summaryFailed = true
		return false, t.warn("the conversation was left as it is, as %v", err)
	} else if err != nil {
		return false, err
	}
	t.summaryFailed, s.Shrink = false, r.shrink(c, c.with(s))
	return true, t.Record(s)
}

// planSummary chooses what stays: the last exchanges, up to recent tokens, and the
// user's words. If those would take half of the room, the longest earlier turns go.
func (c *conversation) planSummary(r room, recent int) (s event.Summary) {
	size := c.openTokens()
	for i := len(c.closed) - 1; i > 1; i -= 2 {
		// The last reply stays if it can at all, as the model has not seen its results.
		if size += c.closed[i].Tokens(); size > recent && (s.Keep > 0 || size > r.soft*2/3) {
			break
		}
		s.Keep++
		size += c.closed[i-1].Tokens()
	}
	byTurn := map[int]int{}
	for _, w := range c.words {
		byTurn[w.turn] += w.Tokens()
	}
	delete(byTurn, c.turn)
	longest := slices.SortedFunc(maps.Keys(byTurn), func(a, b int) int { return cmp.Or(byTurn[b]-byTurn[a], a-b) })
	least := c.with(s)
	for size = least.tokens(); size > r.soft/2 && len(longest) > 0 && sum(byTurn) > r.soft/4; longest = longest[1:] {
		s.Without, size = append(s.Without, longest[0]), size-byTurn[longest[0]]
		delete(byTurn, longest[0])
	}
	return s
}

func sum(tokens map[int]int) (n int) {
	for _, t := range tokens {
		n += t
	}
	return n
}

// A badNote says what is wrong with a summary.
type badNote string

func (b badNote) Error() string { return "the model's summary " + string(b) }

func (t *turn) writeNote(ctx context.Context, c conversation, tokens int) (string, error) {
	writer := t.noteWriter(ctx)
	question := text(fmt.Sprintf(strings.TrimSpace(summaryPrompt), tokens/2))
	limit := t.room(c, writer).hard
	var err error
	for attempt, faults := 0, 0; attempt < summaryAttempts && faults < 2; attempt++ {
		request := t.request(c.asking(question, limit))
		// Some providers cache by this flag too, so it is set only for a model that needs it.
		request.NoCalls = faults > 0
		var reply model.Reply
		reply, err = writer.Aside(ctx, t.Record, "summary", request)
		switch note := strings.TrimSpace(reply.Text()); {
		case model.FailureOf(err) == model.TooLong:
			limit = model.Request{Messages: request.Messages}.Tokens() / 2
			continue
		case err != nil:
			return "", err
		case note == "" || len(reply.Calls()) > 0 || reply.Stop == model.StopRefusal:
			err = badNote("was missing")
		case reply.Stop == model.StopLength || model.Tokens(note) > 3*tokens:
			err = badNote("was too long")
		default:
			return note, nil
		}
		faults++
	}
	return "", err
}

// noteWriter returns the summarizer if there is one that works.
func (t *turn) noteWriter(ctx context.Context) Model {
	if t.Rig().Summarizer == nil {
		return t.current()
	}
	writer, err := t.Rig().Summarizer(ctx)
	if err != nil {
		_ = t.warn("the summary model cannot be used: %v", err) // if this fails, so will the next record
		return t.current()
	}
	return writer
}

// asking returns the conversation with a question in place of its last texts. The
// prefix stays as the provider has cached it, unless that is over limit: then results
// go, then the bulk of the replies, and then the oldest exchanges after the first message.
func (c conversation) asking(question model.Part, limit int) []*model.Message {
	c = c.with()
	c.open, c.sent = append(slices.DeleteFunc(c.open, func(p model.Part) bool { return !isResult(p) }), question), nil
	if c.tokens() > limit {
		c.open = maskParts(c.open, isResult)
	}
	for _, recent := range []int{limit / 2, limit / 4, 0} {
		if c.tokens() > limit {
			c.mask(c.stale(recent))
		}
	}
	messages, size := c.messages(), c.tokens()
	for i := 1; size > limit && i < len(messages); i += 2 {
		short := abridged(messages[i])
		size, messages[i] = size-messages[i].Tokens()+short.Tokens(), short
	}
	for size > limit && len(messages) > 3 {
		size -= messages[1].Tokens() + messages[2].Tokens()
		messages = slices.Delete(messages, 1, 3)
	}
	if size <= limit {
		return messages
	}
	first := conversation{open: []model.Part{text(messages[0].Text())}}
	first.clip(max(0, limit-2*question.Tokens()))
	return []*model.Message{{Role: model.User, Parts: []model.Part{question, first.open[0]}}}
}

// abridged returns a reply with only the two ends of each long text and call. It has no
// origin, as signatures would no longer match.
func abridged(reply *model.Message) *model.Message {
	const kept = 400
	short := &model.Message{Role: reply.Role}
	for _, p := range reply.Parts {
		if p.Kind == model.Reasoning {
			continue
		}
		if len(p.Args) > 2*kept {
			args, _ := json.Marshal(map[string]string{"abridged": ends(p.Args, kept, " … ")}) // a string always encodes
			p.Args = string(args)
		}
		if p.Native = nil; len(p.Text) > 2*kept {
			p.Text = ends(p.Text, kept, " … ")
		}
		short.Parts = append(short.Parts, p)
	}
	if short.Tokens() >= reply.Tokens() {
		return reply
	}
	return short
}
