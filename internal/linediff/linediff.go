// Package linediff compares texts by their lines. By itself go-udiff gives up after about a
// hundred changed lines, and reports all that lies between them as replaced.
package linediff

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"
)

// reach is how many changed lines the library searches for.
const reach = 100

// Unified returns a unified diff, which is "" for equal texts.
func Unified(from, to, before, after string) string {
	diff, _ := udiff.ToUnified(from, to, before, Edits(before, after), udiff.DefaultContextLines) // fails only if edits overlap
	return diff
}

// Edits returns the changes from one text to another, in order and of whole lines.
func Edits(before, after string) (edits []udiff.Edit) {
	a, b := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	diffs := lcs.DiffLines(a, b)
	if size(diffs) >= reach {
		if other := anchored(a, b); size(other) < size(diffs) {
			diffs = other
		}
	}
	offsets := make([]int, len(a)+1)
	for i, line := range a {
		offsets[i+1] = offsets[i] + len(line)
	}
	for _, d := range diffs {
		edits = append(edits, udiff.Edit{Start: offsets[d.Start], End: offsets[d.End], New: strings.Join(b[d.ReplStart:d.ReplEnd], "")})
	}
	return edits
}

func size(diffs []lcs.Diff) (lines int) {
	for _, d := range diffs {
		lines += d.End - d.Start + d.ReplEnd - d.ReplStart
	}
	return lines
}

// A match is the place of one line in both texts.
type match struct{ a, b int }

// anchored compares each stretch between two anchors by itself.
func anchored(a, b []string) (diffs []lcs.Diff) {
	var from match
	for _, to := range append(inOrder(unique(a, b)), match{len(a), len(b)}) {
		if gone, fresh := a[from.a:to.a], b[from.b:to.b]; !slices.Equal(gone, fresh) {
			for _, d := range lcs.DiffLines(gone, fresh) {
				diffs = append(diffs, lcs.Diff{Start: from.a + d.Start, End: from.a + d.End, ReplStart: from.b + d.ReplStart, ReplEnd: from.b + d.ReplEnd})
			}
		}
		from = match{to.a + 1, to.b + 1}
	}
	return diffs
}

// unique returns the lines that each text has once, in the order of a.
func unique(a, b []string) (matches []match) {
	inA, inB := places(a), places(b)
	for i, line := range a {
		if j, ok := inB[line]; ok && j >= 0 && inA[line] >= 0 {
			matches = append(matches, match{i, j})
		}
	}
	return matches
}

// places has -1 for a line that is repeated.
func places(lines []string) map[string]int {
	all := make(map[string]int, len(lines))
	for i, line := range lines {
		if _, repeated := all[line]; repeated {
			i = -1
		}
		all[line] = i
	}
	return all
}

// inOrder returns as many of the matches as possible that are in the order of b too.
func inOrder(matches []match) []match {
	var ends []int                       // the lowest b that ends a chain of each length
	earlier := make([]int, len(matches)) // the length of the longest chain before each match
	for i, m := range matches {
		if earlier[i], _ = slices.BinarySearch(ends, m.b); earlier[i] == len(ends) {
			ends = append(ends, 0)
		}
		ends[earlier[i]] = m.b
	}
	chain, next := make([]match, len(ends)), len(ends)-1
	for i, m := range slices.Backward(matches) {
		if earlier[i] == next {
			chain[next], next = m, next-1
		}
	}
	return chain
}
