package script

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"tenon/internal/policy/argv"
)

// maxBraces is how many words one brace expression may yield before the rest is unknown.
const maxBraces = 1000

// A field is one argument before its globs are expanded.
type field struct {
	// pattern is text with a backslash before each wildcard that was quoted.
	text, pattern string
	glob, present bool
}

// An expansion turns words into fields, reading each substitution that it meets.
type expansion struct {
	*reader
	state *state
	// whole turns off splitting, as in an assignment.
	whole  bool
	done   []field
	latest field
}

// fields returns the arguments that words expand to, and the globs among them.
func (r *reader) fields(words []*syntax.Word, s *state) (args, globs []string) {
	e := expansion{reader: r, state: s}
	for _, word := range words {
		e.braces(word)
	}
	for _, f := range e.done {
		if f.glob {
			args, globs = append(args, r.glob(f, s.realDir)...), append(globs, f.text)
		} else {
			args = append(args, f.text)
		}
	}
	return args, globs
}

// text expands a word to one string.
func (r *reader) text(word *syntax.Word, s *state) string {
	if word == nil {
		return ""
	}
	e := expansion{reader: r, state: s, whole: true}
	e.word(word)
	return e.joined()
}

func (e *expansion) joined() string {
	e.end()
	texts := make([]string, len(e.done))
	for i, f := range e.done {
		texts[i] = f.text
	}
	return strings.Join(texts, " ")
}

func (e *expansion) braces(word *syntax.Word) {
	split := *word
	if !syntax.SplitBraces(&split) {
		e.word(word)
		return
	}
	count := 0
	for each, err := range expand.BracesSeq(nil, &split) {
		if count++; err != nil || count > maxBraces || count > 1 && e.spent() {
			e.add(argv.Unknown, true)
			e.word(word)
			return
		}
		e.steps++
		e.word(each)
	}
}

func (e *expansion) word(word *syntax.Word) {
	parts := word.Parts
	// Brace expansion leaves a word's first text in pieces.
	head := ""
	for len(parts) > 0 {
		lit, ok := parts[0].(*syntax.Lit)
		if !ok {
			break
		}
		head, parts = head+lit.Value, parts[1:]
	}
	e.literal(e.tilde(head, len(parts) == 0))
	for _, part := range parts {
		e.part(part)
	}
	e.end()
}

// tilde expands a ~ at the start of a word or after NAME=, and returns the text that follows.
func (e *expansion) tilde(text string, last bool) string {
	if name, value, ok := strings.Cut(text, "=~"); ok && syntax.ValidName(name) {
		e.add(name+"=", true)
		text = "~" + value
	}
	head, _, slash := strings.Cut(text, "/")
	if !strings.HasPrefix(head, "~") || !slash && !last {
		return text
	}
	switch user := head[1:]; user {
	case "":
		e.add(e.value(*e.state, "HOME"), true)
	case "+":
		e.add(e.state.dir, true)
	case e.places.Env("USER"):
		e.add(e.places.Home, true)
	default:
		e.add(argv.Unknown, true)
	}
	return text[len(head):]
}

func (e *expansion) part(part syntax.WordPart) {
	switch p := part.(type) {
	case *syntax.Lit:
		e.literal(p.Value)
	case *syntax.SglQuoted:
		text := p.Value
		if p.Dollar {
			text, _, _ = strings.Cut(unescape(text), "\x00")
		}
		e.add(text, true)
	case *syntax.DblQuoted:
		e.latest.present = e.latest.present || len(p.Parts) == 0
		e.quoted(p.Parts, "$`\\\"")
	default:
		e.split(e.substitute(part, e.state))
	}
}

// unescape reads backslash escapes such as \n and \x41.
func unescape(text string) string {
	plain, _, err := expand.Format(&expand.Config{}, text, nil)
	if err != nil || strings.Contains(text, `\c`) {
		return argv.Unknown
	}
	return plain
}

func (e *expansion) literal(text string) {
	for {
		before, after, _ := strings.Cut(text, `\`)
		e.add(before, false)
		if after == "" {
			return
		}
		e.add(after[:1], true)
		text = after[1:]
	}
}

// quoted adds parts in which a backslash escapes only the given characters.
func (e *expansion) quoted(parts []syntax.WordPart, escapes string) {
	for _, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			e.add(dropEscapes(lit.Value, escapes), true)
			continue
		}
		for i, element := range elements(e.substitute(part, e.state)) {
			if i > 0 {
				e.end()
			}
			e.add(element, true)
		}
	}
}

func dropEscapes(text, escapes string) string {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(escapes, text[i+1]) >= 0 {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// split adds the result of an unquoted substitution.
func (e *expansion) split(value string) {
	value = strings.Join(elements(value), " ")
	if e.whole {
		e.add(value, true)
		return
	}
	if _, changed := e.state.vars["IFS"]; changed && argv.Known(value) {
		value = argv.Unknown
	}
	for {
		i := strings.IndexAny(value, " \t\n")
		if i < 0 {
			e.add(value, false)
			return
		}
		e.add(value[:i], false)
		e.end()
		value = value[i+1:]
	}
}

func (e *expansion) add(text string, quoted bool) {
	f := &e.latest
	f.text += text
	f.present = f.present || quoted || text != ""
	if quoted {
		text = quoteGlob(text)
	} else if strings.ContainsAny(text, wildcards) {
		f.glob = true
	}
	f.pattern += text
}

func (e *expansion) end() {
	if e.latest.present {
		e.done = append(e.done, e.latest)
	}
	e.latest = field{}
}
