package model

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const cutOffFault = "The output limit cut this call off, so it did not run. Send it again in smaller pieces."

// withRepair turns what a server sent into a reply that is safe to act on and
// to send back.
func withRepair(next Model) Model {
	return Func(func(ctx context.Context, req Request, emit func(Delta)) (Reply, error) {
		reply, err := next.Stream(ctx, req, emit)
		if err != nil {
			return Reply{}, err
		}
		reply.Usage = completeUsage(req, reply)
		reply.Parts = repair(req, reply)
		return reply, nil
	})
}

func repair(req Request, reply Reply) []Part {
	parts := slices.DeleteFunc(reply.Parts, isBlank)

	var kept Message
	for i, p := range parts {
		if p.Kind == Call {
			p.Name = toolName(p.Name, req.Tools)
			if p.Name == "" || req.NoCalls || reply.Stop == StopRefusal {
				continue
			}
			p.Args, p.Fault = checkArgs(p.Args)
			// Some servers close the JSON of a call that was cut off, so a last call
			// that looks whole proves nothing.
			if reply.Stop == StopLength && i == len(parts)-1 {
				p.Args, p.Fault = "{}", cutOffFault
			}
			for p.ID == "" || hasCall(p.ID, &kept) || hasCall(p.ID, req.Messages...) {
				p.ID = rand.Text()[:9] // the one shape that Mistral's templates take
			}
		}
		kept.Parts = append(kept.Parts, p)
	}
	return kept.Parts
}

func isBlank(p Part) bool {
	signed := p.Kind == Reasoning && p.Native != nil
	return p.Kind != Call && !signed && strings.TrimSpace(p.Text) == ""
}

// toolName removes what chat templates leak into a name. A name that is not
// offered stays, in characters that every provider takes back.
func toolName(name string, tools []ToolSpec) string {
	if _, ok := findTool(tools, name); ok {
		return name
	}
	name, _, _ = strings.Cut(name, "<|")
	name = strings.Map(func(r rune) rune {
		if isNameRune(r) {
			return r
		}
		return '_'
	}, strings.TrimPrefix(strings.TrimSpace(name), "functions."))
	return name[:min(len(name), 64)]
}

func isNameRune(r rune) bool {
	return r == '_' || r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

func findTool(tools []ToolSpec, name string) (ToolSpec, bool) {
	i := slices.IndexFunc(tools, func(t ToolSpec) bool { return t.Name == name })
	if i < 0 {
		return ToolSpec{}, false
	}
	return tools[i], true
}

// checkArgs returns args as a JSON object, or else an empty one and the reason.
func checkArgs(args string) (object, fault string) {
	args = strings.ToValidUTF8(strings.TrimSpace(args), "\uFFFD")
	if args == "" {
		return "{}", ""
	}
	var value any
	if err := json.Unmarshal([]byte(args), &value); err != nil {
		return "{}", fmt.Sprintf("The call did not run, because its arguments are not valid JSON: %v. You sent: %.300s", err, args)
	}
	switch value := value.(type) {
	case nil:
		return "{}", ""
	case map[string]any:
		return args, ""
	case string: // encoded twice
		return checkArgs(value)
	}
	return "{}", fmt.Sprintf("The call did not run, because its arguments are not a JSON object. You sent: %.300s", args)
}

func hasCall(id string, messages ...*Message) bool {
	for _, m := range messages {
		for i := range m.Parts {
			if p := &m.Parts[i]; p.ID == id && p.Kind == Call {
				return true
			}
		}
	}
	return false
}
