package script

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tenon/internal/policy/argv"
)

// define reads export and its kin, whose arguments are NAME or NAME=VALUE.
func (r *reader) define(builtin string, args []string, s state) state {
	o := argv.Parse(args, "")
	if builtin != "export" && o.Has("-n") {
		r.doubt("names a variable through another")
	}
	for _, arg := range o.Operands {
		name, value, assigns := strings.Cut(arg, "=")
		if !r.named(name, s) {
			continue
		}
		if !assigns {
			value = r.value(s, name)
		}
		if o.Has("-i") {
			r.evaluated(value, s)
		}
		if o.Has("-i -l -u -A") || o.Has("-a") && strings.HasPrefix(value, "(") {
			r.hidden(value, s)
			value = argv.Unknown
		}
		if builtin != "export" && builtin != "readonly" && !o.Has("-g") {
			r.locals = append(r.locals, name)
		}
		s = r.assign(s, name, value, builtin == "export" || o.Has("-x"))
	}
	return s
}

// named reports whether a builtin was given a plain name. Any other may hide code.
func (r *reader) named(name string, s state) bool {
	if syntax.ValidName(name) {
		return true
	}
	r.doubt("sets a variable whose name is known only at run time")
	r.hidden(name, s)
	return false
}

// overwrite reads the builtins that fill or empty the variables that they name.
func (r *reader) overwrite(builtin string, args []string, s state) state {
	o := argv.Lead(args, "")
	names, value := o.Operands, argv.Unknown
	switch builtin {
	case "unset":
		value = ""
	case "printf":
		names = argv.Lead(args, "-v").Values("-v")
	case "wait":
		names = argv.Lead(args, "-p").Values("-p")
	case "getopts":
		names = o.From(1)[:min(1, len(o.From(1)))]
	case "read":
		o = argv.Lead(args, "-a -d -i -n -N -p -t -u")
		names = append(o.Values("-a"), o.Operands...)
		if isListing(r.input.Text) && len(names) == 1 && !o.Has("-a -n -N -u") {
			value = strings.TrimSpace(r.input.Text)
		}
	default:
		o = argv.Lead(args, "-d -n -O -s -u -C -c")
		names = o.Operands
		for _, callback := range o.Values("-C") {
			r.source(callback+" "+argv.Unknown, s)
		}
	}
	for _, name := range names {
		if builtin == "unset" {
			s = s.restore([]string{name + "()"}, state{})
		}
		if !o.Has("-f") && r.named(name, s) {
			s = r.assign(s, name, value, false)
		}
	}
	return s
}

// set reads the builtins that change options and positional parameters.
func (r *reader) set(builtin string, args []string, s state) state {
	o := argv.Lead(args, "-o")
	options := o.Values("-o")
	switch {
	case builtin == "shopt":
		r.looseGlobs = r.looseGlobs || len(o.Operands) > 0
	case builtin == "shift":
		rest := elements(r.value(s, "@"))
		if len(args) > 0 || !argv.Bounded(rest...) {
			return s.with("@", variable{value: argv.Unknown})
		}
		return s.with("@", variable{value: array(rest[min(1, len(rest)):])})
	case o.Has("-k") || slices.Contains(options, "keyword") || !argv.Known(options...):
		r.doubt("changes how the shell reads commands")
	case o.Tail != nil || len(o.Operands) > 0 && !strings.HasPrefix(o.Operands[0], "+"):
		s = s.with("@", variable{value: array(o.Operands)})
	}
	r.exportAll = r.exportAll || o.Has("-a") || slices.Contains(options, "allexport")
	return s
}
