package anchor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/seeded"
)

func TestWhatMovesASpanAndWhatBreaksIt(t *testing.T) {
	const file = "def pay(order):\n    if order.paid:\n        return None\n    charge(order)\n\ndef refund(order):\n    if not order.paid:\n        return None\n    credit(order)\n"
	for _, c := range []struct {
		from, to int
		old, new string
		want     int // the first line now, or 0 if the span is gone
	}{
		{2, 4, "def pay", "import x\n\ndef pay", 4},
		{2, 4, "    ", "\t", 2},
		{2, 4, "\n", "  \r\n", 2},
		{2, 4, "    charge", "        charge", 0},
		{2, 4, "charge(order)", "charge(order, 2)", 0},
		{2, 4, "    charge", "    log()\n    charge", 0},
		{3, 3, "def pay", "# a comment\ndef pay", 4},
		{3, 3, "if order.paid:\n        return None", "if order.paid:\n        return 1", 0},
		{8, 8, "if order.paid:\n        return None", "if order.paid:\n        return 1", 8},
	} {
		a, _, _ := NewFile(file).Cite(c.from, c.to)
		if first, _, ok := a.Find(NewFile(strings.ReplaceAll(file, c.old, c.new)), c.from); ok != (c.want > 0) || ok && first != c.want {
			t.Errorf("lines %d-%d, with %q for %q: line %d, %v", c.from, c.to, c.new, c.old, first, ok)
		}
	}
}

// The lines come from a small set, so that many spans have twins.
func TestAnInsertionElsewhereKeepsASpanAndAChangeInsideBreaksIt(t *testing.T) {
	seeded.Check(t, 2000, func(t *rapid.T) {
		var lines []string
		for block := range rapid.IntRange(1, 8).Draw(t, "blocks") {
			lines = append(lines, fmt.Sprintf("func f%d() {", block))
			lines = append(lines, rapid.SliceOfN(rapid.SampledFrom([]string{"\tx++", "\treturn err", "\t\ty()"}), 1, 3).Draw(t, "body")...)
			lines = append(lines, "}")
		}
		from := rapid.IntRange(1, len(lines)).Draw(t, "from")
		to := rapid.IntRange(from, min(len(lines), from+5)).Draw(t, "to")
		a, _, _ := NewFile(strings.Join(lines, "\n")).Cite(from, to)

		moved := slices.Insert(slices.Clone(lines), 0, "// a new line")
		if first, _, ok := a.Find(NewFile(strings.Join(moved, "\n")), from); !ok || a.Twins == 0 && first != from+1 {
			t.Fatalf("after an insertion, lines %d-%d are at %d, %v", from, to, first, ok)
		}
		lines[rapid.IntRange(from, to).Draw(t, "changed")-1] += " // changed"
		if first, _, ok := a.Find(NewFile(strings.Join(lines, "\n")), from); ok {
			t.Fatalf("after a change, lines %d-%d are found at %d in\n%s", from, to, first, strings.Join(lines, "\n"))
		}
	})
}
