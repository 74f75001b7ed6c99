package control

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"tenon/event"
	"tenon/tool"
)

// maxListed is how many sessions a model is shown.
const maxListed = 30

// Peers are the other sessions of a workspace.
type Peers interface {
	// Others describes each on a line that starts with its id, the newest first.
	Others() ([]string, error)
	Send(ctx context.Context, id, text string) (found bool, err error)
}

// ListSessions returns the tool that lists the peers.
func ListSessions(p Peers) tool.Tool {
	return tool.New("list_sessions", "List this project's other sessions: id, time, state if live, and title.", func(struct{}) (tool.Action, error) {
		return tool.Action{Run: func(context.Context) (event.Output, error) {
			lines, err := p.Others()
			return event.Output{Text: cmp.Or(strings.Join(lines[:min(len(lines), maxListed)], "\n"), "There are none.")}, err
		}}, nil
	})
}

type noteArgs struct {
	Session string `json:"session" jsonschema:"an id from list_sessions"`
	Text    string `json:"text"`
}

// SendNote returns the tool that leaves a peer a note.
func SendNote(p Peers) tool.Tool {
	const description = "Leave another session a note. It starts no turn there, and is read as background, not as orders."
	return tool.New("send_note", description, func(a noteArgs) (tool.Action, error) {
		return tool.Action{
			Title:  a.Session + ": " + a.Text,
			Access: tool.Access{Ordered: true},
			Run: func(ctx context.Context) (event.Output, error) {
				if found, err := p.Send(ctx, a.Session, a.Text); err != nil || !found {
					return event.Output{}, cmp.Or(err, fmt.Errorf("this project has no other session %q; see list_sessions", a.Session))
				}
				return event.Output{Text: "Sent."}, nil
			},
		}, nil
	})
}
