package review

import (
	"context"
	_ "embed"
	"fmt"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/clip"
	"tenon/model"
)

//go:embed approval.md
var approvalPrompt string

// An Approver answers for the user where a risky call is plainly safe. It sees the user's
// words and the call, and nothing that a tool has read.
type Approver struct {
	Model   agent.Model
	Record  func(event.Body) error
	Request *Request
}

// Approves reports whether the call may run. Any failure or doubt is a no.
func (a Approver) Approves(ctx context.Context, q event.Question) (bool, error) {
	question := approvalPrompt + "\n" + a.Request.quoted(true) + quote("call", q.Tool+" "+q.Title+"\n"+q.Diff) + quote("risk", q.Reason)
	reply, err := ask(ctx, a.Model, a.Record, "approval", []*model.Message{user(question)})
	if err != nil {
		return false, a.Record(event.Warning{Message: "the approval reviewer gave no answer: " + err.Error()})
	}
	verdict, reasons := readVerdict(reply.Text(), "allow", "ask")
	if verdict != "allow" {
		return false, nil
	}
	return true, a.Record(event.Warning{Message: fmt.Sprintf("the approval reviewer allowed %s %s: %s", q.Tool, clip.Line(q.Title, 100), clip.Line(reasons, 200))})
}
