package search

import (
	"iter"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// clues are plain strings of which every match of a pattern holds at least one.
// With no words, any line may match.
type clues struct {
	words []string
	// folded clues are in lower case, and are looked for in a lower-case copy.
	folded bool
}

func cluesOf(pattern string) clues {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return clues{}
	}
	var c clues
	if c.words = c.required(re.Simplify()); c.folded {
		for i, word := range c.words {
			c.words[i] = lowerASCII(word)
		}
	}
	return c
}

func (c *clues) required(re *syntax.Regexp) (words []string) {
	switch re.Op {
	case syntax.OpLiteral:
		fold := re.Flags&syntax.FoldCase != 0
		// Bytes that are not UTF-8, and letters that fold beyond ASCII, have more than one spelling.
		runs := strings.FieldsFunc(string(re.Rune), func(r rune) bool { return r == utf8.RuneError || fold && r >= utf8.RuneSelf })
		if len(runs) == 0 {
			return nil
		}
		c.folded = c.folded || fold
		return []string{slices.MaxFunc(runs, byLength)}
	case syntax.OpCapture, syntax.OpPlus:
		return c.required(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if other := c.required(sub); shortest(other) > shortest(words) {
				words = other
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			other := c.required(sub)
			if other == nil {
				return nil
			}
			words = append(words, other...)
		}
	}
	return words
}

func shortest(words []string) int {
	if len(words) == 0 {
		return 0
	}
	return len(slices.MinFunc(words, byLength))
}

func byLength(a, b string) int { return len(a) - len(b) }

// lowerASCII keeps every byte at its offset, which strings.ToLower does not.
func lowerASCII(s string) string {
	b := []byte(s)
	for i, c := range b {
		if c-'A' < 26 {
			b[i] = c + 'a' - 'A'
		}
	}
	return string(b)
}

// lines yields, in order, the offsets at which the lines that hold a clue start.
func (c clues) lines(text string) iter.Seq[int] {
	words := c.words
	if len(words) == 0 {
		words = []string{""}
	} else if c.folded {
		text = lowerASCII(text)
	}
	return func(yield func(int) bool) {
		// next holds where each word occurs next, so that none is looked for twice.
		next := slices.Repeat([]int{-1}, len(words))
		for from := 0; from < len(text); {
			for i, word := range words {
				if next[i] >= from {
					continue
				}
				if next[i] = from + strings.Index(text[from:], word); next[i] < from {
					next[i] = len(text)
				}
			}
			at := slices.Min(next)
			if at == len(text) || !yield(from+strings.LastIndexByte(text[from:at], '\n')+1) {
				return
			}
			_, from = lineAt(text, at)
		}
	}
}
