package textfile

import (
	"fmt"
	"strings"
)

// ApplyHunks applies hunks to text in order, matching no more loosely than the
// given tier.
func ApplyHunks(text string, hunks []Hunk, loosest Tier) (string, error) {
	text, restore := terminate(text)
	cursor := 0
	for n, h := range hunks {
		s, tier, err := h.locate(text, cursor, loosest)
		after := len(text) - s.end
		if err == nil {
			text, err = splice(text, []span{s}, tier, Edit{Old: h.Old, New: h.New})
		}
		if err != nil {
			return "", fmt.Errorf("hunk %d: %w", n+1, err)
		}
		cursor = len(text) - after
	}
	return restore(text), nil
}

// locate finds the lines that h replaces: the first match after its anchors, or else
// the only one after the cursor, where the hunk before it ended.
func (h Hunk) locate(text string, cursor int, loosest Tier) (span, Tier, error) {
	anchor, err := h.anchor(text, cursor)
	if err != nil {
		return span{}, Exact, err
	}
	anchored := len(h.Anchors) > 0
	if h.Old == "" {
		if anchored && !h.AtEnd {
			return span{anchor.end, anchor.end}, Exact, nil
		}
		return span{len(text), len(text)}, Exact, nil
	}
	starts := []int{cursor, 0} // hunks may be out of order, or share context
	if anchored {
		starts = []int{max(cursor, anchor.start), anchor.start}
	}
	if h.AtEnd {
		starts = append([]int{lastLines(text, strings.Count(h.Old, "\n"))}, starts...)
	}
	spans, tier := query{old: h.Old, loosest: loosest, wholeLines: true}.findFrom(text, starts...)
	switch {
	case len(spans) == 0:
		return span{}, Exact, notFound(text, h.Old)
	case len(spans) > 1 && !anchored:
		return span{}, Exact, ambiguous(text, spans, "add context, or after @@ a line from above the place")
	}
	return spans[0], tier, nil
}

// anchor returns the line of the last anchor. An anchor may be a part of its line,
// and may lie before the cursor, as when two hunks are in one function.
func (h Hunk) anchor(text string, cursor int) (found span, err error) {
	starts := []int{cursor, 0}
	for _, a := range h.Anchors {
		spans, _ := query{old: a + "\n", loosest: Indentation, wholeLines: true}.findFrom(text, starts...)
		if len(spans) == 0 {
			spans, _ = query{old: strings.TrimSpace(a), loosest: Typography}.findFrom(text, starts...)
		}
		if len(spans) == 0 {
			return span{}, fmt.Errorf("the line after @@ is not there: %q", Clip(a, excerptWidth))
		}
		found.start = strings.LastIndexByte(text[:spans[0].start], '\n') + 1
		found.end = found.start + strings.IndexByte(text[found.start:], '\n') + 1
		starts = []int{found.end}
	}
	return found, nil
}

// findFrom searches from each of the line starts in turn, until there is a match.
func (q query) findFrom(text string, starts ...int) ([]span, Tier) {
	for _, from := range starts {
		if spans, tier := q.find(text[from:]); len(spans) > 0 {
			for i, s := range spans {
				spans[i] = span{from + s.start, from + s.end}
			}
			return spans, tier
		}
	}
	return nil, Exact
}

// lastLines returns where the last n lines of a terminated text start.
func lastLines(text string, n int) int {
	for ; n > 0 && text != ""; n-- {
		text = text[:strings.LastIndexByte(text[:len(text)-1], '\n')+1]
	}
	return len(text)
}
