package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"tenon/event"
)

// A terminal is where the user answers questions. Stdin may be busy with a pipe.
type terminal struct {
	in, out *os.File
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// findTerminal returns nil if there is none, or if progress goes elsewhere and the user does not insist.
func findTerminal(sys System, insist bool) *terminal {
	if !insist && !isTerminal(sys.Stderr) {
		return nil
	}
	in, err := os.OpenFile(terminalIn, os.O_RDWR, 0)
	if err != nil {
		return nil
	}
	out, err := os.OpenFile(terminalOut, os.O_WRONLY, 0)
	if err != nil {
		_ = in.Close()
		return nil
	}
	return &terminal{in, out}
}

func (t *terminal) close() {
	if t != nil {
		_, _ = t.in.Close(), t.out.Close()
	}
}

var choices = []struct {
	key, label string
	scope      event.Scope
}{
	{"y", "yes", event.Once},
	{"s", "yes for this session", event.ForSession},
	{"r", "yes for this repository", event.ForRepository},
	{"a", "yes in this repository to all of", event.ForRule},
	{"n", "no; or type what to do instead", ""},
}

// ask returns false if ctx is done before there is an answer.
func (t *terminal) ask(ctx context.Context, q event.Question) (event.Answer, bool) {
	text, cue := describeQuestion(q)
	for {
		discardTyped(t.in) // keys that were meant for something else must not answer
		fmt.Fprint(t.out, printable(text), cue)
		line, err := unlessDone(ctx, func() (string, error) { return bufio.NewReader(t.in).ReadString('\n') })
		if err != nil {
			return event.Answer{ID: q.ID}, ctx.Err() == nil
		}
		if answer, ok := parseAnswer(q, strings.TrimSpace(line)); ok {
			return answer, true
		}
		text = ""
	}
}

func describeQuestion(q event.Question) (text, cue string) {
	if q.Tool == "ask" {
		text = "\n" + q.Title + "\n"
		for i, option := range q.Options {
			text += fmt.Sprintf("  %d  %s\n", i+1, option)
		}
		return text, "Answer: "
	}
	text = fmt.Sprintf("\n%s%s %s\n%s\n", q.Diff, q.Tool, q.Title, q.Reason)
	for _, c := range choices {
		if c.scope == event.ForRule {
			c.label += " " + strings.Join(q.Broad, ", ")
		}
		if q.Offers(c.scope) {
			text += fmt.Sprintf("  %s  %s\n", c.key, c.label)
		}
	}
	return text, "Allow? "
}

func parseAnswer(q event.Question, line string) (event.Answer, bool) {
	if q.Tool == "ask" {
		if n, err := strconv.Atoi(line); err == nil && n >= 1 && n <= len(q.Options) {
			line = q.Options[n-1]
		}
		return event.Answer{ID: q.ID, Instruction: line}, line != ""
	}
	word := strings.NewReplacer("yes", "y", "no", "n").Replace(strings.ToLower(line))
	for _, c := range choices {
		if word == c.key {
			return event.Answer{ID: q.ID, Allow: c.scope}, q.Offers(c.scope)
		}
	}
	return event.Answer{ID: q.ID, Instruction: line}, len(line) > 1
}

// unlessDone abandons a read that cannot be interrupted when ctx is done.
func unlessDone(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
