package policy

import (
	"slices"
	"testing"

	"tenon/tool"
)

func TestAnMCPToolIsJudgedByItsServersWord(t *testing.T) {
	w := newWorld(t)
	for claim, want := range map[tool.Outside][]Verdict{
		tool.OnlyReads: {Allow, Allow, Allow, Allow},
		tool.Fetches:   {Ask, Ask, Ask, Allow},
		tool.Adds:      {Deny, Ask, Allow, Allow},
		tool.Changes:   {Deny, Ask, Ask, Allow},
		tool.Destroys:  {Deny, Ask, Ask, Allow},
	} {
		var got []Verdict
		for _, mode := range []Mode{Plan, Default, AcceptEdits, yes} {
			got = append(got, w.policy(mode).Judge("mcp__db__run", tool.Access{Outside: claim}).Verdict)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: %v, want %v", claim, got, want)
		}
	}
}

func TestApprovingAServerStopsShortOfItsDestructiveTools(t *testing.T) {
	w := newWorld(t)
	p := w.policy(Default)
	w.approve(p, p.Judge("mcp__db__insert", tool.Access{Outside: tool.Changes}).Broad...)
	if d := p.Judge("mcp__db__update", tool.Access{Outside: tool.Changes}); d.Verdict != Allow {
		t.Errorf("another tool: %+v", d)
	}
	if d := p.Judge("mcp__db__drop", tool.Access{Outside: tool.Destroys}); d.Verdict != Ask || d.Broad != nil {
		t.Errorf("a destructive tool: %+v", d)
	}
}
