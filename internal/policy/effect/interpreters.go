package effect

import (
	"cmp"
	"slices"
	"strings"

	"tenon/internal/policy/argv"
	"tenon/internal/policy/script"
)

func isInterpreter(name string) bool {
	const interpreters argv.List = "python pypy node nodejs tsx ts-node ruby perl php lua luajit rscript julia pwsh powershell tclsh"
	return interpreters.Has(strings.TrimRight(name, "0123456789.")) || script.Shells.Has(name)
}

// interprets handles the programs that run whatever code they are given.
func (c *call) interprets() bool {
	if !isInterpreter(c.name) || c.describesItself() {
		return false
	}
	o := argv.Lead(c.args, "-c -e -E -m -r -W -X -I? -M? -i? --eval --require --import")
	if i := slices.Index(c.args, "-m"); i >= 0 && i+1 < len(c.args) && i < len(c.args)-len(o.Operands) && strings.HasPrefix(c.name, "py") {
		c.module(i + 1)
		return true
	}
	c.mention(Mention, o.Operands)
	c.mention(Read, o.Values("--env-file"))
	inline := o.Has("-c -e -E -p --eval --print")
	switch file, input := o.Operand(0), c.command.Input; {
	case inline && o.Has("-i") && (c.name == "perl" || c.name == "ruby"):
		c.touch(Edit, o.Operands...)
	case inline:
	case file != "" && !script.IsStream(file):
		c.Kind = c.Plain[:len(c.Plain)-len(o.Operands)+1]
	case input.Text == argv.Unknown && !input.File, !argv.List("- /dev/stdin").Has(cmp.Or(file, "-")):
		c.unreadable("runs code that comes from another command")
	default:
		c.Opaque = true
	}
	return true
}

// module handles python -m, whose module at an index of the arguments is like a program.
func (c *call) module(at int) {
	plain, name := c.Plain, c.name
	c.name, c.args, c.Plain = c.args[at], c.args[at+1:], c.args[at:]
	c.other()
	if c.Kind != nil {
		c.Kind = plain[:at+1+len(c.Kind)]
	}
	c.Plain, c.name, c.ReadOnly = plain, name, false
}
