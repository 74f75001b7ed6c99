// Package styled lays text out on a terminal's grid. Text stays as it was written until a
// Theme paints it, and painting spells out whatever could drive the terminal or hide from
// the reader. So nothing else in the chat has to be careful with text.
package styled

import (
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

var clusters atomic.Bool

// MeasureClusters says that the process's terminal gives a joined emoji one place, and
// not one for each of its parts.
func MeasureClusters() { clusters.Store(true) }

// A Glyph is what a reader takes for one character.
type Glyph struct {
	// Size is its length in the text, in bytes.
	Size int
	// Shown is what the terminal gets, and Width the cells that takes.
	Shown string
	Width int
}

// First returns the first glyph of s, which must not be empty.
func First(s string) Glyph {
	if ' ' <= s[0] && s[0] <= '~' && (len(s) == 1 || s[1] < utf8.RuneSelf) {
		return Glyph{1, s[:1], 1}
	}
	if s[0] == '\t' {
		return Glyph{1, "    ", 4}
	}
	method := ansi.WcWidth
	if clusters.Load() {
		method = ansi.GraphemeWidth
	}
	cluster, width := ansi.FirstGraphemeCluster(s, method)
	if at := strings.IndexFunc(cluster, func(r rune) bool { return r == utf8.RuneError || isControl(r) }); at > 0 {
		return First(cluster[:at])
	}
	if width > 0 && utf8.ValidString(cluster) && !strings.ContainsFunc(cluster, isControl) {
		return Glyph{len(cluster), cluster, width}
	}
	_, size := utf8.DecodeRuneInString(s)
	quoted := strconv.QuoteToASCII(s[:size])
	return Glyph{size, quoted[1 : len(quoted)-1], len(quoted) - 2}
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Width returns the cells that s takes.
func Width(s string) (cells int) {
	for s != "" {
		g := First(s)
		s, cells = s[g.Size:], cells+g.Width
	}
	return cells
}

// Fit returns the length in bytes of the longest start of s that takes at most width cells.
func Fit(s string, width int) (size int) {
	for size < len(s) {
		g := First(s[size:])
		if width -= g.Width; width < 0 {
			break
		}
		size += g.Size
	}
	return size
}

// Escape returns s as it would be painted, but with its tabs and line breaks.
func Escape(s string) string {
	var b strings.Builder
	for s != "" {
		g := First(s)
		if s[0] == '\n' || s[0] == '\t' {
			g.Shown = s[:1]
		}
		b.WriteString(g.Shown)
		s = s[g.Size:]
	}
	return b.String()
}

// Head shortens s to width cells by leaving out its end.
func Head(s string, width int) string {
	if Fit(s, width) == len(s) {
		return s
	}
	return s[:Fit(s, width-1)] + "…"
}

// Tail shortens s to width cells by leaving out its start.
func Tail(s string, width int) string {
	excess := Width(s) - width
	if excess <= 0 {
		return s
	}
	for excess >= 0 && s != "" {
		g := First(s)
		s, excess = s[g.Size:], excess-g.Width
	}
	return "…" + s
}

// Break returns how many bytes of s go on a row of width cells: whole words if possible,
// and at least one glyph. The space that a row is broken at may hang over its end.
func Break(s string, width int) int {
	size := Fit(s, width)
	if size == len(s) {
		return size
	}
	if s[size] == ' ' {
		return size + First(s[size:]).Size
	}
	// Scripts of wide characters break anywhere.
	if space := strings.LastIndexByte(s[:size], ' '); space >= 0 && First(s[size:]).Width != 2 {
		word, _, _ := strings.Cut(s[space+1:min(len(s), size+4*width)], " ")
		if strings.TrimSpace(s[:space]) != "" && Width(word) <= width {
			return space + First(s[space:]).Size
		}
	}
	return max(size, First(s).Size)
}
