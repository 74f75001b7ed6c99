package textfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An Op is what a patch does to a file.
type Op int

// The three kinds of section in a patch.
const (
	Add Op = iota
	Delete
	Update
)

// A Section is the part of a patch that is about one file.
type Section struct {
	Op      Op
	Path    string
	Content string // for Add
	MoveTo  string // for Update, and optional
	Hunks   []Hunk // for Update
}

// A Hunk replaces whole lines. Old and New both include the context.
type Hunk struct {
	// Anchors are lines that lead to the place, from the outermost in.
	Anchors  []string
	Old, New string
	// AtEnd says that Old ends the file.
	AtEnd bool
}

const (
	beginPatch = "*** Begin Patch"
	endPatch   = "*** End Patch"
	moveTo     = "*** Move to:"
	endOfFile  = "*** End of File"
)

var headers = [...]string{Add: "*** Add File:", Delete: "*** Delete File:", Update: "*** Update File:"}

// ParsePatch reads the patch format of OpenAI's models. Text around the patch, such
// as a fence or a here-document's delimiters, is ignored.
func ParsePatch(input string) ([]Section, error) {
	lines := strings.Split(strings.ReplaceAll(input, "\r\n", "\n"), "\n")
	begin := slices.IndexFunc(lines, func(s string) bool { return strings.TrimSpace(s) == beginPatch })
	end := len(lines) - 1
	for end > begin && strings.TrimSpace(lines[end]) != endPatch {
		end--
	}
	if begin < 0 || end == begin {
		return nil, fmt.Errorf("a patch starts with the line %q and ends with the line %q", beginPatch, endPatch)
	}
	p := parser{lines: lines[:end], at: begin + 1}
	var sections []Section
	for p.skipEmpty(); p.at < end; p.skipEmpty() {
		s, err := p.section()
		if err != nil {
			return nil, fmt.Errorf("line %d of the patch, %q: %w", p.at+1, Clip(lines[p.at], excerptWidth), err)
		}
		sections = append(sections, s)
	}
	if len(sections) == 0 {
		return nil, errors.New("the patch names no file")
	}
	return sections, nil
}

type parser struct {
	lines []string
	at    int
}

// take consumes the next line if it starts with prefix, and returns the rest of it.
func (p *parser) take(prefix string) (string, bool) {
	if p.at == len(p.lines) || !strings.HasPrefix(p.lines[p.at], prefix) {
		return "", false
	}
	p.at++
	return p.lines[p.at-1][len(prefix):], true
}

func (p *parser) skipEmpty() (count int) {
	for ; p.at < len(p.lines) && p.lines[p.at] == ""; p.at++ {
		count++
	}
	return count
}

// body consumes the lines that start with one of the marks. An empty line between
// them has lost its mark, and gets the first.
func (p *parser) body(marks string) (lines []string) {
	for {
		empty := p.skipEmpty()
		if p.at == len(p.lines) || !strings.Contains(marks, p.lines[p.at][:1]) {
			return lines
		}
		lines = append(lines, slices.Repeat([]string{marks[:1]}, empty)...)
		lines = append(lines, p.lines[p.at])
		p.at++
	}
}

func (p *parser) section() (Section, error) {
	for op, header := range headers {
		path, ok := p.take(header)
		if !ok {
			continue
		}
		s := Section{Op: Op(op), Path: strings.TrimSpace(path)}
		switch s.Op {
		case Add:
			s.Content = side(p.body("+"), "+")
		case Update:
			path, _ = p.take(moveTo)
			s.MoveTo, s.Hunks = strings.TrimSpace(path), p.hunks()
			if s.MoveTo == "" && len(s.Hunks) == 0 {
				return s, errors.New("expected a hunk, whose lines start with a space, - or +")
			}
		}
		return s, nil
	}
	return Section{}, fmt.Errorf("expected one of %q, or a mark: + in an added file; a space, - or + in a hunk", headers)
}

func (p *parser) hunks() (hunks []Hunk) {
	for {
		var h Hunk
		p.skipEmpty()
		for rest, ok := p.take("@@"); ok; rest, ok = p.take("@@") {
			if anchor := anchorOf(rest); anchor != "" {
				h.Anchors = append(h.Anchors, anchor)
			}
		}
		lines := p.body(" -+")
		if len(lines) == 0 {
			return hunks
		}
		h.Old, h.New = side(lines, " -"), side(lines, " +")
		_, h.AtEnd = p.take(endOfFile)
		hunks = append(hunks, h)
	}
}

// anchorOf returns the line that follows "@@", less the ranges of a unified diff.
func anchorOf(rest string) string {
	if ranges, after, ok := strings.Cut(rest, "@@"); ok && strings.Trim(ranges, " +-,0123456789") == "" {
		rest = after
	}
	if strings.TrimSpace(rest) == "" {
		return ""
	}
	return strings.TrimPrefix(rest, " ")
}

// side joins the lines that have one of the marks.
func side(lines []string, marks string) string {
	var text strings.Builder
	for _, s := range lines {
		if strings.Contains(marks, s[:1]) {
			text.WriteString(s[1:] + "\n")
		}
	}
	return text.String()
}
