package script

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tenon/internal/policy/argv"
)

// substitute returns the value of a part that starts with $ or the like.
func (r *reader) substitute(part syntax.WordPart, s *state) string {
	switch p := part.(type) {
	case *syntax.ParamExp:
		return r.parameter(p, s)
	case *syntax.CmdSubst:
		out := r.list(p.Stmts, []state{*s}).out
		return strings.TrimRight(strings.ReplaceAll(out, "\x00", ""), "\n")
	case *syntax.ProcSubst:
		defer func(input Input) { r.input = input }(r.input)
		r.input = Input{Text: argv.Unknown}
		r.list(p.Stmts, []state{*s})
		return "/dev/fd/63"
	case *syntax.ArithmExp:
		r.arithmetic(p.X, s)
		return argv.Some
	case *syntax.ExtGlob:
		r.hidden(p.Pattern.Value, *s)
	}
	return argv.Unknown
}

func (r *reader) parameter(p *syntax.ParamExp, s *state) string {
	if p.Param == nil {
		return argv.Unknown
	}
	name := p.Param.Value
	value := r.value(*s, name)
	index, _ := p.Index.(*syntax.Word)
	switch {
	case name == "@" || name == "*" || index != nil && argv.List("@ *").Has(index.Lit()):
	case p.Index != nil:
		r.arithmetic(p.Index, s)
		value = argv.Unknown
	default:
		value, _, _ = strings.Cut(value, separator)
	}
	switch {
	case p.Length:
		return argv.Some
	case p.Excl && p.Index == nil:
		r.doubt("names a variable through another")
		value = argv.Unknown
	case p.Excl:
		value = argv.Unknown
	}
	switch {
	case p.Slice != nil:
		r.arithmetic(p.Slice.Offset, s)
		r.arithmetic(p.Slice.Length, s)
		return argv.Unknown
	case p.Repl != nil:
		return replace(value, r.text(p.Repl.Orig, s), r.text(p.Repl.With, s), p.Repl.All)
	case p.Exp != nil:
		return r.operate(p.Exp.Op, name, value, r.text(p.Exp.Word, s), s)
	}
	return value
}

func replace(value, old, with string, all bool) string {
	if old == "" || !argv.Known(value, old) || strings.ContainsAny(old+with, wildcards+`#%&\`+separator) ||
		len(value)*len(with) > maxValue {
		return argv.Unknown
	}
	if all {
		return strings.ReplaceAll(value, old, with)
	}
	return strings.Replace(value, old, with, 1)
}

// operate applies an operator, as in ${name:-word}.
func (r *reader) operate(op syntax.ParExpOperator, name, value, word string, s *state) string {
	_, assigned := s.vars[name]
	empty := value == "" || value == noElements
	switch op {
	case syntax.DefaultUnsetOrNull, syntax.DefaultUnset, syntax.AssignUnsetOrNull, syntax.AssignUnset:
		if !empty {
			return value
		}
		if assigned && (op == syntax.DefaultUnset || op == syntax.AssignUnset) {
			word = argv.Unknown
		}
		if op == syntax.AssignUnsetOrNull || op == syntax.AssignUnset {
			*s = r.assign(*s, name, word, false)
		}
		return word
	case syntax.ErrorUnsetOrNull, syntax.ErrorUnset:
		if !empty {
			return value
		}
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix, syntax.RemSmallPrefix, syntax.RemLargePrefix:
		return trim(op, value, word)
	case syntax.OtherParamOps:
		if word == "P" {
			r.doubt("expands a variable as a prompt")
		}
	}
	return argv.Unknown
}

// trim removes the shortest or longest match of a pattern from one end of value.
func trim(op syntax.ParExpOperator, value, pattern string) string {
	if !argv.Bounded(value) || !argv.Known(pattern) || strings.Contains(value, separator) || len(value) > 1024 {
		return argv.Unknown
	}
	// Here a wildcard matches slashes too.
	pattern, flat := strings.ReplaceAll(pattern, "/", separator), strings.ReplaceAll(value, "/", separator)
	for n := range len(value) + 1 {
		if op == syntax.RemLargeSuffix || op == syntax.RemLargePrefix {
			n = len(value) - n
		}
		cut, rest := flat[:n], value[n:]
		if op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix {
			cut, rest = flat[len(value)-n:], value[:len(value)-n]
		}
		if !match(pattern, cut) {
			continue
		}
		if !argv.Known(cut) {
			return argv.Unknown
		}
		return rest
	}
	return value
}

// arithmetic reads an expression. Any variable in one that assigns becomes some number.
func (r *reader) arithmetic(node syntax.Node, s *state) {
	if node == nil {
		return
	}
	syntax.Walk(node, func(n syntax.Node) bool {
		var target syntax.ArithmExpr
		switch n := n.(type) {
		case *syntax.Word:
			r.evaluated(r.text(n, s), *s)
			return false
		case *syntax.UnaryArithm:
			if n.Op == syntax.Inc || n.Op == syntax.Dec {
				target = n.X
			}
		case *syntax.BinaryArithm:
			if op := n.Op.String(); strings.HasSuffix(op, "=") && !argv.List("== != <= >=").Has(op) {
				target = n.X
			}
		}
		if word, ok := target.(*syntax.Word); ok {
			r.evaluated(word.Lit(), *s)
			*s = r.assign(*s, word.Lit(), argv.Some, false)
		}
		return true
	})
}

// evaluated reads text that bash takes as a number or a variable's name. It follows
// names, and runs any substitution in an index, as in a[$(cmd)].
func (r *reader) evaluated(text string, s state) {
	for i := 0; i < maxDepth && syntax.ValidName(text); i++ {
		text = r.value(s, text)
	}
	r.hidden(text, s)
	if _, err := strconv.ParseInt(strings.TrimSpace(text), 0, 64); err != nil && text != "" && !isNumber(text) {
		r.record(Command{Args: []string{"let", text}}, s)
	}
}

// hidden reads the substitutions in text that bash expands a second time.
func (r *reader) hidden(text string, s state) {
	if strings.Contains(text, "$(") || strings.Contains(text, "`") {
		r.doubt("hides a substitution in text that is expanded twice")
		r.source(`: "`+text+`"`, s)
	}
}

// test reads a [[ … ]] condition.
func (r *reader) test(c *syntax.TestClause, s *state) {
	const numeric argv.List = "-eq -ne -lt -le -gt -ge"
	syntax.Walk(c, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Word:
			r.text(n, s)
			return false
		case *syntax.BinaryTest:
			if numeric.Has(n.Op.String()) {
				r.arithmetic(n, s)
				return false
			}
		case *syntax.UnaryTest:
			if word, ok := n.X.(*syntax.Word); ok && n.Op == syntax.TsVarSet && !syntax.ValidName(word.Lit()) {
				r.arithmetic(word, s)
				return false
			}
		}
		return true
	})
}
