package plugin

import (
	"slices"

	"tenon/event"
)

// A Turn is what rules and gates are told.
type Turn struct {
	Prompt string `json:"prompt"`
	// Text is the model's final one, for a gate.
	Text    string   `json:"text"`
	Steps   int      `json:"steps"`
	Calls   []Call   `json:"calls"`
	Changed []string `json:"changed"`
}

// A Call is one that has ended.
type Call struct {
	Tool  string `json:"tool"`
	Title string `json:"title"`
	OK    bool   `json:"ok"`
}

// LastTurn describes the last turn of some events, but for the files that it changed.
func LastTurn(events []event.Event) Turn {
	t, titles, start := Turn{Calls: []Call{}, Changed: []string{}}, map[string]string{}, 0
	for i, e := range slices.Backward(events) {
		if p, ok := e.Body.(event.Prompt); ok {
			t.Prompt, start = p.Text, i
			break
		}
	}
	for _, e := range events[start:] {
		switch b := e.Body.(type) {
		case event.Reply:
			t.Steps++
		case event.Call:
			titles[b.ID] = b.Title
		case event.CallResult:
			t.Calls = append(t.Calls, Call{b.Name, titles[b.ID], !b.Failed})
		}
	}
	return t
}
