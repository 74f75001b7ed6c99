package policy

import (
	"tenon/internal/mcpname"
	"tenon/internal/policy/argv"
	"tenon/tool"
)

// addOutside adds the call of an MCP tool. No sandbox holds its server, so only
// the server's own word makes it less than risky.
func (j *judgement) addOutside(subject string, claim tool.Outside) {
	s := &step{subject: subject, class: Risky, why: "may change things outside the sandbox"}
	switch claim {
	case tool.OnlyReads:
		s.class, s.why = ReadOnly, ""
	case tool.Fetches:
		s.why, s.fetches = "uses the network", true
	case tool.Adds:
		s.class, s.why = Ordinary, "may add to what its server holds"
	case tool.Destroys:
		s.why, s.grave = "may destroy things outside the sandbox", true
	}
	j.add(s)
}

// namesOutside reports whether a rule is about the MCP tool that is called: by its server, its
// name, or its alias without the hash, as other agents spell it.
func (j *judgement) namesOutside(r Rule) bool {
	names := argv.List(r.tool)
	return r.tool == j.server() || names.Matches(j.tool) || names.Matches(mcpname.Stem(j.tool))
}

// server returns mcp__SERVER for an MCP tool, and else "".
func (j *judgement) server() string {
	if server, _, ok := mcpname.Split(j.tool); ok {
		return mcpname.Prefix + server
	}
	return ""
}
