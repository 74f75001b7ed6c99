package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"tenon/event"
	"tenon/internal/config"
	"tenon/internal/provider"
	"tenon/internal/session"
	"tenon/internal/suggest"
)

// A Command is a slash command.
type Command struct {
	// Takes says what follows the name.
	Name, Takes, Help string
	// choices complete the first word after the name.
	choices []string
	run     func(c *Chat, ctx context.Context, rest string) (Outcome, error)
}

// Commands lists the slash commands: those of every front end, and then those of extensions.
func (c *Chat) Commands() []Command {
	all := builtIn()
	for _, added := range c.added() {
		if !slices.ContainsFunc(all, func(command Command) bool { return command.Name == added.Name }) {
			takes := cmp.Or(added.Takes, "[ARGUMENTS]")
			if takes[0] != '[' {
				takes = "[" + takes + "]" // the extension knows best what it needs
			}
			all = append(all, Command{added.Name, takes, added.Help, nil, forward(added.Name)})
		}
	}
	return all
}

// added keeps the list for a moment, as each key asks for it.
func (c *Chat) added() []session.Command {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.commandsAt) > time.Second {
		site := *c.site
		c.commands, c.commandsAt = site.Commands(), time.Now()
	}
	return c.commands
}

func forward(name string) func(*Chat, context.Context, string) (Outcome, error) {
	return func(c *Chat, ctx context.Context, args string) (Outcome, error) {
		text, err := c.Send(ctx, event.Run{Name: name, Args: args})
		return Outcome{Text: text}, err
	}
}

func builtIn() []Command {
	return []Command{
		{"help", "", "list these commands", nil, (*Chat).help},
		{"status", "", "show the session, its model and its limits", nil, (*Chat).status},
		{"provider", "[NAME]", "change the model's host", slices.Concat(provider.Names(true), provider.Names(false)), (*Chat).provider},
		{"model", "[ID]", "change the model, or list the host's", nil, (*Chat).model},
		{"effort", "[LEVEL]", "change how hard the model reasons", config.Choices("effort"), setting("effort")},
		{"mode", "[MODE]", "change what runs without a question", config.Choices("mode"), setting("mode")},
		{"verify", "[CMD|auto|off]", "change what must pass before a turn counts as done", []string{"auto", "off"}, (*Chat).verify},
		{"check", "[CMD|off]", "change what runs after each edit", []string{"off"}, setting("check")},
		{"budget", "[500k|$2|40 steps|off]", "change the limits of a turn", []string{"off"}, (*Chat).budget},
		{"undo", "", "take the last turn back: its files and its conversation", nil, (*Chat).undo},
		{"redo", "", "take the last undo back", nil, (*Chat).redo},
		{"rewind", "[N [files|conversation]]", "go back to the end of turn N, or list the turns", nil, (*Chat).rewind},
		{"diff", "", "show what the session has changed", nil, (*Chat).diff},
		{"compact", "", "summarise the conversation now", nil, (*Chat).compact},
		{"clear", "", "start a new session with the same settings", nil, (*Chat).clear},
		{"fork", "", "go on in a copy of this session", nil, (*Chat).fork},
		{"tokens", "", "show what fills the context, cache hits and cost", nil, (*Chat).tokens},
		{"loop", "", "show each step of the last turn, with its tools and times", nil, (*Chat).loop},
		{"permissions", "[allow|ask|deny|remove RULE]", "list the rules, or change this session's", []string{"allow", "ask", "deny", "remove"}, (*Chat).permissions},
		{"guardrails", "[on|off NAME]", "list the guards, or switch one", []string{"on", "off"}, (*Chat).guardrails},
		{"policy", "COMMAND", "say how a command would be judged", nil, (*Chat).policy},
		{"memory", "[WORDS]", "list what is remembered, or search it", nil, (*Chat).memory},
		{"btw", "QUESTION", "ask a side question, which the conversation does not keep", nil, (*Chat).btw},
		{"copy", "[N]", "copy the last reply, or its code block N", nil, (*Chat).copy},
		{"export", "[FILE]", "write a bundle, or the transcript to a .md or .txt file", nil, (*Chat).export},
		{"theme", "[NAME]", "change the colours", config.Choices("theme"), (*Chat).theme},
		{"detach", "", "leave, and let the turn run on", nil, (*Chat).detach},
		{"exit", "[--delete]", "leave, and stop the worker unless it is needed", []string{"--delete"}, (*Chat).exit},
	}
}

func (c *Chat) slash(ctx context.Context, line string) (Outcome, error) {
	name := strings.Fields(line)[0]
	rest := strings.TrimSpace(line[len(name):])
	name = strings.Replace(strings.ToLower(name[1:]), "quit", "exit", 1)
	var names []string
	for _, command := range c.Commands() {
		if names = append(names, command.Name); command.Name != name {
			continue
		}
		if rest != "" && command.Takes == "" {
			return Outcome{}, fmt.Errorf("/%s takes nothing after it", name)
		} else if rest == "" && command.Takes != "" && command.Takes[0] != '[' {
			return Outcome{}, fmt.Errorf("write /%s %s", name, command.Takes)
		}
		return command.run(c, ctx, rest)
	}
	if strings.HasPrefix(name, "mcp__") { // only a live session knows its servers' prompts
		return forward(name)(c, ctx, rest)
	}
	return Outcome{}, fmt.Errorf("there is no command /%s; did you mean /%s? /help lists them", name, suggest.Nearest(name, names))
}

// A Completion is a way to go on with a line.
type Completion struct{ Line, Label, Help string }

// Complete returns the commands, or a command's choices, that a line could become.
func (c *Chat) Complete(line string) (all []Completion) {
	name, rest, hasRest := strings.Cut(strings.ToLower(line), " ")
	for _, command := range c.Commands() {
		switch whole := "/" + command.Name; {
		case !hasRest && strings.HasPrefix(whole, name):
			completion := Completion{whole, strings.TrimSpace(whole + " " + command.Takes), command.Help}
			if command.Takes != "" {
				completion.Line += " "
			}
			if all = append(all, completion); whole == name { // it comes first
				all[0], all[len(all)-1] = all[len(all)-1], all[0]
			}
		case hasRest && whole == name:
			for _, choice := range command.choices {
				if strings.HasPrefix(choice, rest) {
					all = append(all, Completion{Line: whole + " " + choice, Label: choice})
				}
			}
		}
	}
	return all
}

func (c *Chat) help(context.Context, string) (Outcome, error) {
	var rows []string
	for _, command := range c.Commands() {
		rows = append(rows, "/"+command.Name+"\t"+command.Help)
	}
	return table(append(rows, "!COMMAND\trun a command yourself; the model sees its output", "# TEXT\tsave a note in the project's memory", "@FILE\tattach a file or a picture")...), nil
}

// table lines up the columns of rows, which have tabs between them.
func table(rows ...string) Outcome {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, strings.Join(rows, "\n"))
	_ = w.Flush() // a builder takes everything
	return Outcome{Text: text.String()}
}

func say(format string, args ...any) Outcome { return Outcome{Text: fmt.Sprintf(format, args...)} }
