package agent

import (
	"slices"
	"strings"

	"tenon/event"
	"tenon/model"
)

const (
	masked  = "[old output removed to save space]"
	clipped = "\n[… cut to fit the context window; ask for less at a time …]\n"

	beforeWords = "The start of this conversation was replaced to save space. First come the user's earlier messages, word for word."
	wordsLost   = " Some were too long to keep."
	beforeNote  = "Your hand-off note on the work so far. Go on from it. Do not redo what it lists as done, or take up what it lists as dropped."
)

// clip cuts the results and notices of the open message.
func (c *conversation) clip(bytes int) {
	for i, p := range c.open {
		if slices.ContainsFunc(c.words, func(w word) bool { return w.Text == p.Text }) {
			continue
		}
		if len(p.Text) > bytes+len(clipped) || len(p.Images) > 0 {
			c.open[i].Text, c.open[i].Images = ends(p.Text, bytes, clipped), nil
		}
	}
	c.sent = nil
}

// ends keeps so many bytes of a text, with a mark in place of its middle.
func ends(s string, bytes int, mark string) string {
	end := min(bytes, len(s)) / 2
	return strings.ToValidUTF8(s[:end]+mark+s[len(s)-end:], "")
}

// mask leaves the other messages as they are, so that what is cached of them stays valid.
func (c *conversation) mask(calls []string) {
	ids := map[string]bool{}
	for _, id := range calls {
		ids[id] = true
	}
	chosen := func(p model.Part) bool { return p.Kind == model.Result && ids[p.ID] }
	closed := slices.Clone(c.closed)
	for i, m := range closed {
		if slices.ContainsFunc(m.Parts, chosen) {
			closed[i] = &model.Message{Role: m.Role, Parts: maskParts(m.Parts, chosen)}
		}
	}
	c.replace(closed)
}

func isResult(p model.Part) bool { return p.Kind == model.Result }

func maskParts(parts []model.Part, chosen func(model.Part) bool) []model.Part {
	parts = slices.Clone(parts)
	for i, p := range parts {
		if chosen(p) {
			parts[i].Text, parts[i].Images = masked, nil
		}
	}
	return parts
}

// stale returns the results that are worth masking: those before the last recent
// tokens, and those of calls that were repeated since.
func (c *conversation) stale(recent int) (calls []string) {
	worthwhile := 3 * text(masked).Tokens()
	repeated := map[[2]string]bool{}
	next, age := c.open, 0
	for i := len(c.closed) - 1; i > 0; i -= 2 {
		for j, call := range slices.Backward(c.closed[i].Calls()) {
			size, key := next[j].Tokens(), [2]string{call.Name, call.Args}
			unseen := i == len(c.closed)-1
			if age += size; !unseen && (age > recent || repeated[key]) && size > worthwhile && !slices.Contains(c.lasting, call.ID) {
				calls = append(calls, call.ID)
			}
			repeated[key] = true
		}
		next = c.closed[i-1].Parts
	}
	return calls
}

func (c *conversation) summarise(s event.Summary) {
	if len(c.closed) == 0 {
		return // only a damaged journal has this
	}
	// The head takes the place of the message at cut or, if that is the open one, goes before it.
	cut := max(0, len(c.closed)-2*s.Keep)
	head := []model.Part{notice(beforeWords)}
	if len(s.Without) > 0 {
		head[0].Text += wordsLost
	}
	var words []word
	for _, w := range c.words {
		switch {
		case w.at > cut || w.at == len(c.closed):
			w.at -= cut
		case slices.Contains(s.Without, w.turn):
			continue
		default:
			head, w.at = append(head, w.Part), 0
		}
		words = append(words, w)
	}
	c.words, head = words, append(head, c.handOff(s.Note)...)
	if s.Keep > 0 {
		c.replace(append([]*model.Message{{Role: model.User, Parts: head}}, c.closed[cut+1:]...))
		return
	}
	c.open, c.sent = slices.Concat(head, slices.DeleteFunc(c.open, isResult)), nil
	c.replace(nil)
}

func (c *conversation) handOff(note string) []model.Part {
	parts := []model.Part{notice(beforeNote + "\n\n" + note)}
	if c.tasks != "" {
		parts = append(parts, notice("Your task list:\n"+c.tasks))
	}
	if c.terms != "" {
		parts = append(parts, notice(c.terms))
	}
	return parts
}

func (c *conversation) replace(closed []*model.Message) {
	c.closed, c.closedTokens, c.rewritten = closed, model.Request{Messages: closed}.Tokens(), true
}
