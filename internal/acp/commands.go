package acp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"tenon/internal/config"
)

// isEditors reports whether a slash command does the editor's own job. A thread stays with one session.
func isEditors(name string) bool {
	return slices.Contains([]string{"clear", "fork", "copy", "theme", "detach", "exit", "quit"}, name)
}

func checkCommand(line string) error {
	if name, ok := strings.CutPrefix(strings.ToLower(strings.Fields(line)[0]), "/"); ok && isEditors(name) {
		return fmt.Errorf("/%s is for the terminal; here the editor starts and closes threads, copies and sets colours", name)
	}
	return nil
}

func (t *thread) commands() sdk.SessionUpdate {
	var offered []sdk.AvailableCommand
	for _, c := range t.chat.Commands() {
		command := sdk.AvailableCommand{Name: c.Name, Description: c.Help}
		if c.Takes != "" {
			command.Input = &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: c.Takes}}
		}
		if !isEditors(c.Name) {
			offered = append(offered, command)
		}
	}
	return sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: offered}}
}

// modes lists yes only while it holds, as nothing but a flag can choose it.
func modes(current string) *sdk.SessionModeState {
	state, ids := &sdk.SessionModeState{CurrentModeId: sdk.SessionModeId(current)}, config.Choices("mode")
	if !slices.Contains(ids, current) {
		ids = append(ids, current)
	}
	for _, id := range ids {
		help := map[string]string{
			"default": "Ask before edits and commands", "accept-edits": "Ask only before what is risky",
			"plan": "Read, and change nothing", "yes": "Allow what is risky too",
		}[id]
		name := strings.ToUpper(id[:1]) + strings.ReplaceAll(id[1:], "-", " ")
		state.AvailableModes = append(state.AvailableModes, sdk.SessionMode{Id: sdk.SessionModeId(id), Name: name, Description: &help})
	}
	return state
}

func (t *thread) setMode(ctx context.Context, id sdk.SessionModeId) error {
	if choices := config.Choices("mode"); string(id) == t.chat.Status().Mode {
		return nil
	} else if !slices.Contains(choices, string(id)) {
		return fmt.Errorf("the mode is one of %s, not %q", strings.Join(choices, ", "), id)
	}
	_, err := t.chat.Submit(ctx, "/mode "+string(id), nil)
	t.update(nil)
	return err
}
