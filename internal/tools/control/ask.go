package control

import (
	"context"
	"errors"
	"strings"

	"tenon/event"
	"tenon/tool"
)

const askDescription = "Ask the user, and wait for the answer. Use it only for a choice that is theirs and that you cannot look up."

type askArgs struct {
	Question string   `json:"question"`
	Options  []string `json:"options,omitempty" jsonschema:"likely answers, the best first"`
}

// Ask returns the tool that puts a question to the user. If nobody can answer, put is nil.
func Ask(put func(context.Context, event.Question) (event.Answer, error)) tool.Tool {
	return tool.New("ask", askDescription, func(a askArgs) (tool.Action, error) {
		if put == nil {
			return tool.Action{}, errors.New("there is nobody to ask; take the safest reasonable choice and name it in your answer, or give up")
		}
		if strings.TrimSpace(a.Question) == "" {
			return tool.Action{}, errors.New("the question is empty")
		}
		return tool.Action{
			Title:  a.Question,
			Access: tool.Access{Ordered: true},
			Run: func(ctx context.Context) (event.Output, error) {
				answer, err := put(ctx, event.Question{Tool: "ask", Title: a.Question, Options: a.Options})
				switch {
				case err != nil:
					return event.Output{}, err
				case answer.Instruction == "":
					return event.Output{Text: "The user gave no answer. Decide yourself."}, nil
				}
				return event.Output{Text: "The user says: " + answer.Instruction, Lasting: true}, nil
			},
		}, nil
	})
}
