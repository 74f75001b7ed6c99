package textfile

import (
	"cmp"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

var errNotUTF8 = errors.New("is not UTF-8, so only ASCII can be added to it, and each \uFFFD must stay " +
	"in its place; use escapes, or convert the file first with iconv")

// A merge carries the change from quoted to wanted over to actual, the part of a
// file that quoted matched line for line.
type merge struct {
	actual, quoted, wanted []line
	// end is for lines that have no neighbour with an end. If it is empty too,
	// they end as wanted.
	end string
	// asciiOnly is set when the file's encoding is unknown.
	asciiOnly bool
	// reindent, if set, translates the indentation of wanted to the file's.
	reindent func(indent string) string
}

// A block is a run of changed lines: indexes of quoted that go, and of wanted that come.
type block struct {
	gone, fresh []int
	// neighbour is the line of actual that fresh lines follow if none go.
	neighbour int
}

// result returns the bytes that replace actual.
func (m merge) result() (string, error) {
	out := make([]line, len(m.wanted))
	for _, b := range m.keepUnchanged(out) {
		if err := m.change(b, out); err != nil {
			return "", err
		}
	}
	var text strings.Builder
	last, end := len(out)-1, m.end
	for j, l := range out[:last] {
		end = cmp.Or(l.end, end, m.wanted[j].end)
		text.WriteString(l.text() + end)
	}
	// After a final line end comes the file's next line, which must gain no blanks.
	if m.wanted[last].text() != "" {
		text.WriteString(out[last].text())
	}
	return text.String(), nil
}

// keepUnchanged copies to out the actual lines that stay or only move, and returns
// the rest.
func (m merge) keepUnchanged(out []line) []block {
	quoted, wanted := texts(m.quoted), texts(m.wanted)
	diffs := lcs.DiffLines(quoted, wanted)
	eachCommon(diffs, len(quoted), func(i, j int) { out[j] = m.actual[i] })

	// The diff gives up on the middle of a long change; this finds those lines too.
	removed := map[string][]int{}
	for _, d := range diffs {
		for i := d.Start; i < d.End; i++ {
			removed[quoted[i]] = append(removed[quoted[i]], i)
		}
	}
	blocks, moved := make([]block, len(diffs)), map[int]bool{}
	for n, d := range diffs {
		for j := d.ReplStart; j < d.ReplEnd; j++ {
			if same := removed[wanted[j]]; len(same) > 0 {
				out[j], moved[same[0]], removed[wanted[j]] = m.actual[same[0]], true, same[1:]
			} else {
				blocks[n].fresh = append(blocks[n].fresh, j)
			}
		}
	}
	for n, d := range diffs {
		blocks[n].neighbour = max(d.Start-1, 0)
		for i := d.Start; i < d.End; i++ {
			if !moved[i] {
				blocks[n].gone = append(blocks[n].gone, i)
			}
		}
	}
	return blocks
}

// change fills in the fresh lines of b.
func (m merge) change(b block, out []line) error {
	paired := len(b.gone) == len(b.fresh)
	if paired && len(b.gone) > 1 {
		for k := range b.gone {
			if err := m.change(block{gone: b.gone[k : k+1], fresh: b.fresh[k : k+1]}, out); err != nil {
				return err
			}
		}
		return nil
	}
	merged, added := mergeWords(bodies(m.actual, b.gone), bodies(m.quoted, b.gone), bodies(m.wanted, b.fresh))
	mergedBodies := strings.Split(merged, "\n")
	for k, j := range b.fresh {
		l, i := m.wanted[j], b.neighbour
		if m.asciiOnly && !isASCII(added+l.indent+l.trail) {
			return errNotUTF8
		}
		if len(b.gone) > 0 {
			i = b.gone[min(k, len(b.gone)-1)]
		}
		l.body, added = mergedBodies[k], ""
		out[j] = m.fit(l, i, paired)
	}
	return nil
}

// fit gives l the blanks and the end that suit line i, which it is beside or replaces.
func (m merge) fit(l line, i int, replaces bool) line {
	actual, quoted := m.actual[i], m.quoted[i]
	l.end = actual.end
	if l.body == "" {
		if m.reindent != nil {
			l.trail = ""
		}
		return l
	}
	replaces = replaces && quoted.body != ""
	if replaces && l.indent == quoted.indent {
		l.indent = actual.indent
	} else if m.reindent != nil {
		l.indent = m.reindent(l.indent)
	}
	if replaces && l.trail == quoted.trail {
		l.trail = actual.trail
	}
	return l
}

// mergeWords returns wanted with the bytes of actual for what it shares with
// quoted, and apart from that the text that it adds.
func mergeWords(actual, quoted, wanted string) (merged, added string) {
	if actual == quoted && isASCII(actual) {
		return wanted, wanted
	}
	from, to, source := words(quoted), words(wanted), words(actual)
	diffs := lcs.DiffLines(from, to)
	var fresh []string
	for _, d := range diffs {
		fresh = append(fresh, to[d.ReplStart:d.ReplEnd]...)
	}
	eachCommon(diffs, len(from), func(i, j int) { to[j] = source[i] })
	return strings.Join(to, ""), strings.Join(fresh, "")
}

// words cuts s into runs of ASCII letters and single other characters. No tier
// folds a letter, so texts that match have equally many.
func words(s string) (list []string) {
	for s != "" {
		size := len(s) - len(strings.TrimLeftFunc(s, isASCIILetter))
		if size == 0 {
			_, size = utf8.DecodeRuneInString(s)
		}
		list, s = append(list, s[:size]), s[size:]
	}
	return list
}

func isASCIILetter(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }

// eachCommon visits the pairs of indexes that diffs leave alone in a sequence of n.
func eachCommon(diffs []lcs.Diff, n int, visit func(i, j int)) {
	i, j := 0, 0
	for _, d := range append(diffs, lcs.Diff{Start: n}) {
		for ; i < d.Start; i, j = i+1, j+1 {
			visit(i, j)
		}
		i, j = d.End, d.ReplEnd
	}
}

func texts(lines []line) []string {
	list := make([]string, len(lines))
	for i, l := range lines {
		list[i] = l.text()
	}
	return list
}

func bodies(lines []line, indexes []int) string {
	list := make([]string, len(indexes))
	for k, i := range indexes {
		list[k] = lines[i].body
	}
	return strings.Join(list, "\n")
}
