package memory

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

var fillers = strings.Fields("a an and are as at be by do does for from how in is it its of on or that the this to was we what when where which why with")

// terms returns the stems of a text's words. A name in camel case counts whole, and by its parts.
func terms(text string) (all []string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }) {
		parts, start := []string{word}, 0
		for i, r := range word {
			if i > 0 && unicode.IsUpper(r) && word[i-1] >= 'a' && word[i-1] <= 'z' {
				parts, start = append(parts, word[start:i]), i
			}
		}
		if start > 0 {
			parts = append(parts, word[start:])
		}
		for _, part := range parts {
			if part = strings.ToLower(part); !slices.Contains(fillers, part) {
				all = append(all, stem(part))
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// stem only has to give a word's English forms the same start.
func stem(word string) string {
	const shortest = 3
	for _, ending := range []string{"ies", "ied", "ing", "es", "ed", "ss", "s", "e", "y"} {
		if start, ok := strings.CutSuffix(word, ending); ok && len(start) >= shortest {
			return start
		}
	}
	return word
}

// rank returns the entries that have any of a query's words: rare words count most, and
// long records least.
func rank(entries []*entry, query string) []*entry {
	scores := make([]float64, len(entries))
	for _, term := range terms(query) {
		switch {
		case term[0] >= 0xe3: // the scripts from here on put no space between words
		case len(term) < 4:
			term = " " + term + " "
		default:
			term = " " + term
		}
		var holders []int
		for i, e := range entries {
			if strings.Contains(e.terms, term) {
				holders = append(holders, i)
			}
		}
		for _, i := range holders {
			scores[i] += math.Log(1+float64(len(entries))/float64(len(holders))) / (1 + float64(len(entries[i].terms))/2000)
		}
	}
	var order []int
	for i, score := range scores {
		if score > 0 {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int {
		if scores[a] != scores[b] {
			return cmp.Compare(scores[b], scores[a])
		}
		return strings.Compare(entries[a].file, entries[b].file)
	})
	ranked := make([]*entry, len(order))
	for i, at := range order {
		ranked[i] = entries[at]
	}
	return ranked
}

// likeness is the share of two texts' words that both have.
func likeness(a, b string) float64 {
	ours, theirs := terms(a), terms(b)
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(ours, theirs))))
	return float64(len(ours)+len(theirs)-len(all)) / float64(max(1, len(all)))
}

// slug makes a name of a text's first words.
func slug(text string) string {
	const words, longest = 6, 60
	parts := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	parts = slices.DeleteFunc(parts, func(part string) bool { return slices.Contains(fillers, part) })
	name := []rune(strings.Join(parts[:min(len(parts), words)], "-"))
	return cmp.Or(strings.TrimRight(string(name[:min(len(name), longest)]), "-"), "note")
}
