// Package script works out what a bash script would run and open, without running it.
//
// It follows every branch with the variables and the working folder that may hold
// there, so one line can yield several commands. Text that is decided only at run
// time carries the marks of package argv.
package script

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tenon/internal/places"
	"tenon/internal/policy/argv"
)

// A Script is all that a text may do.
type Script struct {
	Commands  []Command
	Redirects []Redirect
	// Doubts say what could not be read. Each completes "the command …".
	Doubts []string
}

// A Command is one program or builtin with its expanded arguments. A wrapper, such
// as env or sh -c, is a command, and what it runs is another.
type Command struct {
	Args []string
	// Dir is the resolved working folder.
	Dir string
	// Env is what the script sets, as NAME=VALUE, that can change which code runs.
	Env []string
	// Via is the assignments and wrappers that are written before Args.
	Via []string
	// Globs are the patterns that were expanded into Args.
	Globs []string
	Input Input
	// Inert marks a wrapper or builtin that does nothing beyond what the Script lists.
	Inert      bool
	Background bool
}

// Input is what a command gets on its standard input.
type Input struct {
	Text string
	// File is set if the text comes from a file.
	File bool
}

// A Redirect is a file that the shell opens. Path is as written, from Dir.
type Redirect struct {
	Dir, Path       string
	Write, Truncate bool
}

// Limits on the work for one script. Beyond them, the rest is read once, in less detail.
const (
	maxSteps = 20000
	maxDepth = 24
	// maxRecursion is how many calls of one function are followed at a time.
	maxRecursion = 2
	maxValue     = 1 << 16
)

const tooDeep = "nests or recurses too deeply to be read"

type reader struct {
	Script
	places places.Map

	input      Input
	background bool
	steps      int
	depth      int

	// jumps are the states at each break, continue and return so far.
	jumps  []state
	locals []string
	// uncalled functions and traps are read at the end.
	uncalled []*syntax.Stmt
	traps    []string
	// trapped are the states in which a trap may run: all since the first was set.
	trapped []state
	// running counts the unfinished calls of each function.
	running map[*syntax.Stmt]int
	// made says of a folder whether the script last made it or removed it.
	made map[string]bool

	// Once set, these hold for the rest of the script.
	looseVariables, looseGlobs, exportAll bool
}

// Read reads a script that starts in dir.
func Read(text, dir string, m places.Map) Script {
	r := reader{places: m, made: map[string]bool{}, running: map[*syntax.Stmt]int{}}
	start := state{dir: dir, realDir: dir}
	end := r.source(text, start).states()
	if len(end) == 0 {
		end = []state{start}
	}
	r.looseVariables = true
	for i := 0; i < len(r.uncalled) && i < maxSteps; i++ {
		r.stmt(r.uncalled[i], merge(end).with("@", variable{value: argv.Unknown}))
	}
	for _, s := range r.trapped {
		for _, trap := range r.traps {
			r.source(trap, s)
		}
	}
	return r.Script
}

// source reads text as shell code.
func (r *reader) source(text string, s state) outcome {
	if !argv.Bounded(text) {
		r.doubt("runs shell code that is known only at run time")
	}
	if !r.descend() {
		return s.either()
	}
	defer r.ascend()
	stmts, err := parse(text)
	if err != nil {
		r.doubt(fmt.Sprintf("cannot be parsed (%v)", err))
		// Bash may well run lines that this parser stops short of.
		for line := range strings.Lines(text) {
			more, _ := parse(line)
			stmts = append(stmts, more...)
		}
	}
	return r.list(stmts, []state{s})
}

// parse returns the statements before any error.
func parse(text string) (stmts []*syntax.Stmt, err error) {
	for stmt, failure := range syntax.NewParser().StmtsSeq(shallow{strings.NewReader(text)}) {
		if failure != nil {
			err = failure
		} else if err == nil {
			stmts = append(stmts, stmt)
		}
	}
	return stmts, err
}

// descend enters nested code if the limits allow it. The caller then ascends.
func (r *reader) descend() bool {
	if r.depth >= maxDepth || r.depth > 2 && r.spent() {
		r.doubt(tooDeep)
		return false
	}
	r.depth++
	return true
}

func (r *reader) ascend() { r.depth-- }

func (r *reader) spent() bool {
	if r.steps <= maxSteps {
		return false
	}
	r.doubt("is too long to be read in full")
	return true
}

func (r *reader) doubt(why string) {
	if !slices.Contains(r.Doubts, why) {
		r.Doubts = append(r.Doubts, why)
	}
}
