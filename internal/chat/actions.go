package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/checkpoint"
	"tenon/internal/transcript"
	"tenon/internal/worker"
	"tenon/internal/workspace"
)

var errEmpty = errors.New("the session has no message yet")

// act sends a command that needs a conversation to act on.
func (c *Chat) act(ctx context.Context, command event.Command) (Outcome, error) {
	if c.Farewell() == "" {
		return Outcome{}, errEmpty
	}
	text, err := c.Send(ctx, command)
	return Outcome{Text: text}, err
}

func (c *Chat) undo(ctx context.Context, _ string) (Outcome, error) {
	return c.act(ctx, event.Undo{To: checkpoint.LastTurn})
}

func (c *Chat) redo(ctx context.Context, _ string) (Outcome, error) {
	return c.act(ctx, event.Undo{Redo: true})
}

func (c *Chat) compact(ctx context.Context, _ string) (Outcome, error) {
	return c.act(ctx, event.Compact{})
}

func (c *Chat) btw(ctx context.Context, question string) (Outcome, error) {
	outcome, err := c.act(ctx, event.Btw{Text: question})
	return say("btw: %s", outcome.Text), err
}

func (c *Chat) rewind(ctx context.Context, rest string) (Outcome, error) {
	if rest == "" {
		lines := checkpoint.Fold(c.recorded()).Lines()
		if lines == nil {
			return Outcome{}, errEmpty
		}
		return say("%s\n/rewind N goes back to the end of turn N, and 0 to the start.", strings.Join(lines, "\n")), nil
	}
	number, what, _ := strings.Cut(rest, " ")
	turn, err := strconv.Atoi(number)
	if err != nil || turn < 0 || !slices.Contains([]string{"", "files", "conversation"}, what) {
		return Outcome{}, errors.New("write it as in /rewind 2, /rewind 2 files or /rewind 2 conversation")
	}
	return c.act(ctx, event.Undo{To: turn, Files: what == "files", Conversation: what == "conversation"})
}

func (c *Chat) clear(ctx context.Context, _ string) (Outcome, error) {
	farewell := c.Farewell()
	if farewell != "" {
		farewell = " The last one is kept. " + farewell
	}
	return say("This is a new session.%s", farewell), c.turnTo(ctx, "")
}

func (c *Chat) fork(ctx context.Context, _ string) (Outcome, error) {
	if c.Farewell() == "" {
		return Outcome{}, errEmpty
	}
	from := c.ID()
	id, err := c.site.Sessions().Fork(from)
	if err != nil {
		return Outcome{}, err
	}
	return say("This is %s, a copy of %s. Both work in the same files.", id, from), c.turnTo(ctx, id)
}

func (c *Chat) copy(_ context.Context, number string) (Outcome, error) {
	var reply string
	for _, b := range c.transcript().Blocks {
		if b.Kind == transcript.Assistant && !b.Undone {
			reply = b.Text
		}
	}
	if reply == "" {
		return Outcome{}, errors.New("there is no reply to copy")
	} else if number == "" {
		return Outcome{Copy: reply, Text: "Copied the last reply."}, nil
	}
	blocks := codeBlocks(reply)
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > len(blocks) {
		return Outcome{}, fmt.Errorf("the last reply has %d code block(s); give a number from 1", len(blocks))
	}
	return Outcome{Copy: blocks[n-1], Text: "Copied code block " + number + "."}, nil
}

// codeBlocks returns what is between fences, less the fences' own indent.
func codeBlocks(markdown string) (blocks []string) {
	var fence, indent string
	var lines []string
	for line := range strings.SplitSeq(markdown, "\n") {
		text := strings.TrimLeft(line, " \t")
		switch {
		case fence == "" && (strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")):
			fence, indent, lines = text[:len(text)-len(strings.TrimLeft(text, text[:1]))], line[:len(line)-len(text)], nil
		case fence != "" && strings.HasPrefix(text, fence) && strings.Trim(text, fence[:1]+" \r") == "":
			fence, blocks = "", append(blocks, strings.Join(lines, "\n"))
		default:
			lines = append(lines, strings.TrimPrefix(line, indent))
		}
	}
	return blocks
}

func (c *Chat) export(_ context.Context, name string) (Outcome, error) {
	if c.Farewell() == "" {
		return Outcome{}, errEmpty
	}
	site, err := c.configured(nil)
	if err != nil {
		return Outcome{}, err
	}
	path, err := workspace.Resolve(site.Workspace.Dir, workspace.ExpandHome(site.Folders.Home, cmp.Or(name, c.ID()+".tenon")))
	if err != nil {
		return Outcome{}, err
	}
	text := "Wrote " + path + "."
	if slices.Contains([]string{".md", ".txt"}, strings.ToLower(filepath.Ext(path))) {
		return Outcome{Text: text}, create(path, c.transcript().Plain()+"\n")
	}
	site.Notify = func(message string) { text += "\nBut " + message }
	err = site.Copy(c.ID(), app.Copies{Bundle: path})
	return Outcome{Text: text}, err
}

// create overwrites nothing.
func create(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func (c *Chat) detach(context.Context, string) (Outcome, error) {
	if c.options.Unshared {
		return Outcome{}, errors.New("with --no-shared the session ends with this process; use /exit")
	}
	return Outcome{Leave: true, Text: c.Farewell()}, nil
}

func (c *Chat) exit(ctx context.Context, flag string) (Outcome, error) {
	id, farewell := c.ID(), c.Farewell()
	switch {
	case flag == "":
		if !c.stop(ctx, worker.Unneeded) && !strings.Contains(farewell, "--attach") {
			farewell = "The worker stays for another client. " + farewell
		}
		return Outcome{Leave: true, Text: farewell}, nil
	case flag != "--delete":
		return Outcome{}, errors.New("write /exit, or /exit --delete to delete the session too")
	}
	var said []string
	t := c.transcript()
	for _, b := range slices.Concat(t.Blocks, t.Waiting) {
		if b.Kind == transcript.User {
			said = append(said, b.Text)
		}
	}
	c.stop(ctx, worker.Now)
	if err := c.leave(); err != nil || farewell == "" {
		return Outcome{Leave: true}, err
	}
	return Outcome{Leave: true, Text: "Deleted session " + id + ". The files stay as they are."}, errors.Join(c.site.Sessions().Delete(id), c.forget(said))
}
