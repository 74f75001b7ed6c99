// Package fuzzy finds the texts that hold a query's characters in order.
package fuzzy

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// An Index searches a list. A query that extends the last one looks only at what that matched.
type Index struct {
	folded  []string
	query   string
	matched []int
}

// New returns an index of the items.
func New(items []string) *Index {
	x := &Index{folded: make([]string, len(items))}
	for i, item := range items {
		x.folded[i] = strings.ToLower(item)
	}
	return x
}

// Paths returns the places in the list of at most limit matches, best first. A match in a
// file's own name, at the start of a word, in one piece or in a short path is better.
func (x *Index) Paths(query string, limit int) []int { return x.find(query, limit, pathScore) }

// Texts is like Paths, but keeps the list's order among those that hold the query in one
// piece, and after them among the rest.
func (x *Index) Texts(query string, limit int) []int {
	return x.find(query, limit, func(text, query string) int {
		if strings.Contains(text, query) {
			return 1
		}
		return 0
	})
}

func (x *Index) find(query string, limit int, score func(text, query string) int) (best []int) {
	if query = strings.ToLower(query); x.matched == nil || !strings.HasPrefix(query, x.query) {
		x.matched = slices.Grow(x.matched[:0], len(x.folded))
		for i := range x.folded {
			x.matched = append(x.matched, i)
		}
	}
	x.query = query
	x.matched = slices.DeleteFunc(x.matched, func(i int) bool { return !holds(x.folded[i], query) })
	var scores []int
	for _, i := range x.matched {
		s, at := score(x.folded[i], query), len(scores)
		for at > 0 && scores[at-1] < s {
			at--
		}
		if at < limit {
			keep := min(len(best), limit-1)
			scores, best = slices.Insert(scores[:keep], at, s), slices.Insert(best[:keep], at, i)
		}
	}
	return best
}

func holds(text, query string) bool {
	for _, r := range query {
		at := strings.IndexRune(text, r)
		if at < 0 {
			return false
		}
		text = text[at+1:]
	}
	return true
}

func pathScore(path, query string) int {
	const inName, whole, atWord, perGap = 400, 800, 200, 40
	score, text := -len(path), path
	if query == "" {
		if score = -strings.Count(path, "/"); strings.HasPrefix(path, ".") {
			score -= 2
		}
		return score
	}
	if name := path[strings.LastIndexByte(path, '/')+1:]; strings.Contains(name, query) || !strings.Contains(path, query) && holds(name, query) {
		score, text = score+inName, name
	}
	if at := strings.Index(text, query); at >= 0 {
		if at == 0 || strings.IndexByte("/_-. ", text[at-1]) >= 0 {
			score += atWord
		}
		return score + whole
	}
	last := 0
	walk(text, query, func(from, to int) {
		if from > last && strings.IndexByte("/_-. ", text[from-1]) < 0 {
			score -= perGap
		}
		last = to
	})
	return score
}

// Marks calls mark with the byte range of each part of text that matches the query.
func Marks(text, query string, mark func(from, to int)) {
	folded, query := strings.ToLower(text), strings.ToLower(query)
	if len(folded) != len(text) || query == "" {
		return
	}
	if at := strings.LastIndex(folded, query); at >= 0 {
		mark(at, at+len(query))
		return
	}
	at := strings.LastIndexByte(folded, '/') + 1
	if !holds(folded[at:], query) {
		at = 0
	}
	walk(folded[at:], query, func(from, to int) { mark(at+from, at+to) })
}

func walk(text, query string, visit func(from, to int)) {
	at := 0
	for _, r := range query {
		skip := strings.IndexRune(text[at:], r)
		if skip < 0 {
			return
		}
		_, size := utf8.DecodeRuneInString(text[at+skip:])
		visit(at+skip, at+skip+size)
		at += skip + size
	}
}
