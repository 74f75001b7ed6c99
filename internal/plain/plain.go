// Package plain is the line-by-line chat, for screen readers and dumb terminals. It only
// ever adds lines, and sends no escape sequence unless it is asked to copy.
package plain

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/chat"
	"tenon/internal/clip"
	"tenon/internal/transcript"
)

// replayed is how many blocks of the past are printed on coming back.
const replayed = 6

// ErrFailed says that a piped message met an error, which has been shown.
var ErrFailed = errors.New("a message met an error")

// Options are what the chat starts with.
type Options struct {
	In  io.Reader
	Out io.Writer
	// Interrupts gets a value for each Ctrl-C.
	Interrupts <-chan struct{}
	// DiscardTyped drops what has been typed and not yet entered. It is nil unless In is a
	// terminal; any other input is read a line at a time, as the session is ready for one.
	DiscardTyped func()
	// Prompt is sent at once, with Images, unless it is "".
	Prompt string
	Images []string
}

type screen struct {
	Options
	chat *chat.Chat
	t    *transcript.Transcript
	// printed counts the blocks that are done with, and unfinished has those that will have more to say.
	printed    int
	unfinished []*transcript.Block
	// asked is the id of the question that was last shown, and typed the lines sent from here.
	asked string
	typed []string
	// sending counts the lines in flight. A prompt is in flight until it shows in the session.
	sending int
	// failed says that a message could not be sent, or that its turn ended in an error.
	failed bool
}

type submitted struct {
	chat.Outcome
	line string
	err  error
}

// Run shows the chat until the user leaves it.
func Run(ctx context.Context, c *chat.Chat, o Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &screen{Options: o, chat: c, t: &transcript.Transcript{}}
	lines, done := readLines(o.In), make(chan submitted)
	status := c.Status()
	s.print(fmt.Sprintf("Tenon in %s, mode %s. /help lists the commands, and Ctrl-D leaves.", status.Dir, status.Mode))
	if c.ID() != "" {
		s.catchUp(ctx)
	}
	s.submit(ctx, o.Prompt, o.Images, done)
	for leaving := false; ; {
		input := lines
		if s.DiscardTyped == nil && (s.sending > 0 || len(s.typed) > len(s.t.Waiting) || s.t.Live.Busy && s.t.Question == nil) {
			input = nil
		}
		select {
		case <-c.News():
			s.update(c.Pending())
		case line, open := <-input:
			if leaving = false; !open {
				s.print(c.Farewell())
				return s.verdict()
			}
			s.enter(ctx, line, done)
		case result := <-done:
			s.update(c.Pending()) // if the line has started a turn, the next must wait for that
			if s.finish(result); result.Leave && result.err == nil {
				return s.verdict()
			}
		case <-o.Interrupts:
			if leaving {
				s.print(c.Farewell())
				return nil
			}
			leaving = true
			s.report(c.Interrupt(ctx))
			s.print("\nPress Ctrl-C again to leave.")
		case <-ctx.Done():
			return nil
		}
	}
}

// verdict is for a program that feeds the chat, and cannot be expected to read it.
func (s *screen) verdict() error {
	if s.failed && s.DiscardTyped == nil {
		return ErrFailed
	}
	return nil
}

// readLines joins a line that ends with a backslash to the next.
func readLines(in io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		var message string
		for reader := bufio.NewReader(in); ; {
			line, err := reader.ReadString('\n')
			text, goesOn := strings.CutSuffix(strings.TrimRight(line, "\r\n"), `\`)
			if message += text + "\n"; !goesOn && strings.TrimSpace(message) != "" {
				lines <- strings.Trim(message, "\ufeff \t\n")
				message = ""
			}
			if err != nil {
				return
			}
		}
	}()
	return lines
}

func (s *screen) print(text string) {
	if text != "" {
		fmt.Fprintln(s.Out, clip.Printable(text))
	}
}

func (s *screen) report(err error) {
	if err != nil {
		s.print("Error: " + err.Error())
	}
}

func (s *screen) enter(ctx context.Context, line string, done chan<- submitted) {
	q := s.t.Question
	if q == nil || strings.HasPrefix(line, "/") {
		s.submit(ctx, line, nil, done)
	} else if answer, ok := ParseAnswer(*q, line); !ok {
		s.print("That is not one of the choices.")
	} else {
		s.t.Question = nil
		s.report(s.chat.Answer(ctx, answer))
	}
}

func (s *screen) submit(ctx context.Context, line string, images []string, done chan<- submitted) {
	if line == "" {
		return
	}
	if s.sending++; chat.IsMessage(line) {
		s.typed = append(s.typed, line)
	}
	go func() {
		s.chat.Remember(line)
		outcome, err := s.chat.Submit(ctx, line, images)
		select {
		case done <- submitted{outcome, line, err}:
		case <-ctx.Done():
		}
	}()
}

func (s *screen) finish(r submitted) {
	if s.sending--; r.err != nil {
		s.failed = s.wasTyped(r.line) || s.failed
		s.report(r.err)
		return
	}
	if r.Copy != "" {
		fmt.Fprintf(s.Out, "\x1b]52;c;%s\a", base64.StdEncoding.EncodeToString([]byte(r.Copy)))
	}
	s.print(r.Text)
}

// wasTyped reports, once, whether a message came from here.
func (s *screen) wasTyped(text string) bool {
	i := slices.Index(s.typed, text)
	if i >= 0 {
		s.typed = slices.Delete(s.typed, i, i+1)
	}
	return i >= 0
}

// catchUp prints the end of the past, and the recap.
func (s *screen) catchUp(ctx context.Context) {
	for u, err := s.chat.Next(ctx); err == nil; u, err = s.chat.Next(ctx) {
		for _, e := range u.Events {
			s.t.Apply(e)
		}
		if u.Recap {
			s.printed = max(0, len(s.t.Blocks)-replayed)
			s.printBlocks()
			s.print("Session " + s.t.ID + ": " + s.t.Recap())
			s.update(chat.Update{})
			return
		}
	}
}

func (s *screen) update(u chat.Update) {
	if u.Reset {
		s.t, s.printed, s.unfinished, s.asked = &transcript.Transcript{}, 0, nil, ""
	}
	for _, e := range u.Events {
		if s.t.Apply(e); u.Reset {
			s.printed = len(s.t.Blocks)
		}
		switch b := e.Body.(type) {
		case event.Retry:
			s.print("Warning: " + b.Reason + "; trying again")
		case event.Error:
			s.failed = s.failed || !u.Reset
		}
		s.printBlocks()
	}
	if q := s.t.Question; q != nil && q.ID != s.asked {
		if s.asked = q.ID; s.DiscardTyped != nil {
			s.DiscardTyped() // keys that were meant for something else must not answer
		}
		text, cue := Describe(*q)
		s.print(text + cue)
	}
}

// printBlocks prints a call when it begins, and again at its end if there is more to say.
func (s *screen) printBlocks() {
	s.unfinished = slices.DeleteFunc(s.unfinished, func(b *transcript.Block) bool {
		ended := !isRunning(b)
		if ended && (b.Kind != transcript.Action || b.Calls[0].Failed || b.Calls[0].Diff != "") {
			s.print(b.Plain())
		}
		return ended
	})
	for ; s.printed < len(s.t.Blocks); s.printed++ {
		switch b := s.t.Blocks[s.printed]; {
		case b.Kind == transcript.Looks && s.printed == len(s.t.Blocks)-1 && s.t.Question == nil:
			return // more may join it
		case b.Kind == transcript.Looks:
			s.print(b.Summary())
		case b.Kind == transcript.User && s.wasTyped(b.Text):
		default:
			if s.print(b.Plain()); isRunning(b) {
				s.unfinished = append(s.unfinished, b)
			}
		}
	}
}

func isRunning(b *transcript.Block) bool {
	return b.Card.Running || b.Kind == transcript.Action && b.Calls[0].Running
}
