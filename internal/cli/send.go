package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/chat"
	"tenon/internal/plain"
	"tenon/internal/prompt"
	"tenon/internal/worker"
)

func newSend(sys System) *cobra.Command {
	var message string
	var wait, stdin bool
	cmd := &cobra.Command{
		Use: "send ID...", Short: "Send sessions a message of yours, and wake them", Args: cobra.MinimumNArgs(1),
		Example: "  tenon send -m 'also update the docs' owqc\n  make 2>&1 | tenon send --stdin --wait -m 'why does this fail?' owqc",
	}
	atSite(sys, cmd, func(site *app.Site, out report, prefixes []string) error {
		piped, err := readStdin(cmd.Context(), sys, stdin || message == "" && !isTerminal(sys.Stdin))
		p := about(piped, message)
		if err != nil || strings.TrimSpace(p.Text) == "" {
			return cmp.Or(err, errors.New("give the message with -m, or pipe it in"))
		}
		return sendAll(cmd.Context(), site, out, prefixes, p, wait)
	})
	cmd.Flags().StringVarP(&message, "message", "m", "", "the `TEXT`; what is piped in is quoted above it")
	cmd.Flags().BoolVar(&wait, "wait", false, "wait for the end of the turn, and print its final text")
	cmd.Flags().BoolVar(&stdin, "stdin", false, stdinHelp)
	return cmd
}

// about quotes a text above the user's own words, if there are both. Only those words can attach files.
func about(text, words string) event.Prompt {
	// Blank lines go, and the first line keeps its indent.
	text = strings.TrimRightFunc(text, unicode.IsSpace)
	text = text[strings.LastIndexByte(text[:len(text)-len(strings.TrimSpace(text))], '\n')+1:]
	p := event.Prompt{Text: cmp.Or(words, text), Files: prompt.Mentions(words)}
	if text != "" && words != "" {
		p.Text = "> " + strings.ReplaceAll(text, "\n", "\n> ") + "\n\n" + words
	}
	return p
}

// joinElsewhere opens a session that keeps its own folder and settings.
func joinElsewhere(ctx context.Context, site *app.Site, id string) (*chat.Chat, error) {
	return chat.Open(ctx, chat.Options{Options: app.Options{Env: site.Env, Resume: id}, Elsewhere: true})
}

// sendAll wakes every session before it waits for any.
func sendAll(ctx context.Context, site *app.Site, out report, prefixes []string, p event.Prompt, wait bool) error {
	var waits []func() bool
	progress := out
	if wait { // stdout is for the answers
		progress.Stdout, progress.json = out.Stderr, false
	}
	sent := forEach(site, progress, prefixes, "Sent to", func(id string) error {
		c, err := joinElsewhere(ctx, site, id)
		if err != nil {
			return err
		}
		after := c.Last()
		if _, err = c.Send(ctx, p); err != nil || !wait {
			return errors.Join(err, c.Close())
		}
		waits = append(waits, func() bool {
			defer c.Close()
			return await(ctx, c, after, out)
		})
		return nil
	})
	for _, finished := range waits {
		if !finished() {
			sent = exit(exitNotDone)
		}
	}
	return sent
}

// await shows the work on the first message after an event, and reports whether it was finished.
func await(ctx context.Context, c *chat.Chat, after int, out report) (finished bool) {
	v := newView(out.System, out.json)
	for sent, heard := false, false; ; {
		update, err := c.Next(ctx)
		if err != nil {
			out.warn("the turn goes on; join it with tenon --attach %s", c.ID())
			return false
		}
		for _, e := range update.Events {
			if live, ok := e.Body.(event.Live); ok && sent && !live.Busy {
				out.warn("the session stopped before it had answered; see tenon sessions show %s", c.ID())
				return false
			} else if e.Seq <= after {
				continue
			}
			v.show(e)
			switch b := e.Body.(type) {
			case event.Prompt:
				sent, heard = true, true
			case event.Steer:
				sent = true
			case event.Heard:
				heard = sent
			case event.Question:
				text, _ := plain.Describe(b)
				out.warn("it waits for: tenon answer %s CHOICE%s", c.ID(), text)
			case event.Result:
				if heard {
					return b.Finished
				}
			case event.Error:
				if heard {
					return false
				}
			}
		}
	}
}

func newNote(sys System) *cobra.Command {
	var note event.Note
	var stdin bool
	cmd := &cobra.Command{
		Use: "note ID...", Short: "Give sessions background for their next turn, and start none", Args: cobra.MinimumNArgs(1),
		Example: "  tenon note --source ci -m 'main is red' owqc\n  git log -1 | tenon note owqc",
	}
	atSite(sys, cmd, func(site *app.Site, out report, prefixes []string) error {
		piped, err := readStdin(cmd.Context(), sys, stdin || note.Text == "" && !isTerminal(sys.Stdin))
		if note.Text = strings.TrimSpace(note.Text + "\n\n" + piped); err != nil || note.Text == "" {
			return cmp.Or(err, errors.New("give the note with -m, or pipe it in"))
		}
		return forEach(site, out, prefixes, "Noted in", func(id string) error { return site.Note(cmd.Context(), id, note) })
	})
	cmd.Flags().StringVarP(&note.Text, "message", "m", "", "the `TEXT`")
	cmd.Flags().StringVar(&note.Source, "source", "the command line", "the `NAME` of where it comes from")
	cmd.Flags().BoolVar(&stdin, "stdin", false, stdinHelp)
	return cmd
}

func newAnswer(sys System) *cobra.Command {
	var message string
	cmd := &cobra.Command{
		Use: "answer [ID [CHOICE]]", Short: "Show or settle the question that a session waits on", Args: cobra.MaximumNArgs(2),
		Long:    "Show or settle the question that a session waits on. CHOICE is yes, session, repository, rule or no,\nor the number of one of the model's own options.",
		Example: "  tenon answer\n  tenon answer owqc yes\n  tenon answer owqc no -m 'use the test database'",
	}
	atSite(sys, cmd, func(site *app.Site, out report, args []string) error {
		if len(args) == 0 {
			return showQuestions(out, site.Registry().Live())
		}
		reader, err := site.Sessions().Reader(args[0])
		if err != nil {
			return err
		}
		client := site.Registry().Find(reader.ID)
		if client == nil || client.Status.Question == nil {
			reportError(sys, out.json, "session "+reader.ID+" waits on no question")
			return exit(exitNotDone)
		} else if len(args) == 1 && message == "" {
			return showQuestions(out, map[string]worker.Status{reader.ID: client.Status})
		}
		answer, err := answerOf(*client.Status.Question, args[1:], message)
		if err != nil {
			return err
		}
		if _, err := client.Send(cmd.Context(), answer); err != nil {
			reportError(sys, out.json, err.Error())
			return exit(exitNotDone)
		}
		return out.print(answer, "Answered: "+client.Status.Question.Title)
	})
	cmd.Flags().StringVarP(&message, "message", "m", "", "with a no, what to do instead; or the `TEXT` that answers the model's own question")
	return cmd
}

func answerOf(q event.Question, choice []string, message string) (event.Answer, error) {
	if len(choice) == 0 {
		return event.Answer{ID: q.ID, Instruction: message}, nil
	}
	answer, ok := plain.ParseAnswer(q, choice[0])
	switch {
	case q.Tool != "ask" && (!ok || answer.Instruction != ""):
		return answer, fmt.Errorf("%q is not a choice that this question offers; tenon answer shows them", choice[0])
	case message != "" && answer.Allow != "":
		return answer, errors.New("-m goes with a no; after a yes, use tenon send")
	}
	answer.Instruction = strings.TrimSpace(answer.Instruction + "\n" + message)
	return answer, nil
}

func showQuestions(out report, live map[string]worker.Status) error {
	questions, lines := map[string]event.Question{}, []string{}
	for _, id := range slices.Sorted(maps.Keys(live)) {
		if q := live[id].Question; q != nil {
			text, _ := plain.Describe(*q)
			questions[id], lines = *q, append(lines, "Session "+id+" asks:"+text)
		}
	}
	return out.print(questions, cmp.Or(strings.Join(lines, "\n"), "No session waits on a question."))
}
