package script

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"tenon/internal/policy/argv"
)

// An outcome is the states in which some code may succeed or fail, and what it prints.
type outcome struct {
	ok, failed []state
	out        string
}

func (o outcome) states() []state { return slices.Concat(o.ok, o.failed) }

// either is the outcome of code that leaves the shell as it was.
func (s state) either() outcome { return anyOf([]state{s}) }

func anyOf(states []state) outcome { return outcome{states, states, argv.Unknown} }

func (r *reader) list(stmts []*syntax.Stmt, in []state) outcome {
	o := outcome{ok: in}
	for i := range stmts {
		live, printed := o.states(), o.out
		if len(live) == 0 {
			r.list(stmts[i:], in) // it cannot be reached, but is still read
			break
		}
		in, o = live, r.fromEach(stmts[i], live)
		if o.out = printed + o.out; len(o.out) > maxValue {
			o.out = argv.Unknown
		}
	}
	return o
}

// branch reads code from each live state. If there is none it is still read, from
// the states before it, but leads nowhere.
func (r *reader) branch(stmts []*syntax.Stmt, live, before []state) outcome {
	if len(live) == 0 {
		r.list(stmts, before)
		return outcome{}
	}
	return r.list(stmts, live)
}

// fromEach reads a statement once from each state.
func (r *reader) fromEach(stmt *syntax.Stmt, live []state) outcome {
	var all outcome
	for i, s := range r.union(live) {
		o := r.stmt(stmt, s)
		if i > 0 && o.out != all.out {
			o.out = argv.Unknown
		}
		all = outcome{append(all.ok, o.ok...), append(all.failed, o.failed...), o.out}
	}
	return all
}

func (r *reader) stmt(stmt *syntax.Stmt, s state) outcome {
	r.steps++
	defer func(input Input, background bool) { r.input, r.background = input, background }(r.input, r.background)
	r.background = r.background || stmt.Background
	diverted := false
	for _, redirect := range stmt.Redirs {
		diverted = r.redirect(redirect, &s) || diverted
	}
	o := r.command(stmt.Cmd, s)
	if len(r.traps) > 0 {
		r.trapped = r.union(r.trapped, o.ok, o.failed)
	}
	if stmt.Background {
		return s.either()
	}
	if diverted {
		o.failed, o.out = append(slices.Clip(o.failed), s), argv.Unknown
	}
	if stmt.Negated {
		o.ok, o.failed = o.failed, o.ok
	}
	return o
}

func (r *reader) command(cmd syntax.Command, s state) outcome {
	in := []state{s}
	switch c := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return r.call(c, s)
	case *syntax.BinaryCmd:
		return r.binary(c, s)
	case *syntax.Block:
		return r.list(c.Stmts, in)
	case *syntax.Subshell:
		return outcome{in, in, r.list(c.Stmts, in).out}
	case *syntax.IfClause:
		return r.conditional(c, in)
	case *syntax.WhileClause:
		return r.repeat(slices.Concat(c.Cond, c.Do), s, r.list(c.Cond, in).states())
	case *syntax.ForClause:
		return r.loop(c, s)
	case *syntax.CaseClause:
		return r.cases(c, s)
	case *syntax.FuncDecl:
		r.uncalled = append(r.uncalled, c.Body)
		if c.Name != nil {
			s = s.with(c.Name.Value+"()", variable{body: c.Body})
		}
	case *syntax.DeclClause:
		s = r.declare(c, s)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return r.stmt(c.Stmt, s)
		}
	case *syntax.CoprocClause:
		r.stmt(&syntax.Stmt{Cmd: &syntax.Block{Stmts: []*syntax.Stmt{c.Stmt}}, Background: true}, s)
	case *syntax.TestClause:
		r.test(c, &s)
	case *syntax.ArithmCmd, *syntax.LetClause:
		r.arithmetic(c, &s)
	default:
		r.doubt("uses shell syntax that is not understood")
	}
	return s.either()
}

func (r *reader) binary(c *syntax.BinaryCmd, s state) outcome {
	in, right := []state{s}, []*syntax.Stmt{c.Y}
	x := r.stmt(c.X, s)
	switch c.Op {
	case syntax.AndStmt:
		y := r.branch(right, x.ok, in)
		if len(x.failed) > 0 {
			y.out = argv.Unknown
		}
		return outcome{y.ok, r.union(x.failed, y.failed), x.out + y.out}
	case syntax.OrStmt:
		y := r.branch(right, x.failed, in)
		return outcome{r.union(x.ok, y.ok), y.failed, argv.Unknown}
	}
	r.input = Input{Text: x.out}
	return outcome{in, in, r.stmt(c.Y, s).out}
}

func (r *reader) conditional(c *syntax.IfClause, in []state) outcome {
	cond := r.list(c.Cond, in)
	after := r.branch(c.Then, cond.ok, in).states()
	switch {
	case c.Else == nil:
		return anyOf(r.union(after, cond.failed))
	case len(cond.failed) > 0:
		in = cond.failed
	}
	return anyOf(r.union(after, r.conditional(c.Else, in).states()))
}

func (r *reader) cases(c *syntax.CaseClause, s state) outcome {
	r.text(c.Word, &s)
	after, in := []state{s}, []state{s}
	for _, item := range c.Items {
		for _, pattern := range item.Patterns {
			r.text(pattern, &s)
		}
		end := r.list(item.Stmts, in).states()
		after = r.union(after, end)
		if item.Op != syntax.Break {
			in = after
		}
	}
	return anyOf(after)
}

// round reads a loop's body once, and returns the states in which it may end.
func (r *reader) round(body []*syntax.Stmt, in []state) []state {
	mark := len(r.jumps)
	end := r.list(body, in).states()
	return r.union(end, r.jumps[mark:])
}

// repeat reads a body that runs any number of times: again and again, with what it
// changes unknown, until it changes no more.
func (r *reader) repeat(body []*syntax.Stmt, s state, exits []state) outcome {
	for {
		end := r.round(body, []state{s})
		exits = r.union(exits, end)
		wider := merge(append([]state{s}, end...))
		if wider.equal(s) || r.spent() {
			return anyOf(exits)
		}
		s = wider
	}
}

func (r *reader) loop(c *syntax.ForClause, s state) outcome {
	each, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		r.arithmetic(c.Loop, &s)
		return r.repeat(c.Do, s, []state{s})
	}
	items := elements(r.value(s, "@"))
	if each.InPos.IsValid() {
		items, _ = r.fields(each.Items, &s)
	}
	if len(items) == 0 || r.spent() {
		items = []string{argv.Unknown}
	}
	mark, live := len(r.jumps), []state{s}
	for i, item := range items {
		if i > 0 && r.spent() {
			break
		}
		for j := range live {
			live[j] = r.assign(live[j], each.Name.Value, item, false)
		}
		if !argv.Known(item) {
			live = r.union(r.repeat(c.Do, merge(live), live).ok)
		} else if end := r.round(c.Do, live); len(end) > 0 {
			live = end
		}
	}
	return anyOf(r.union(live, r.jumps[mark:]))
}

// function reads a call of a function.
func (r *reader) function(body *syntax.Stmt, args []string, s state) outcome {
	if r.running[body] == maxRecursion || !r.descend() {
		r.doubt(tooDeep)
		return s.either()
	}
	r.running[body]++
	defer func() { r.running[body]--; r.ascend() }()
	r.uncalled = slices.DeleteFunc(slices.Clone(r.uncalled), func(b *syntax.Stmt) bool { return b == body })
	outer := r.locals
	r.locals = []string{"@"}
	end := r.round([]*syntax.Stmt{body}, []state{s.with("@", variable{value: array(args)})})
	for i := range end {
		end[i] = end[i].restore(r.locals, s)
	}
	r.locals = outer
	return anyOf(end)
}

// restore gives variables the values that they had in an earlier state.
func (s state) restore(names []string, earlier state) state {
	for _, name := range names {
		v, ok := earlier.vars[name]
		if s = s.with(name, v); !ok {
			delete(s.vars, name)
		}
	}
	return s
}
