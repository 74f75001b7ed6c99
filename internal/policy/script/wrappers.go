package script

import (
	"slices"
	"strings"

	"tenon/internal/policy/argv"
)

// A wrapper is a program that runs the command in its last arguments.
type wrapper struct {
	names argv.List
	// valued are its flags with a value, and skip counts its own operands.
	valued argv.List
	skip   int
	// chdir flags name the folder to run in, and code flags take shell code.
	chdir, code argv.List
	// joins is set if the command's words are joined and given to a shell.
	joins bool
	// An inert wrapper does nothing else, unless it is given one of the active flags.
	inert  bool
	active argv.List
}

var wrappers = []wrapper{
	{names: "command builtin busybox", inert: true},
	{names: "exec", valued: "-a", inert: true, active: "-a"},
	{names: "env", valued: "-u -C -S -P -a --unset --chdir --split-string --argv0", chdir: "-C --chdir",
		code: "-S --split-string", inert: true, active: "-P -a --argv0"},
	{names: "nice", valued: "-n --adjustment", inert: true},
	{names: "timeout gtimeout", valued: "-k -s --kill-after --signal", skip: 1, inert: true},
	{names: "stdbuf", valued: "-i -o -e --input --output --error", inert: true},
	{names: "time", valued: "-f -o --format --output", inert: true, active: "-o --output"},
	{names: "nohup setsid unbuffer caffeinate chronic fakeroot valgrind"},
	{names: "ionice", valued: "-c -n --class --classdata"},
	{names: "taskset chrt chroot", skip: 1},
	{names: "flock", valued: "-w -E -c --timeout --command", skip: 1, code: "-c --command"},
	{names: "strace ltrace", valued: "-o -e -p -s -u -E -P"},
	{names: "xvfb-run", valued: "-s -n -e -f --server-args"},
	{names: "unshare nsenter", valued: "-t -S -G --target"},
	{names: "watch", valued: "-n --interval", joins: true},
	{names: "sudo doas pkexec run0", valued: "-u -g -h -p -C -D -R -r -t -T -U --user --group --chdir --prompt", chdir: "-D --chdir"},
	{names: "su runuser script", valued: "-c -s -u -g --command --shell", skip: 1, code: "-c --command"},
}

// Shells lists the programs whose code is read as bash.
const Shells argv.List = "sh bash dash ash zsh ksh mksh fish csh tcsh"

// wrapper reads a command that runs others, if it is one.
func (r *reader) wrapper(c Command, s state) (outcome, bool) {
	name := argv.Program(c.Args[0])
	i := slices.IndexFunc(wrappers, func(w wrapper) bool { return w.names.Has(name) })
	if i < 0 && !Shells.Has(name) && !argv.List("xargs parallel find").Has(name) ||
		name == "command" && argv.Lead(c.Args[1:], "").Has("-v -V") || !r.descend() {
		return outcome{}, false
	}
	defer r.ascend()
	o := s.either()
	switch {
	case i >= 0:
		inner := r.unwrap(wrappers[i], c, s)
		if o.out = inner.out; name == "command" || name == "builtin" {
			o = inner
		}
	case name == "find":
		o.out = r.find(c, s)
	case Shells.Has(name):
		r.shell(c, s)
	default:
		r.xargs(c, s)
	}
	return o, true
}

func (r *reader) unwrap(w wrapper, c Command, s state) outcome {
	o := argv.Lead(c.Args[1:], w.valued)
	if w.skip > 0 && w.code != "" { // the flag with the code may follow the operand
		more := argv.Lead(o.From(w.skip), w.valued)
		o.Flags, o.Operands = append(o.Flags, more.Flags...), slices.Concat(make([]string, w.skip), more.Operands)
	}
	args := o.From(w.skip)
	own := c.Args[:len(c.Args)-len(args)]
	c.Inert = w.inert && !o.Has(w.active) && argv.Bounded(own...)
	r.record(c, s)
	for _, dir := range o.Values(w.chdir) {
		s = s.moveTo(dir, true)
	}
	for ; len(args) > 0 && (args[0] == "-" || strings.Contains(args[0], "=") && argv.List("env sudo").Has(argv.Program(own[0]))); args = args[1:] {
		if name, value, ok := strings.Cut(args[0], "="); ok && r.named(name, s) {
			s = r.assign(s, name, value, true)
		}
	}
	switch code := o.Values(w.code); {
	case len(code) > 0:
		return r.source(code[len(code)-1]+" "+argv.Join(args), s.child())
	case len(args) == 0:
		return s.either()
	case w.joins:
		return r.source(strings.Join(args, " "), s.child())
	}
	return r.run(Command{Args: args, Via: slices.Concat(c.Via, c.Args[:len(c.Args)-len(args)]), Globs: c.Globs}, s)
}

// shell reads a shell that gets its code from -c, a file or its input.
func (r *reader) shell(c Command, s state) {
	args := slices.Clone(c.Args[1:])
	for i := 0; i < len(args) && (i > 0 && argv.List("-o -O").Has(args[i-1]) || strings.IndexAny(args[i], "+-") == 0); i++ {
		if strings.HasPrefix(args[i], "+") {
			args[i] = "-" + args[i][1:]
		}
	}
	o := argv.Lead(args, "-o -O --rcfile --init-file")
	fromInput := !o.Has("-c") && (o.Has("-s") || len(o.Operands) == 0)
	// Other shells differ from bash in ways that could hide a command, and start-up files are code.
	c.Inert = argv.List("sh bash dash").Has(argv.Program(c.Args[0])) &&
		!o.Has("-i -l -k -O --login --rcfile --init-file") && (o.Has("-c") || fromInput && !r.input.File)
	r.record(c, s)
	r.looseGlobs = r.looseGlobs || o.Has("-O")
	child := s.child()
	switch {
	case o.Has("-c"):
		child = child.with("@", variable{value: array(o.From(2))})
		if len(o.Operands) > 1 {
			child = child.with("0", variable{value: o.Operands[1]})
		}
		r.source(o.Operand(0), child)
	case fromInput:
		r.file("-", child.with("@", variable{value: array(o.Operands)}))
	default:
		r.file(o.Operands[0], child)
	}
}

// file reads the code in a file that a shell runs, if that is its input. A stored
// file counts as a program like any other.
func (r *reader) file(path string, s state) {
	input := r.input
	defer func() { r.input = input }()
	r.input = Input{Text: argv.Unknown}
	switch stdin := argv.List("- /dev/stdin /dev/fd/0").Has(path); {
	case stdin && input.File:
	case stdin && argv.Bounded(input.Text):
		r.source(input.Text, s)
	case stdin:
		r.doubt("feeds a shell with text that is known only at run time")
		r.source(input.Text, s)
	case IsStream(path):
		r.doubt("feeds a shell with text that is known only at run time")
	}
}

// xargs reads a program that makes arguments of its input.
func (r *reader) xargs(c Command, s state) {
	o := argv.Lead(c.Args[1:], `-a -d -E -I -J -L -n -P -s -j -i? -e? -l? --arg-file --delimiter --max-args --max-procs
		--max-chars --process-slot-var --jobs`)
	parallel := argv.Program(c.Args[0]) == "parallel"
	c.Inert = !parallel && !o.Has("-a --arg-file --process-slot-var")
	r.record(c, s)
	args, items := o.Operands, strings.Fields(r.input.Text)
	if !c.Inert || o.Has("-d --delimiter") && argv.Known(items...) || strings.ContainsAny(r.input.Text, "'\"\\\x00") {
		items = []string{argv.Unknown}
	}
	if i := slices.Index(args, ":::"); parallel && i >= 0 {
		args, items = args[:i], args[i+1:]
	}
	via := slices.Concat(c.Via, c.Args[:len(c.Args)-len(o.Operands)])
	defer func(input Input) { r.input = input }(r.input)
	switch holes := o.Values("-I -J -i --replace"); {
	case parallel:
		r.source(strings.Join(args, " ")+" "+argv.Join(items), s.child())
	case len(args) == 0:
	case len(holes) > 0:
		lines := strings.Split(strings.TrimSpace(r.input.Text), "\n")
		if !argv.Known(items...) {
			lines = items
		}
		r.input = Input{}
		r.each(Command{Args: args, Via: via}, holes[0], lines, s)
	default:
		r.input = Input{}
		r.run(Command{Args: slices.Concat(args, items), Via: via}, s)
	}
}

// each reads a command once for every item, which takes the place of hole.
func (r *reader) each(c Command, hole string, items []string, s state) {
	if hole == "" {
		hole = "{}"
	}
	template := c.Args
	for i, item := range items {
		if r.steps++; i > 0 && r.spent() {
			return
		}
		c.Args = make([]string, len(template))
		for j, arg := range template {
			c.Args[j] = strings.ReplaceAll(arg, hole, item)
		}
		if !argv.Known(item) && Shells.Has(argv.Program(c.Args[0])) && strings.Contains(argv.Lead(template[1:], "").Operand(0), hole) {
			r.record(Command{Args: []string{"eval", item}}, s) // a file's name becomes code
		}
		r.run(c, s)
	}
}
