package acp

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"tenon/event"
	"tenon/internal/page"
	"tenon/internal/transcript"
)

// errCancelled says that the editor has cancelled the turn, in place of an answer.
var errCancelled = errors.New("cancelled")

// ask keeps the editor's question in step with the session's, which is nil if none is open. The caller holds t.mu.
func (t *thread) ask(q *event.Question) {
	if q != nil && q.ID == t.asked {
		return
	}
	if t.withdraw(); q == nil {
		t.asked, t.withdraw = "", func() {}
		return
	}
	ctx, cancel := context.WithCancel(t.open)
	call, settle := t.view.rowFor(*q)
	t.asked, t.withdraw = q.ID, func() { cancel(); settle() }
	go t.relay(ctx, *q, call)
}

// relay answers nothing in the user's place: if the editor fails, the question stays open for other clients.
func (t *thread) relay(ctx context.Context, q event.Question, call sdk.ToolCallUpdate) {
	put := t.permission
	if q.Tool == "ask" && t.agent.forms.Load() {
		put = t.form
	}
	answer, err := put(ctx, q, call)
	switch {
	case ctx.Err() != nil:
	case err == nil:
		_ = t.chat.Answer(ctx, answer) // another client may have been quicker
	case errors.Is(err, errCancelled):
		_ = t.chat.Interrupt(ctx) // if the session is gone, so is its turn
	default:
		t.mu.Lock()
		defer t.mu.Unlock()
		t.view.say(fmt.Sprintf("The editor gave no answer (%s). Stop the turn, or run `tenon answer %s`.", page.Plain(err.Error()), t.id))
	}
}

// rowFor describes the call that a question is about, and returns what to do when that is settled.
// One from a subagent or the verify gate gets a row of its own.
func (v *view) rowFor(q event.Question) (call sdk.ToolCallUpdate, settle func()) {
	about := transcript.Call{Name: q.Tool, Title: q.Title, Running: true}
	for _, b := range v.changing {
		for _, c := range b.Calls {
			if c.Running && c.Name == q.Tool && c.Title == q.Title {
				call.ToolCallId, settle = v.rows[c].id, func() { v.resume(c) }
			}
		}
	}
	if settle == nil {
		call.ToolCallId = v.showRow(q.ID, about)
		settle = func() { v.showRow(q.ID, transcript.Call{Name: q.Tool, Title: q.Title, Failed: !v.agreed}) }
	}
	if about.Diff = q.Diff; q.Diff == "" {
		about.Output = q.Title // in full, as the row's title is cut
	}
	content, locations := v.content(about)
	content = append(content, sdk.ToolContent(sdk.TextBlock(page.Plain(transcript.Heading(q)+" "+q.Reason))))
	call.Title, call.Kind, call.Status = sdk.PatchSet(title(about)), sdk.PatchSet(kindOf(q.Tool)), sdk.PatchSet(sdk.ToolCallStatusPending)
	call.Content, call.Locations = sdk.PatchSet(content), sdk.PatchSet(locations)
	return call, settle
}

// resume ends the pending status that a question gave a call.
func (v *view) resume(c *transcript.Call) {
	if c.Running {
		v.send(sdk.UpdateToolCall(v.rows[c].id, sdk.WithUpdateStatus(sdk.ToolCallStatusInProgress)))
	}
}

// permission offers the choices as buttons, so none of them can take the user's own words.
func (t *thread) permission(ctx context.Context, q event.Question, call sdk.ToolCallUpdate) (event.Answer, error) {
	request := sdk.RequestPermissionRequest{SessionId: t.id, ToolCall: call}
	answers := map[sdk.PermissionOptionId]event.Answer{}
	for i, c := range transcript.Choices(q) {
		if c.Label == "" {
			c.Label = "Let the model decide"
		}
		id := sdk.PermissionOptionId(strconv.Itoa(i + 1))
		answers[id], request.Options = c.Answer, append(request.Options, sdk.PermissionOption{OptionId: id, Name: c.Label, Kind: optionKind(q, c.Answer)})
	}
	response, err := t.agent.conn.RequestPermission(ctx, request)
	if err != nil {
		return event.Answer{}, err
	} else if response.Outcome.Selected == nil {
		return event.Answer{}, errCancelled
	}
	answer, offered := answers[response.Outcome.Selected.OptionId]
	if !offered {
		return answer, fmt.Errorf("option %q was not offered", response.Outcome.Selected.OptionId)
	}
	return answer, nil
}

func optionKind(q event.Question, a event.Answer) sdk.PermissionOptionKind {
	switch {
	case a.Allow == "" && q.Tool == "verify":
		return sdk.PermissionOptionKindRejectAlways
	case a.Allow == "" && a.Instruction == "":
		return sdk.PermissionOptionKindRejectOnce
	case q.Tool == "ask" || a.Allow == event.Once && q.Tool != "verify":
		return sdk.PermissionOptionKindAllowOnce
	}
	return sdk.PermissionOptionKindAllowAlways
}

// form puts the model's own question. One that is declined gets an empty answer.
func (t *thread) form(ctx context.Context, q event.Question, call sdk.ToolCallUpdate) (event.Answer, error) {
	fields := map[string]sdk.ElicitationPropertySchema{"words": {String: &sdk.ElicitationPropertySchemaString{Title: new("In your own words")}}}
	if len(q.Options) > 0 {
		fields["choice"] = sdk.ElicitationPropertySchema{String: &sdk.ElicitationPropertySchemaString{Title: new("Choose one"), Enum: q.Options}}
	}
	response, err := t.agent.conn.CreateElicitation(ctx, sdk.CreateElicitationRequest{Form: &sdk.CreateElicitationForm{
		Message:         q.Title,
		RequestedSchema: sdk.ElicitationSchema{Type: "object", Properties: fields},
		Session:         &sdk.ElicitationSessionScope{SessionId: t.id, ToolCallId: &call.ToolCallId},
	}})
	answer := event.Answer{ID: q.ID}
	if response.Accept != nil {
		for _, field := range []string{"choice", "words"} {
			if text := response.Accept.Content[field].String; text != nil {
				answer.Instruction = strings.TrimSpace(answer.Instruction + "\n" + string(*text))
			}
		}
	}
	return answer, err
}
