package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tenon/internal/policy/argv"
)

// redirect reads one redirect, and reports whether it opens a file or moves
// standard output, which can fail and changes what is printed.
func (r *reader) redirect(rd *syntax.Redirect, s *state) bool {
	if rd.N != nil && strings.HasPrefix(rd.N.Value, "{") {
		*s = r.assign(*s, strings.Trim(rd.N.Value, "{}"), argv.Some, false)
	}
	switch rd.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		r.feed(rd, Input{Text: r.document(rd, s)})
		return false
	case syntax.WordHdoc:
		r.feed(rd, Input{Text: r.text(rd.Word, s) + "\n"})
		return false
	}
	stderr := rd.N != nil && rd.N.Value == "2"
	paths, _ := r.fields([]*syntax.Word{rd.Word}, s)
	for _, path := range paths {
		target := Redirect{Dir: s.realDir, Path: path}
		switch rd.Op {
		case syntax.DplIn:
			r.feed(rd, Input{Text: argv.Unknown})
			continue
		case syntax.RdrIn, syntax.RdrInOut:
			r.feed(rd, Input{Text: argv.Unknown, File: !IsStream(path)})
			target.Write = rd.Op == syntax.RdrInOut
		case syntax.AppOut, syntax.AppAll:
			target.Write = true
		default:
			if rd.Op == syntax.DplOut && (path == "-" || isNumber(strings.TrimSuffix(path, "-"))) {
				continue
			}
			target.Write, target.Truncate = true, true
		}
		r.Redirects = append(r.Redirects, target)
		stderr = stderr && path == "/dev/null"
	}
	return !stderr
}

func (r *reader) feed(rd *syntax.Redirect, input Input) {
	if rd.N == nil || rd.N.Value == "0" {
		r.input = input
	}
}

// document returns the text of a here-document.
func (r *reader) document(rd *syntax.Redirect, s *state) string {
	if rd.Hdoc == nil {
		return ""
	}
	if delimiter := rd.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return rd.Hdoc.Lit()
	}
	e := expansion{reader: r, state: s}
	e.quoted(rd.Hdoc.Parts, "$`\\")
	return e.joined()
}
