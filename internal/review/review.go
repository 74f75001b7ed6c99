// Package review gets a second opinion from a model that has not seen the conversation:
// on a finished change, and on a risky call.
package review

import (
	"context"
	_ "embed"
	"fmt"

	"tenon/agent"
	"tenon/event"
	"tenon/model"
)

var (
	//go:embed criteria.md
	criteriaPrompt string
	//go:embed verdict.md
	verdictPrompt string
)

// The verdicts on a change.
const (
	pass     = "pass"
	fail     = "fail"
	unusable = "unusable"
)

// maxRejections is how often a reviewer can send the model back in one turn.
const maxRejections = 2

// A Gate lets a turn finish only if a reviewer passes its change. The reviewer writes its
// criteria before it sees the change, so that the change cannot shape them.
type Gate struct {
	Model   agent.Model
	Record  func(event.Body) error
	Request *Request
	// Work returns the turn's diff, and what was observed of its tests.
	Work func() (diff, evidence string)

	criteria   *model.Message
	rejections int
	verdict    string
	findings   string
}

// Apply takes in the next event.
func (g *Gate) Apply(body event.Body) {
	if _, ok := body.(event.Prompt); ok {
		g.criteria, g.rejections, g.verdict, g.findings = nil, 0, "", ""
	} else if _, ok := body.(event.Heard); ok {
		g.criteria = nil
	}
}

// Judge implements agent.Gate.
func (g *Gate) Judge(ctx context.Context, text string) (agent.Verdict, error) {
	var err error
	if g.verdict, g.findings, err = g.review(ctx, text); err != nil {
		g.verdict, g.findings = unusable, err.Error()
	}
	switch {
	case ctx.Err() != nil || g.verdict == pass:
		return agent.Verdict{}, ctx.Err()
	case g.verdict == unusable || g.rejections == maxRejections:
		return agent.Verdict{Unproven: true}, nil
	}
	g.rejections++
	return agent.Verdict{Notice: event.Notice{Source: "review", Text: "A reviewer does not accept the work:\n\n" + g.findings +
		"\n\nMend what is right in this. Where it is wrong, say why in your final answer."}}, nil
}

// Conclude gives the last verdict. It has none if attempts or parts did the work.
func (g *Gate) Conclude(r *event.Result) {
	if g.verdict == "" {
		return
	}
	if r.Review = g.verdict; g.verdict != pass {
		r.Text += fmt.Sprintf("\n\n[review: %s]\n%s", g.verdict, g.findings)
	}
}

func (g *Gate) review(ctx context.Context, answer string) (verdict, findings string, err error) {
	messages := []*model.Message{user(criteriaPrompt + "\n" + g.Request.quoted(false))}
	if g.criteria == nil {
		reply, err := ask(ctx, g.Model, g.Record, "criteria", messages)
		if err != nil {
			return "", "", err
		}
		g.criteria = reply
	}
	diff, evidence := g.Work()
	messages = append(messages, g.criteria, user(verdictPrompt+"\n"+quote("diff", diff)+quote("observed", evidence)+quote("author", answer)))
	for range 2 {
		reply, err := ask(ctx, g.Model, g.Record, "review", messages)
		if err != nil {
			return "", "", err
		}
		if verdict, findings = readVerdict(reply.Text(), pass, fail); verdict != "" {
			return verdict, findings, nil
		}
		messages = append(messages, reply, user("Give your findings again, and end with one line: VERDICT: PASS or VERDICT: FAIL"))
	}
	return unusable, "the reviewer gave no clear verdict", nil
}
