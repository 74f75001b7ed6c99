package search

import (
	"bytes"
	"iter"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// clues are plain strings of which every match of a pattern holds at least one. To look
// for them is quicker still than a sieve. With none, any line may match.
type clues [][]byte

// maxClues is about where a pass for each costs more than the sieve's one.
const maxClues = 8

func cluesOf(re *syntax.Regexp) (words clues) {
	switch re.Op {
	case syntax.OpLiteral:
		// Bytes that are not UTF-8, and letters in either case, have more than one spelling.
		runs := bytes.FieldsFunc([]byte(string(re.Rune)), func(r rune) bool { return r == utf8.RuneError })
		if len(runs) > 0 && re.Flags&syntax.FoldCase == 0 {
			return clues{slices.MaxFunc(runs, byLength)}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return cluesOf(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if other := cluesOf(sub); other.shortest() > words.shortest() {
				words = other
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			other := cluesOf(sub)
			if words = append(words, other...); other == nil || len(words) > maxClues {
				return nil
			}
		}
	}
	return words
}

func (c clues) shortest() int {
	if len(c) == 0 {
		return 0
	}
	return len(slices.MinFunc(c, byLength))
}

func byLength(a, b []byte) int { return len(a) - len(b) }

// lines yields, in order, the lines that hold a clue, each with its offset.
func (c clues) lines(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		next := slices.Repeat([]int{-1}, len(c))
		for from := 0; from < len(text); {
			if len(c) > 0 {
				at := c.first(text, from, next)
				if at == len(text) {
					return
				}
				from += bytes.LastIndexByte(text[from:at], '\n') + 1
			}
			line, end := lineAt(text, from)
			if !yield(from, line) {
				return
			}
			from = end
		}
	}
}

// first returns the offset of the first clue from one on, or the end of the text.
// It keeps in next where each occurs next, so that none is looked for twice.
func (c clues) first(text []byte, from int, next []int) int {
	for i, word := range c {
		if next[i] >= from {
			continue
		}
		if next[i] = from + bytes.Index(text[from:], word); next[i] < from {
			next[i] = len(text)
		}
	}
	return slices.Min(next)
}
