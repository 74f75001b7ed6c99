package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/plain"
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

// put asks a question while the caller goes on, until that withdraws it.
func (t *terminal) put(ctx context.Context, q event.Question, answered func(event.Answer)) (withdraw func()) {
	ctx, cancel := context.WithCancel(ctx)
	_ = t.in.SetReadDeadline(time.Time{})
	var asking sync.WaitGroup
	asking.Go(func() {
		if answer, ok := t.ask(ctx, q); ok {
			answered(answer)
		}
	})
	return func() {
		cancel()
		_ = t.in.SetReadDeadline(time.Now()) // so that its read does not take the next answer
		asking.Wait()
	}
}

// ask returns false if ctx is done before there is an answer.
func (t *terminal) ask(ctx context.Context, q event.Question) (event.Answer, bool) {
	text, cue := plain.Describe(q)
	for {
		discardTyped(t.in) // keys that were meant for something else must not answer
		fmt.Fprint(t.out, clip.Printable(text), cue)
		line, err := unlessDone(ctx, func() (string, error) { return bufio.NewReader(t.in).ReadString('\n') })
		if err != nil {
			return event.Answer{ID: q.ID}, ctx.Err() == nil
		}
		if answer, ok := plain.ParseAnswer(q, strings.TrimSpace(line)); ok {
			return answer, true
		}
		text = ""
	}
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

// discardTyped does not use Fd, after which a read could not be given a deadline.
func discardTyped(in *os.File) {
	if raw, err := in.SyscallConn(); err == nil {
		_ = raw.Control(flushInput)
	}
}

func isYes(line string) bool {
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes"
}
