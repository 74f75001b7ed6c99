// Package suggest finds what a mistyped word was meant to be.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that is fewest edits away from word, ignoring
// case, or "" if there are no candidates.
func Nearest(word string, candidates []string) string {
	best, fewest := "", 0
	for _, c := range candidates {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(c)); best == "" || d < fewest {
			best, fewest = c, d
		}
	}
	return best
}
