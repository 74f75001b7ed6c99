package agent

import (
	"context"
	"errors"
	"fmt"

	"tenon/event"
)

// Rewriting the conversation throws the provider's cache away, so it is done seldom,
// and only where it frees much.
const (
	// costly is the size from which a conversation is shortened although there is room, as
	// each request pays for it again. Up to maxRecent tokens at its end stay as they are.
	costly    = 80_000
	maxRecent = 24_000
	// A rewrite is worthwhile if it leaves at most this share of the conversation.
	worthwhile = 0.65
	// maxReserve is the most that is set aside for a reply.
	maxReserve = 20_000
)

// A room is what a window leaves for the messages, in estimated tokens.
type room struct {
	// No request passes hard. Past soft, there is just enough left to ask for a summary.
	soft, hard int
	// fixed is taken by the system prompt and the tools.
	fixed int
	// full says that the provider's own count has passed soft.
	full bool
}

// room scales the window by how far the provider's count has exceeded the estimate.
func (a *Agent) room(c conversation, m Model) room {
	window := m.window()
	if c.counted > window { // it was made for another window, or it is no count of one request
		c.counted = 0
	}
	fixed, reserve := a.Fixed(), min(window/8, maxReserve)
	scale := min(max(float64(c.counted)/float64(fixed+c.estimated), 1), 2)
	left := func(reserved int) int { return int(float64(window-reserved)/scale) - fixed }
	r := room{soft: left(reserve * 3 / 2), hard: left(reserve), fixed: fixed, full: !c.rewritten && c.counted > window-reserve*3/2}
	if refused := a.refused[m.ID]; refused > 0 {
		r.soft = min(r.soft, max(refused*4/5, r.soft/8))
	}
	return r
}

// Admit refuses a prompt that would leave no room to work in.
func (a *Agent) Admit(p event.Prompt) error {
	c := conversation{}.with(p)
	window, fixed := a.Rig().Model.window(), a.Fixed()
	if c.tokens() <= (window-min(window/8, maxReserve)*3/2-fixed)*3/4 {
		return nil
	}
	return fmt.Errorf("the message has about %d tokens and the instructions %d, too many for a window of %d; "+
		"put long text in a file and name that, or use a larger --context-window", c.tokens(), fixed, window)
}

// Fixed returns the estimated tokens of the system prompt and the tools.
func (a *Agent) Fixed() int { return a.request(nil).Tokens() }

// makeRoom shortens the conversation if need be, in stages that lose more and more.
func (t *turn) makeRoom(ctx context.Context) error {
	c := t.history.snapshot()
	r := t.room(c, t.current())
	// Only what masking cannot shorten is summarised for its cost alone.
	wanted := r.soft
	if !t.Rig().NoMask {
		wanted = min(wanted, costly)
	}
	if c.tokens() <= wanted && !r.full {
		return nil
	}
	if c.tokens() > r.soft && c.openTokens() > r.soft/2 {
		if err := t.clipTo(r, r.soft/2); err != nil {
			return err
		}
	}
	didMask, err := t.mask(r, min(r.soft/4, maxRecent), worthwhile)
	if err != nil {
		return err
	}
	r.full = r.full && !didMask
	if size := t.size(); size > r.hard || (size > wanted || r.full) && !t.summaryFailed {
		if _, err := t.summarise(ctx, r, size > r.hard); err != nil {
			return err
		}
	}
	return t.squeeze(r)
}

// squeeze is the last resort where there is no summary.
func (t *turn) squeeze(r room) error {
	if t.size() <= r.hard {
		return nil
	}
	if _, err := t.mask(r, 0, 1); err != nil || t.size() <= r.hard {
		return err
	}
	c := t.history.snapshot()
	if left := r.hard - c.closedTokens; left > r.hard/16 {
		if err := t.clipTo(r, left); err != nil || t.size() <= r.hard {
			return err
		}
	}
	return fmt.Errorf("the conversation has outgrown the window of %d tokens, and no summary could take its place; "+
		"nothing is lost, so go on with --continue, a larger --context-window or another roles.summary", t.current().Window)
}

// shorten answers a provider that found a request too long, whatever the estimate said.
func (t *turn) shorten(ctx context.Context, refusal error) error {
	c := t.history.snapshot()
	refused := c.tokens()
	t.refused = map[string]int{t.current().ID: refused}
	r := t.room(c, t.current())
	r.soft, r.hard = min(r.soft, refused), min(r.hard, refused)
	done, err := t.mask(r, r.soft/4, worthwhile)
	if !done && err == nil && c.openTokens() > max(c.closedTokens, r.fixed) {
		err = t.clipTo(r, c.openTokens()/2)
		done = t.size() < refused
	}
	if !done && err == nil {
		done, err = t.summarise(ctx, r, true)
	}
	if !done {
		return errors.Join(refusal, err)
	}
	return err
}

func (t *turn) size() int {
	c := t.history.snapshot()
	return c.tokens()
}

func (r room) shrink(before, after conversation) event.Shrink {
	return event.Shrink{Before: r.fixed + before.tokens(), After: r.fixed + after.tokens()}
}

// clipTo cuts the newest results evenly, until they have no more than so many tokens.
func (t *turn) clipTo(r room, tokens int) error {
	c := t.history.snapshot()
	for bytes := 4 * tokens; ; bytes = bytes * 3 / 4 {
		clip := event.Clip{Bytes: bytes}
		after := c.with(clip)
		if clip.Shrink = r.shrink(c, after); after.openTokens() > tokens && bytes > 0 {
			continue
		}
		if clip.After >= clip.Before {
			return nil
		}
		return t.Record(clip)
	}
}

// mask masks the stale results, if that leaves less than a share of the conversation.
func (t *turn) mask(r room, recent int, share float64) (done bool, err error) {
	c := t.history.snapshot()
	mask := event.Mask{Calls: c.stale(recent)}
	after := c.with(mask)
	if t.Rig().NoMask || float64(after.tokens()) >= share*float64(c.tokens()) {
		return false, nil
	}
	mask.Shrink = r.shrink(c, after)
	return true, t.Record(mask)
}
