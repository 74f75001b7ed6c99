package web

import (
	"slices"
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// The converter fills in every cell that a table's spans and longest row imply, and copies a
// quotation or list once for each level. Unbounded, a small page can take all memory.
const (
	maxCells   = 1_000_000
	maxNesting = 16
)

// simplify makes plain blocks of the tables that do not fit in room, and of what nests too
// deeply. Their text stays. It returns the room that is left.
func simplify(n *html.Node, depth int, room float64) float64 {
	switch n.DataAtom {
	case atom.Blockquote, atom.Ul, atom.Ol:
		if depth++; depth > maxNesting {
			flatten(n)
		}
	case atom.Table:
		if need := cells(n); need <= room {
			room -= need
		} else {
			flatten(n)
		}
	}
	for child := range n.ChildNodes() {
		room = simplify(child, depth, room)
	}
	return room
}

func flatten(n *html.Node) {
	n.Data, n.DataAtom = "div", atom.Div
	for child := range n.ChildNodes() {
		if slices.Contains([]atom.Atom{atom.Thead, atom.Tbody, atom.Tfoot, atom.Tr, atom.Th, atom.Td, atom.Li}, child.DataAtom) {
			flatten(child)
		}
	}
}

// cells returns an upper bound on the size of a table's grid.
func cells(table *html.Node) float64 {
	var rows, row, widest, tallest, hanging float64
	for n := range table.Descendants() {
		switch n.DataAtom {
		case atom.Tr:
			rows, row = rows+1, 0
		case atom.Td, atom.Th:
			wide, tall := span(n, "colspan"), span(n, "rowspan")
			if row += wide; tall > 1 {
				hanging += wide // it pushes the cells of later rows aside
			}
			widest, tallest = max(widest, row), max(tallest, tall)
		}
	}
	return (rows + tallest) * (widest + hanging)
}

func span(cell *html.Node, key string) float64 {
	for _, a := range cell.Attr {
		if a.Key == key {
			n, _ := strconv.Atoi(a.Val)
			return float64(max(n, 1))
		}
	}
	return 1
}
