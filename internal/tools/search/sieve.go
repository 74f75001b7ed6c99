package search

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A sieve rules lines out with one look-up for each character, several times as fast as
// package regexp. It is the pattern's deterministic automaton, built only as far as the
// text leads. It is not safe for concurrent use.
type sieve struct {
	prog   *syntax.Prog
	start  *state
	states map[string]*state
	// room is how many more bytes the automaton may take. Some patterns need exponentially many.
	room int
}

// A state is all that matters of a line's beginning.
type state struct {
	ascii [utf8.RuneSelf]*state
	other map[rune]*state
	// waiting are the instructions that partial matches have reached.
	waiting []uint32
	// last is a character of the same kind as the last one, for ^ and \b.
	last rune
}

const (
	sieveBytes, stateBytes, stepBytes = 4 << 20, 1200, 32
	// edge stands before and after a line. The step past the end is filed under the line feed.
	edge = -1
)

// passed ends the reading of a line, which matches or for which there is no room. Nothing follows it.
var passed = new(state)

func newSieve(prog *syntax.Prog) *sieve {
	return &sieve{prog: prog, start: &state{last: edge}, states: map[string]*state{}, room: sieveBytes}
}

// passes reports whether the pattern may match a line, which holds no line feed.
func (s *sieve) passes(line []byte) bool {
	at := s.start
	for i := 0; i < len(line); {
		if c := line[i]; c < utf8.RuneSelf && at.ascii[c] != nil {
			at, i = at.ascii[c], i+1
		} else if at == passed {
			break
		} else {
			r, size := utf8.DecodeRune(line[i:])
			at, i = s.after(at, r), i+size
		}
	}
	if at == passed {
		return true
	}
	if at.ascii['\n'] == nil {
		at.ascii['\n'] = s.step(at, edge)
	}
	return at.ascii['\n'] == passed
}

// after returns the state that follows a character, and remembers it.
func (s *sieve) after(from *state, r rune) *state {
	if next := from.other[r]; next != nil {
		return next
	} else if s.room < 0 {
		return passed
	}
	next := s.step(from, r)
	switch s.room -= stepBytes; {
	case r < utf8.RuneSelf:
		from.ascii[r] = next
	case from.other == nil:
		from.other = map[rune]*state{r: next}
	default:
		from.other[r] = next
	}
	return next
}

// step takes each partial match, and a new one, over a character.
func (s *sieve) step(from *state, r rune) *state {
	var waiting []uint32
	holds, seen := syntax.EmptyOpContext(from.last, r), make([]bool, len(s.prog.Inst))
	for todo := append([]uint32{uint32(s.prog.Start)}, from.waiting...); len(todo) > 0; todo = todo[1:] {
		if seen[todo[0]] {
			continue
		}
		seen[todo[0]] = true
		switch inst := &s.prog.Inst[todo[0]]; inst.Op {
		case syntax.InstMatch:
			return passed
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				todo = append(todo, inst.Out)
			}
		default:
			if inst.MatchRune(r) {
				waiting = append(waiting, inst.Out)
			}
		}
	}
	slices.Sort(waiting)
	return s.state(slices.Compact(waiting), syntax.IsWordChar(r))
}

func (s *sieve) state(waiting []uint32, inWord bool) *state {
	key := fmt.Sprint(waiting, inWord)
	if s.states[key] == nil {
		s.states[key] = &state{waiting: waiting, last: ' '}
		if inWord {
			s.states[key].last = 'a'
		}
		s.room -= stateBytes + 2*len(key)
	}
	return s.states[key]
}
