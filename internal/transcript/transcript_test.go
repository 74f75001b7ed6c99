package transcript

import (
	"testing"
	"time"

	"tenon/event"
)

// fold applies events that are a second apart.
func fold(bodies ...event.Body) *Transcript {
	t := &Transcript{}
	for i, body := range bodies {
		t.Apply(event.Event{Time: time.Unix(int64(i), 0), Body: body})
	}
	return t
}

func TestAQuestionOutlastsTheCallsBesideIt(t *testing.T) {
	s := fold(
		event.Prompt{Turn: 1}, event.Call{ID: "1", Name: "read", Title: "../a"}, event.Call{ID: "2", Name: "grep"},
		event.Question{ID: "q", Tool: "read", Title: "../a"}, event.CallResult{ID: "2"},
	)
	if s.Question == nil {
		t.Fatal("the question closed with another call")
	}
	if s.Apply(event.Event{Body: event.Answer{ID: "q", Withdrawn: true}}); s.Question != nil {
		t.Error("a withdrawn question is still open")
	}
}

func TestACallIsTimedFromItsApproval(t *testing.T) {
	s := fold(event.Call{ID: "1", Name: "sh", Title: "make"}, event.Question{Title: "make"}, event.Answer{Allow: event.Once}, event.CallResult{ID: "1"})
	if took := s.Blocks[0].Calls[0].Took; took != time.Second {
		t.Errorf("it took %s", took)
	}
}

func TestAMessageTakesItsPlaceWhenTheModelGetsIt(t *testing.T) {
	s := fold(event.Prompt{Turn: 1, Text: "go"}, event.Steer{Prompt: event.Prompt{Text: "also"}}, event.Warning{Message: "meanwhile"}, event.Heard{})
	if got := s.Plain(); got != "You: go\n\nWarning: meanwhile\n\nYou: also" || s.Waiting != nil || s.Blocks[2].Awaits != "" {
		t.Errorf("got %q, and %d wait", got, len(s.Waiting))
	}
}
