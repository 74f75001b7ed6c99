package textfile

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// An Edit replaces a quotation from a text.
type Edit struct {
	Old, New string
	// All replaces every match. Otherwise there must be exactly one.
	All bool
}

// A Match says where an edit applied.
type Match struct {
	Line  int // of the first place
	Count int
	Tier  Tier
}

// Replace applies e to text, matching no more loosely than the given tier.
func Replace(text string, e Edit, loosest Tier) (string, Match, error) {
	if e.Old == "" {
		return "", Match{}, errors.New("the text to replace is empty")
	}
	if e.changesLineEnds() && strings.Contains(text, e.Old) {
		return replaceLiterally(text, e)
	}
	restore := func(s string) string { return s }
	if strings.TrimSpace(e.Old) != "" { // or the added line end would be a match of its own
		text, restore = terminate(text)
	}
	q := query{old: e.Old, loosest: loosest, all: e.All}
	spans, tier := q.find(text)
	if len(spans) > 0 && tier < Indentation && loosest == Indentation && e.quotesTooShallow(text, spans[0]) {
		if whole := q.findAt(Indentation, text); len(whole) == len(spans) && whole[0].end >= spans[0].end && whole[0].start < spans[0].start {
			spans, tier = whole, Indentation
		}
	}
	if len(spans) == 0 {
		return "", Match{}, notFound(text, e.Old)
	}
	if len(spans) > 1 && !e.All {
		return "", Match{}, ambiguous(text, spans, "quote more of the text around one, or set all")
	}
	edited, err := splice(text, spans, tier, e)
	return restore(edited), Match{lineNumber(text, spans[0].start), len(spans), tier}, err
}

// changesLineEnds reports whether line ends are all that the edit is about.
func (e Edit) changesLineEnds() bool {
	return e.Old != e.New && strings.ReplaceAll(e.Old, "\r", "") == strings.ReplaceAll(e.New, "\r", "")
}

func replaceLiterally(text string, e Edit) (string, Match, error) {
	match := Match{Line: lineNumber(text, strings.Index(text, e.Old)), Count: strings.Count(text, e.Old)}
	if match.Count > 1 && !e.All {
		return "", Match{}, fmt.Errorf("old matches %d times; set all to change every line end", match.Count)
	}
	// Ends that are as wanted already must not gain a second CR.
	if strings.Contains(e.New, e.Old) {
		text = strings.ReplaceAll(text, e.New, e.Old)
	}
	return strings.ReplaceAll(text, e.Old, e.New), match, nil
}

// quotesTooShallow reports whether old matched only the end of a line's indentation,
// so that the lines which new adds would be indented too little.
func (e Edit) quotesTooShallow(text string, s span) bool {
	before := text[strings.LastIndexByte(text[:s.start], '\n')+1 : s.start]
	return before != "" && parseLine(before).body == "" && parseLine(e.Old).indent != "" && strings.Contains(strings.TrimRight(e.New, "\r\n"), "\n")
}

// Rewrite returns content in the manner of the text that it replaces: unchanged
// lines keep their bytes, and others end like their neighbours.
func Rewrite(text, content string) (string, error) {
	if text == "" {
		return content, nil
	}
	e := Edit{Old: Visible(text), New: strings.TrimPrefix(content, byteOrderMark)}
	return splice(text, []span{{0, len(text)}}, Exact, e)
}

// splice puts e.New in the place of spans, where e.Old matched at the given tier.
func splice(text string, spans []span, tier Tier, e Edit) (string, error) {
	m := merge{quoted: splitLines(e.Old), wanted: splitLines(e.New), asciiOnly: !utf8.ValidString(text)}
	var file style
	if tier == Indentation {
		file = styleOf(splitLines(text))
	}
	var out strings.Builder
	out.Grow(len(text) + len(e.New))
	ends := endFinder{text: text}
	done, merged := 0, map[[2]string]string{}
	for _, s := range spans {
		actual, end := text[s.start:s.end], ends.at(s.start)
		replacement, ok := merged[[2]string{actual, end}]
		if !ok {
			m.actual, m.end = splitLines(actual), end
			if tier == Indentation {
				m.reindent = m.reindenter(file)
			}
			var err error
			if replacement, err = m.result(); err != nil {
				return "", err
			}
			merged[[2]string{actual, end}] = replacement
		}
		out.WriteString(text[done:s.start])
		out.WriteString(replacement)
		done = s.end
	}
	out.WriteString(text[done:])
	return out.String(), nil
}

// An endFinder tells how lines end, scanning each only once.
type endFinder struct {
	text string
	next int // where the line after the last one asked about starts
	end  string
}

// at returns the end of the line at offset, or else of the last line that has one.
// Offsets must not decrease.
func (f *endFinder) at(offset int) string {
	if offset >= f.next {
		if i := strings.IndexByte(f.text[offset:], '\n'); i >= 0 {
			f.next = offset + i + 1
		} else {
			f.next = len(f.text) + 1
		}
		upTo := f.text[:min(f.next, len(f.text))]
		_, f.end = cutEnd(upTo[:strings.LastIndexByte(upTo, '\n')+1])
	}
	return f.end
}
