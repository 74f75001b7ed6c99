package effect

import (
	"strings"

	"tenon/internal/policy/argv"
)

func (c *call) sed() {
	o := argv.Parse(c.args, "-e -f -l -i? -I? --expression --file --line-length")
	scripts, files := o.Values("-e --expression"), o.Operands
	inPlace := o.Has("-i -I --in-place")
	if inPlace && o.Operand(0) == "" { // BSD's empty suffix
		files = o.From(1)
	}
	if !o.Has("-e -f --expression --file") && len(files) > 0 {
		scripts, files = files[:1], files[1:]
	}
	s := sedScript{rest: strings.Join(scripts, "\n")}
	// A name that is picked at run time could be a flag.
	c.ReadOnly = s.onlyPrints() && argv.Known(c.args...) && !inPlace && !o.Has("-f --file")
	c.see(files)
	c.touch(s.op, s.path)
	if inPlace {
		c.touch(Edit, files...)
	}
}

// A sedScript is read up to the first command that does more than print.
type sedScript struct {
	rest string
	// op and path are set if that command names a file.
	op   Op
	path string
}

func (s *sedScript) onlyPrints() bool {
	for {
		// Addresses, separators and the commands without an argument.
		s.rest = strings.TrimLeft(s.rest, "0123456789$,~+!;{} \t\n=dDgGhHlnNpPqQxzIM")
		if s.rest == "" {
			return true
		}
		command := s.rest[0]
		s.rest = s.rest[1:]
		switch command {
		case '/':
			if !s.skipTo('/', true) {
				return false
			}
		case 's', 'y':
			if !s.substitution(command == 's') {
				return false
			}
		case 'w', 'W', 'r', 'R':
			s.path, _, _ = strings.Cut(strings.TrimSpace(s.rest), "\n")
			if s.op = Read; command == 'w' || command == 'W' {
				s.op = Overwrite
			}
			return false
		default:
			return false
		}
	}
}

// substitution skips the two halves of s or y, and the flags other than w and e.
func (s *sedScript) substitution(regexp bool) bool {
	if s.rest == "" {
		return false
	}
	delimiter := s.rest[0]
	s.rest = s.rest[1:]
	ok := s.skipTo(delimiter, regexp) && s.skipTo(delimiter, false)
	s.rest = strings.TrimLeft(s.rest, "gpiImM0123456789")
	return ok
}

// skipTo moves past a delimiter. It fails if one lies in brackets, where
// implementations disagree on whether it counts.
func (s *sedScript) skipTo(delimiter byte, regexp bool) bool {
	open := 0
	for i := 0; i < len(s.rest); i++ {
		switch b := s.rest[i]; {
		case b == delimiter:
			s.rest = s.rest[i+1:]
			return open == 0
		case b == '\\':
			i++
		case b == '[' && regexp:
			open++
		case b == ']' && open > 0 && s.rest[i-1] != '[' && s.rest[i-1] != '^':
			open--
		}
	}
	return false
}
