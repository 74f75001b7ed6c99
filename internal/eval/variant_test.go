package eval

import (
	"errors"
	"testing"

	"tenon/event"
)

func TestASessionThatOnlyWaitedForTheServerIsBroken(t *testing.T) {
	waited := []event.Event{{Body: event.Retry{Reason: "it is overloaded", WaitMS: 1000}}}
	if _, outage := errors.AsType[Outage](setupFault(waited, nil)); !outage {
		t.Error("with no reply, it is no outage")
	}
	if err := setupFault(append(waited, event.Event{Body: event.Reply{}}), nil); err != nil {
		t.Errorf("with a reply: %v", err)
	}
}
