package textfile

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// tabColumns converts between tabs and columns. Levels are what is carried over,
// so it need not be the width that anyone's editor shows.
const tabColumns = 4

// A style is a way to indent.
type style struct {
	tabs bool
	// step is the columns of one level, or 0 if the text does not tell.
	step int
}

// styleOf returns the style that most of the lines follow.
func styleOf(lines []line) style {
	var tabLead, previous int
	steps := map[int]int{}
	for _, l := range lines {
		if l.body == "" {
			continue
		}
		if strings.HasPrefix(l.indent, "\t") {
			tabLead++
		} else if len(l.indent) > 1 { // one space aligns a block comment
			tabLead--
		}
		width := columns(l.indent)
		steps[max(width-previous, previous-width)]++
		previous = width
	}
	if tabLead > 0 {
		return style{tabs: true, step: tabColumns}
	}
	step := slices.MaxFunc([]int{2, 4, 3, 8}, func(a, b int) int { return steps[a] - steps[b] })
	if steps[step] == 0 {
		return style{}
	}
	return style{step: step}
}

func columns(indent string) int {
	return utf8.RuneCountInString(indent) + strings.Count(indent, "\t")*(tabColumns-1)
}

func (s style) indent(columns int) string {
	if s.tabs {
		return strings.Repeat("\t", columns/tabColumns) + strings.Repeat(" ", columns%tabColumns)
	}
	return strings.Repeat(" ", columns)
}

// sameNesting reports whether each line is deeper than, level with or shallower than
// the others in both texts alike. Where indentation has meaning, other nesting is other
// code. A first line that was quoted without its indentation says nothing.
func sameNesting(quoted, actual []line) bool {
	var depths [][2]int
	for i, l := range quoted {
		if l.body != "" && (i > 0 || l.indent != "" || actual[i].indent == "") {
			depths = append(depths, [2]int{columns(l.indent), columns(actual[i].indent)})
		}
	}
	slices.SortFunc(depths, func(a, b [2]int) int { return a[0] - b[0] })
	for i := 1; i < len(depths); i++ {
		if cmp.Compare(depths[i][0], depths[i-1][0]) != cmp.Compare(depths[i][1], depths[i-1][1]) {
			return false
		}
	}
	return true
}

// reindenter returns a function from the model's indentation to the file's. A depth
// that was quoted becomes what it matched. Any other is counted in levels from the
// nearest of those.
func (m merge) reindenter(file style) func(string) string {
	model := styleOf(slices.Concat(m.quoted, m.wanted))
	model.step = cmp.Or(model.step, tabColumns)
	if file.step == 0 {
		file = model
	}
	known := map[int]string{}
	var depths []int
	for i, l := range m.quoted {
		if depth := columns(l.indent); l.body != "" && !slices.Contains(depths, depth) {
			known[depth], depths = m.actual[i].indent, append(depths, depth)
		}
	}
	return func(indent string) string {
		depth := columns(indent)
		distance := func(d int) int { return max(d-depth, depth-d) }
		base := slices.MinFunc(depths, func(a, b int) int { return distance(a) - distance(b) })
		if base == depth {
			return known[base]
		}
		levels, rest := (depth-base)/model.step, (depth-base)%model.step
		target := file
		if known[base] != "" {
			target.tabs = known[base][0] == '\t' // a file may mix styles
		}
		if target.tabs {
			target.step = tabColumns
		}
		return target.indent(max(columns(known[base])+levels*target.step+rest, 0))
	}
}
