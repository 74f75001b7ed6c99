package script

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tenon/internal/policy/argv"
)

// call reads a simple command with the assignments before it.
func (r *reader) call(call *syntax.CallExpr, s state) outcome {
	var c Command
	c.Args, c.Globs = r.fields(call.Args, &s)
	inner := s
	var names []string
	for _, a := range call.Assigns {
		inner = r.assignment(a, inner, len(c.Args) > 0)
		names = append(names, a.Name.Value)
		c.Via = append(c.Via, a.Name.Value+"="+inner.vars[a.Name.Value].value)
	}
	if len(c.Args) == 0 {
		return inner.either()
	}
	var o outcome
	if f := s.vars[c.Args[0]+"()"]; f.body != nil {
		o = r.function(f.body, c.Args[1:], inner)
	} else {
		o = r.run(c, inner)
	}
	return outcome{restoreAll(o.ok, names, s), restoreAll(o.failed, names, s), o.out}
}

func restoreAll(states []state, names []string, earlier state) []state {
	restored := make([]state, len(states))
	for i, s := range states {
		restored[i] = s.restore(names, earlier)
	}
	return restored
}

func (r *reader) assignment(a *syntax.Assign, s state, export bool) state {
	name, value := a.Name.Value, r.text(a.Value, &s)
	if a.Array != nil {
		var all []string
		for _, element := range a.Array.Elems {
			r.arithmetic(element.Index, &s)
			if element.Value != nil {
				more, _ := r.fields([]*syntax.Word{element.Value}, &s)
				all = append(all, more...)
			}
		}
		value = array(all)
	}
	r.arithmetic(a.Index, &s)
	switch old := r.value(s, name); {
	case a.Index != nil:
		value = argv.Unknown
	case a.Naked:
		value = old
	case a.Append && a.Array != nil:
		value = array(append(elements(old), elements(value)...))
	case a.Append:
		value = old + value
	}
	return r.assign(s, name, value, export)
}

// declare reads export, local and their kin.
func (r *reader) declare(d *syntax.DeclClause, s state) state {
	args := []string{d.Variant.Value}
	for _, a := range d.Args {
		if a.Name == nil {
			words, _ := r.fields([]*syntax.Word{a.Value}, &s)
			args = append(args, words...)
			continue
		}
		value := r.assignment(a, s, false).vars[a.Name.Value].value
		if args = append(args, a.Name.Value); !a.Naked {
			args[len(args)-1] += "=" + value
		}
	}
	return r.run(Command{Args: args}, s).ok[0]
}

// run reads a builtin or a program.
func (r *reader) run(c Command, s state) outcome {
	if o, ok := r.builtin(c, s); ok {
		return o
	}
	if o, ok := r.wrapper(c, s); ok {
		return o
	}
	r.record(c, s)
	o := s.either()
	o.out = r.output(c.Args, s)
	if name := argv.Program(c.Args[0]); argv.List("mkdir rm rmdir mv").Has(name) {
		for _, path := range argv.Parse(c.Args[1:], "").Operands {
			r.made[filepath.Clean(Join(s.dir, path))] = name == "mkdir"
		}
	}
	return o
}

func (r *reader) record(c Command, s state) {
	c.Dir, c.Env, c.Input, c.Background = s.realDir, s.steeringEnv(), r.input, r.background
	r.Commands = append(r.Commands, c)
}

// builtin reads the builtins that change the shell itself.
func (r *reader) builtin(c Command, s state) (outcome, bool) {
	name, args := c.Args[0], c.Args[1:]
	o := s.either()
	c.Inert = true
	switch name {
	case "cd", "pushd", "popd":
		o = r.cd(name, args, s)
	case "exit":
		o = outcome{}
	case "break", "continue", "return":
		r.jumps = r.keep(r.jumps, s)
	case "export", "declare", "typeset", "local", "readonly":
		o = r.define(name, args, s).either()
	case "read", "mapfile", "readarray", "getopts", "unset", "printf", "wait":
		if name == "printf" && !argv.MayHave(args[:min(1, len(args))], "-v") {
			return o, false
		}
		c.Inert = name == "read" || name == "unset" || name == "wait"
		o = r.overwrite(name, args, s).either()
	case "set", "shift", "shopt":
		o = r.set(name, args, s).either()
	case "eval":
		o = r.source(strings.Join(argv.Lead(args, "").From(0), " "), s)
	case "trap":
		r.trap(argv.Lead(args, ""), s)
	case "source", ".":
		c.Inert = false
		r.file(argv.Lead(args, "").Operand(0), s)
		r.looseVariables = true
	case "alias", "enable", "hash", "bind", "complete", "compgen", "fc":
		if slices.ContainsFunc(args, func(arg string) bool { return arg != "-r" }) {
			r.doubt("redefines or runs commands with " + name)
		}
	default:
		return o, false
	}
	r.record(c, s)
	return o, true
}

// keep adds a state to a list that is never shortened, unless the limits are reached.
func (r *reader) keep(states []state, s state) []state {
	if r.spent() {
		return states
	}
	return append(states, s)
}

func (r *reader) trap(o argv.Options, s state) {
	if len(o.Operands) < 2 || o.Operands[0] == "-" {
		return
	}
	defer func(loose bool) { r.looseVariables = loose }(r.looseVariables)
	r.looseVariables = true
	r.source(o.Operands[0], s)
	if !slices.Contains(r.traps, o.Operands[0]) {
		r.traps = append(r.traps, o.Operands[0])
	}
}

// cd may fail, and so leave the folder as it was, unless its target is sure to exist.
func (r *reader) cd(name string, args []string, s state) outcome {
	o := argv.Lead(args, "")
	target := o.Operand(0)
	_, searches := s.vars["CDPATH"]
	switch {
	case name == "popd":
		target = r.value(s, "DIRSTACK")
	case target == "-":
		target = r.value(s, "OLDPWD")
	case name == "pushd" && (target == "" || target[0] == '+' || len(o.Flags) > 0), searches && !filepath.IsAbs(target):
		target = argv.Unknown
	case len(o.Operands) == 0:
		target = r.value(s, "HOME")
	}
	moved := s.moveTo(target, o.Has("-P")).with("OLDPWD", variable{value: s.dir}).restore([]string{"PWD"}, state{})
	switch name {
	case "pushd":
		moved = moved.with("DIRSTACK", variable{value: s.dir})
	case "popd":
		moved = moved.restore([]string{"DIRSTACK"}, state{})
	}
	exists, told := r.made[moved.dir]
	if !told {
		info, err := os.Stat(moved.dir)
		exists = err == nil && info.IsDir()
	}
	if exists && len(o.Operands) <= 1 {
		return outcome{ok: []state{moved}}
	}
	return outcome{ok: []state{moved}, failed: []state{s}}
}

// moveTo changes the working folder. Unless physical is set, ".." undoes the last
// name even if that was a link.
func (s state) moveTo(target string, physical bool) state {
	path := Join(s.dir, target)
	if !physical && argv.Bounded(path) {
		path = filepath.Clean(path)
	}
	resolved := Resolve(s.realDir, path)
	if !argv.Bounded(path) {
		path, resolved = argv.Unknown, argv.Unknown
	}
	if s.dir, s.realDir = path, resolved; physical {
		s.dir = resolved
	}
	return s
}
