package argv

import (
	"slices"
	"strings"
)

// Options are arguments as getopt reads them: short flags may be bundled, and long
// ones abbreviated.
type Options struct {
	Flags    []Flag
	Operands []string
	// Tail is the operands that follow "--".
	Tail []string
}

// A Flag is one option, named with its dashes.
type Flag struct{ Name, Value string }

// Parse reads args, with flags at any place. valued lists the flags that take a
// value. An entry such as -i? takes one only if it is attached.
func Parse(args []string, valued List) Options {
	var o Options
	for len(args) > 0 {
		lead := Lead(args, valued)
		o.Flags = append(o.Flags, lead.Flags...)
		if lead.Tail != nil || len(lead.Operands) == 0 {
			o.Operands, o.Tail = append(o.Operands, lead.Tail...), lead.Tail
			break
		}
		o.Operands, args = append(o.Operands, lead.Operands[0]), lead.Operands[1:]
	}
	return o
}

// Lead is like Parse, but the flags end at the first operand.
func Lead(args []string, valued List) Options {
	var o Options
	for len(args) > 0 && IsFlag(args[0]) {
		arg := args[0]
		if args = args[1:]; arg == "--" {
			o.Tail = args
			break
		}
		if o.add(arg, valued) && len(args) > 0 {
			o.Flags[len(o.Flags)-1].Value, args = args[0], args[1:]
		}
	}
	o.Operands = args
	return o
}

// add takes the flags of one argument, and reports whether the last still wants its value.
func (o *Options) add(arg string, valued List) bool {
	if strings.HasPrefix(arg, "--") {
		name, value, attached := strings.Cut(arg, "=")
		o.Flags = append(o.Flags, Flag{name, value})
		return !attached && valued.hasFlag(name)
	}
	for i := 1; i < len(arg); i++ {
		name := "-" + arg[i:i+1]
		if valued.Has(name) || valued.Has(name+"?") {
			o.Flags = append(o.Flags, Flag{name, arg[i+1:]})
			return i+1 == len(arg) && valued.Has(name)
		}
		o.Flags = append(o.Flags, Flag{Name: name})
	}
	return false
}

func (l List) hasFlag(name string) bool {
	if strings.HasPrefix(name, "--") {
		return len(name) > 2 && strings.Contains(string(l), name)
	}
	return l.Has(name)
}

// IsFlag reports whether an argument starts with a dash and is more than that.
func IsFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// Has reports whether one of the flags was given.
func (o Options) Has(flags List) bool {
	return slices.ContainsFunc(o.Flags, func(f Flag) bool { return flags.hasFlag(f.Name) })
}

// Values returns what was given to any of the flags, in order.
func (o Options) Values(flags List) []string {
	var values []string
	for _, f := range o.Flags {
		if flags.hasFlag(f.Name) {
			values = append(values, f.Value)
		}
	}
	return values
}

// Operand returns the operand at an index, or "".
func (o Options) Operand(i int) string {
	if i >= len(o.Operands) {
		return ""
	}
	return o.Operands[i]
}

// From returns the operands from an index on.
func (o Options) From(i int) []string { return o.Operands[min(i, len(o.Operands)):] }

// MayHave reports whether any argument could be one of the flags, whatever its
// place. It errs towards yes, where Has would need to know every flag with a value.
func MayHave(args []string, flags List) bool {
	return flags != "" && slices.ContainsFunc(args, func(arg string) bool {
		return !Known(arg) || IsFlag(arg) && Lead([]string{arg}, "").Has(flags)
	})
}

// Verbs returns each tail of args that may start with the subcommand, as it is
// not known which of the flags before it take a value.
func Verbs(args []string) [][]string {
	var tails [][]string
	for i, arg := range args {
		if IsFlag(arg) || strings.HasPrefix(arg, "+") {
			continue
		}
		tails = append(tails, args[i:])
		if i == 0 || !IsFlag(args[i-1]) || strings.Contains(args[i-1], "=") {
			break
		}
	}
	return tails
}

// Without returns args less each of the flags and the n values that follow it.
func Without(args []string, flags List, n int) []string {
	var rest []string
	for i := 0; i < len(args); i++ {
		if flags.Has(args[i]) {
			i += n
		} else {
			rest = append(rest, args[i])
		}
	}
	return rest
}
