package script

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tenon/internal/policy/argv"
)

// A state is one way that the shell may be at some point. It is never changed in place.
type state struct {
	// dir is the working folder as cd names it, and realDir has its links resolved.
	dir, realDir string
	// vars also holds the positional parameters, as "@", and each function, as "name()".
	vars map[string]variable
}

type variable struct {
	// value has the separator between the elements of an array.
	value    string
	exported bool
	body     *syntax.Stmt
}

const (
	separator = "\x00"
	// noElements is the value of an empty array.
	noElements = "\x00\x00none"
	maxStates  = 8
)

func array(elements []string) string {
	if len(elements) == 0 {
		return noElements
	}
	return strings.Join(elements, separator)
}

func elements(value string) []string {
	if value == noElements {
		return nil
	}
	return strings.Split(value, separator)
}

func (s state) with(name string, v variable) state {
	vars := make(map[string]variable, len(s.vars)+1)
	maps.Copy(vars, s.vars)
	vars[name] = v
	s.vars = vars
	return s
}

func (s state) equal(t state) bool { return s.dir == t.dir && maps.Equal(s.vars, t.vars) }

// child returns the state in which a new shell starts.
func (s state) child() state {
	s.vars = maps.Clone(s.vars)
	maps.DeleteFunc(s.vars, func(_ string, v variable) bool { return !v.exported })
	return s
}

// union returns the distinct states, or one that covers them all if they are too many.
func (r *reader) union(groups ...[]state) []state {
	var all []state
	for _, s := range slices.Concat(groups...) {
		if !slices.ContainsFunc(all, s.equal) {
			all = append(all, s)
		}
		if len(all) > maxStates || len(all) > 1 && r.spent() {
			return []state{merge(slices.Concat(groups...))}
		}
	}
	return all
}

// merge returns a state in which all that differs between the states is unknown.
func merge(states []state) state {
	merged := states[0]
	for _, s := range states[1:] {
		if s.dir != merged.dir {
			merged.dir, merged.realDir = argv.Unknown, argv.Unknown
		}
		for _, vars := range []map[string]variable{s.vars, merged.vars} {
			for name := range vars {
				if a, b := s.vars[name], merged.vars[name]; a != b {
					merged = merged.with(name, variable{value: either(a.value, b.value), exported: a.exported || b.exported})
				}
			}
		}
	}
	return merged
}

// either returns a value that covers two others.
func either(a, b string) string {
	if isNumber(a) && isNumber(b) {
		return argv.Some
	}
	return argv.Unknown
}

func isNumber(value string) bool {
	return value != "" && strings.Trim(value, "0123456789"+argv.Some) == ""
}

func (r *reader) assign(s state, name, value string, export bool) state {
	if len(value) > maxValue {
		value = argv.Unknown
	}
	if name == "GLOBIGNORE" {
		r.looseGlobs = true
	}
	export = export || r.exportAll || s.vars[name].exported || r.places.Env(name) != "" || name == "PATH" || name == "HOME"
	return s.with(name, variable{value: value, exported: export})
}

// value returns a variable's value. Of the user's environment it tells only paths,
// since the rest may be secret and what is read here is shown and stored.
func (r *reader) value(s state, name string) string {
	const (
		numbers argv.List = "$ ! ? # RANDOM SRANDOM SECONDS LINENO PPID BASHPID UID EUID EPOCHSECONDS SHLVL OPTIND"
		unknown argv.List = "_ - 0 BASH* REPLY OPTARG OLDPWD MAPFILE FUNCNAME PIPESTATUS DIRSTACK HOST* *TYPE IFS PS* SHELLOPTS COPROC*"
	)
	if v, ok := s.vars[name]; ok {
		return v.value
	}
	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		return positional(elements(r.value(s, "@")), n)
	}
	value := r.places.Env(name)
	switch {
	case name == "@":
		return noElements
	case name == "*":
		return r.value(s, "@")
	case name == "PWD":
		return s.dir
	case name == "HOME" && r.places.Home != "":
		return r.places.Home
	case numbers.Has(name):
		return argv.Some
	case unknown.Matches(name), value == "" && r.looseVariables:
		return argv.Unknown
	case value == "", filepath.IsAbs(value), name == "USER":
		return value
	}
	return argv.Unknown
}

func positional(args []string, n int) string {
	switch {
	case !argv.Bounded(args[:min(n, len(args))]...):
		return argv.Unknown
	case n > len(args):
		return ""
	}
	return args[n-1]
}

// Variables that can make a program load or run other code, or send it elsewhere,
// and the exceptions among them.
const (
	steering argv.List = `*PATH LD_* DYLD_* GIT_* BASH* ENV PS4 *SHELL *HOME XDG_* TMPDIR ZDOTDIR *PAGER *EDITOR VISUAL
		BROWSER LESS* *OPTS *OPT *OPTIONS *FLAGS *_ARGS *_COMMAND *_CMD *CONFIG *_CONFIG_FILE *RC *ASKPASS *_PROXY GOPROXY
		*_WRAPPER *_RUNNER *_LINKER *_HOST *_REGISTRY *INDEX_URL *ENDPOINT_URL NPM_CONFIG_* YARN_* PIP_* PERL* RUBYLIB
		PYTHONSTARTUP PYTHONUSERBASE PYTHONWARNINGS CC CXX RUSTC GOROOT GOENV GOTOOLCHAIN MAKEFILES SSH_* RSYNC_* POSIXLY_CORRECT`
	notSteering argv.List = "GIT_AUTHOR_* GIT_COMMITTER_* GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS"
)

// steeringEnv returns the exported variables that steer, as NAME=VALUE.
func (s state) steeringEnv() []string {
	var env []string
	for name, v := range s.vars {
		upper := strings.ToUpper(name)
		silenced := argv.List("*PAGER *EDITOR").Matches(upper) && (v.value == "" || argv.List("cat true :").Has(v.value))
		if v.exported && !silenced && steering.Matches(upper) && !notSteering.Matches(upper) {
			env = append(env, name+"="+v.value)
		}
	}
	slices.Sort(env)
	return env
}
