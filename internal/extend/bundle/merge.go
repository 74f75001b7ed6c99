package bundle

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"tenon/internal/linediff"
	"tenon/internal/textfile"
)

var errConflict = errors.New("both sides have changed the same lines")

// lines returns a file's text as any checkout or editor would leave it.
func lines(data []byte) (text string, isText bool) {
	text, err := textfile.Decode(data)
	return strings.ReplaceAll(text, "\r\n", "\n"), err == nil && utf8.ValidString(text)
}

// same overlooks line ends and a byte order mark, which are no edit.
func same(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	textA, okA := lines(a)
	textB, okB := lines(b)
	return okA && okB && textA == textB
}

// merge returns mine with the changes from base to theirs, in mine's encoding and line ends.
func merge(base, mine, theirs []byte) ([]byte, error) {
	baseText, okBase := lines(base)
	myText, okMine := lines(mine)
	theirText, okTheirs := lines(theirs)
	if !okBase || !okMine || !okTheirs {
		return nil, errConflict
	}
	edits := slices.Concat(linediff.Edits(baseText, myText), linediff.Edits(baseText, theirText))
	slices.SortFunc(edits, func(a, b udiff.Edit) int { return cmp.Compare(a.Start, b.Start) })
	edits = slices.Compact(edits) // what both have done
	for i := 1; i < len(edits); i++ {
		if edits[i].Start <= edits[i-1].End { // as in git, changes that touch conflict too
			return nil, errConflict
		}
	}
	merged, err := udiff.Apply(baseText, edits)
	if err != nil {
		return nil, err
	}
	return textfile.Transform(mine, func(text string) (string, error) { return textfile.Rewrite(text, merged) })
}
