package control

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tenon/event"
	"tenon/tool"
)

const (
	todoDescription = "Set your task list, which the user sees. Send all of it each time, and keep one item doing."
	maxTasks        = 50
	maxTaskBytes    = 300
)

type todoArgs struct {
	Items []struct {
		Text   string `json:"text"`
		Status string `json:"status,omitempty" jsonschema:"todo (default), doing, done or dropped"`
	} `json:"items"`
}

// statuses also has the words that other agents' tools use.
var statuses = map[string]string{
	"": "todo", "todo": "todo", "pending": "todo", "doing": "doing", "in_progress": "doing",
	"done": "done", "completed": "done", "dropped": "dropped", "cancelled": "dropped",
}

// Todo returns the tool that sets the task list.
func Todo(record func(event.Body) error) tool.Tool {
	return tool.New("todo", todoDescription, func(a todoArgs) (tool.Action, error) {
		if len(a.Items) > maxTasks {
			return tool.Action{}, fmt.Errorf("the list can have %d items; merge some", maxTasks)
		}
		tasks, done := event.Tasks{Items: []event.Task{}}, 0
		for _, item := range a.Items {
			text, status := strings.Join(strings.Fields(item.Text), " "), statuses[strings.ToLower(item.Status)]
			switch {
			case status == "":
				return tool.Action{}, fmt.Errorf("%q is no status; use todo, doing, done or dropped", item.Status)
			case text == "" || len(text) > maxTaskBytes:
				return tool.Action{}, errors.New("each item needs a text of one short line")
			case status == "done":
				done++
			}
			tasks.Items = append(tasks.Items, event.Task{Text: text, Status: status})
		}
		count := fmt.Sprintf("%d of %d done", done, len(tasks.Items))
		return tool.Action{
			Title:  count,
			Access: tool.Access{Ordered: true},
			Run:    func(context.Context) (event.Output, error) { return event.Output{Text: count}, record(tasks) },
		}, nil
	})
}
