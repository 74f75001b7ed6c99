package policy

import (
	"slices"
	"strings"

	"tenon/internal/places"
	"tenon/internal/policy/effect"
	"tenon/internal/policy/script"
	"tenon/tool"
)

// A judgement is the work on one call.
type judgement struct {
	*Policy
	tool     string
	repo     Repo
	approved []Rule
	effects  effect.Reader
	steps    []*step
	seen     map[string]bool

	// protected is read from the disk at the first write.
	protected []string
	// lookups counts the questions whether git ignores a file.
	lookups int
}

// A step is a part of a call that needs its own clearance: a command, a file, a
// need, a host, a doubt about a script, or else the bare call of a tool.
type step struct {
	// subject names it, and why and floor complete a sentence about it.
	subject, why, floor string
	class               Class

	command *script.Command
	effect  effect.Effect
	files   []file
	need    *places.Grant
	doubt   bool
	// remote marks a tool that contacts a host, which is "" if the call does not say.
	remote bool
	host   string
	// fetches marks a tool that uses the network and changes nothing.
	fetches bool
	// A tainted step stands for the fetched text in a command.
	tainted bool
	// A grave step is not cleared by an approval of its whole kind.
	grave bool
	// A covered step is an ordinary command that another runs, as part of its work.
	covered bool

	verdict Verdict
	// by is the rule or approval that decided, if one did.
	by *Rule
}

func (p *Policy) judgement(toolName string) *judgement {
	j := &judgement{Policy: p, tool: toolName, repo: p.Repo, seen: map[string]bool{}}
	if j.repo == nil {
		j.repo = noRepo{}
	}
	if p.Approved != nil {
		j.approved = p.Approved()
	}
	j.effects = effect.Reader{Places: p.Places, Repo: j.repo}
	return j
}

// risk makes a step risky, for one more reason. The first few are told.
func (s *step) risk(why string) {
	switch {
	case s.class != Risky:
		s.class, s.why = Risky, why
	case !strings.Contains(s.why, why) && len(s.why) < 120:
		s.why += " and " + why
	}
}

func (s *step) forbid(why string) {
	if s.class = Risky; s.floor == "" {
		s.floor = why
	}
}

// cut makes the steps of a call.
func (j *judgement) cut(a tool.Access) {
	for _, path := range a.Reads {
		j.addFile(toolFile(effect.Read, path))
	}
	for _, path := range a.Writes {
		j.addFile(toolFile(effect.Overwrite, path))
	}
	if a.Command != "" {
		if j.Fetched != nil && j.Fetched(a.Command) {
			j.add(&step{subject: "the command", class: Risky, why: "repeats text from a fetched page or an MCP result", tainted: true})
		}
		j.addScript(a.Command, j.Places.Dir, nil, 0)
	}
	for _, text := range a.Needs {
		j.addNeed(text)
	}
	switch subject := "the call of " + j.tool; {
	case a.Host != "", j.tool == "fetch", j.tool == "web_search":
		j.addHost(subject, a.Host)
	case len(j.steps) > 0:
	case a.Outside != "", j.server() != "":
		j.addOutside(subject, a.Outside)
	default:
		j.add(&step{subject: subject})
	}
}

func (j *judgement) add(s *step) { j.steps = append(j.steps, s) }

// maxNesting bounds commands that run commands, such as git aliases.
const maxNesting = 6

// addScript adds the steps of shell code, which the command of another step may run.
func (j *judgement) addScript(text, dir string, outer *step, depth int) {
	read := script.Script{Doubts: []string{"nests too deeply to be read"}}
	if depth < maxNesting {
		read = script.Read(text, dir, j.Places)
	}
	for i := range read.Commands {
		j.addCommand(&read.Commands[i], outer, depth)
	}
	for _, r := range read.Redirects {
		op := effect.Read
		if r.Truncate {
			op = effect.Overwrite
		} else if r.Write {
			op = effect.Change
		}
		if f, ok := locate(r.Dir, effect.Touch{Op: op, Path: r.Path}); ok {
			j.addFile(f)
		}
	}
	for _, doubt := range read.Doubts {
		j.add(&step{subject: "the command", class: Risky, why: doubt, doubt: true})
	}
}

func (j *judgement) addCommand(c *script.Command, outer *step, depth int) {
	e := j.effects.Of(*c)
	s := &step{subject: quote(slices.Concat(c.Env, c.Args)), command: c, effect: e, grave: e.Grave}
	if !e.ReadOnly {
		s.class, s.why = Ordinary, "may change files"
	}
	if e.Risk != "" {
		s.risk(e.Risk)
	}
	if e.Floor != "" {
		s.forbid(e.Floor)
	}
	for _, t := range e.Touches {
		if f, ok := locate(e.Dir, t); ok {
			s.files = append(s.files, f)
		}
	}
	j.weigh(s)
	s.covered = outer != nil && outer.class != ReadOnly && s.class == Ordinary
	j.add(s)
	for _, code := range e.Runs {
		// An alias may lead to itself by more than one way.
		if key := strings.Repeat(" ", depth) + e.Dir + "\x00" + code; !j.seen[key] {
			j.seen[key] = true
			j.addScript(code, e.Dir, s, depth+1)
		}
	}
}

func (j *judgement) addFile(f file) {
	s := &step{subject: "the call", files: []file{f}, why: "reads " + j.show(f.path)}
	if f.writes() {
		s.class, s.why = Ordinary, "writes "+j.show(f.path)
	}
	if !f.byTool {
		s.subject = "a redirect"
	}
	j.weigh(s)
	j.add(s)
}

func (j *judgement) addNeed(text string) {
	s := &step{subject: "the command", class: Risky}
	j.add(s)
	g, err := j.Places.ParseGrant(text)
	if err != nil {
		s.verdict, s.why = Deny, "cannot run, as "+err.Error()
		return
	}
	s.need, s.why = &g, "needs "+g.String()+" opened in the sandbox"
	if why := j.closed(g); why != "" {
		s.forbid("asks for " + g.String() + ", and that opens " + why)
	}
	if g.Kind == places.Path {
		s.files = []file{{op: effect.Overwrite, path: g.Value, named: g.Value}}
	}
}
