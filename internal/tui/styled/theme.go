package styled

import (
	"cmp"
	"strings"
)

// A Style says what text means, and a Theme how that looks. It is the sum of at most one
// ink, at most one paper, and any attributes.
type Style uint16

// The inks.
const (
	Plain Style = iota
	Dim
	Faint // rules and borders
	Accent
	Good
	Bad
	Warn
	Code
	Keyword
	String
	Number
	inks
)

// The papers.
const (
	Raised Style = (iota + 1) << paperShift
	Added
	Removed
)

// The attributes.
const (
	Bold Style = 1 << (iota + attributeShift)
	Italic
	Underline
	Reverse
	Strike
)

const (
	paperShift, attributeShift       = 4, 6
	inkMask, paperMask         Style = 0xf, 3 << paperShift
)

// With returns the style with another laid over it.
func (style Style) With(top Style) Style {
	attributes := (style | top) &^ (inkMask | paperMask)
	return cmp.Or(top&inkMask, style&inkMask) | cmp.Or(top&paperMask, style&paperMask) | attributes
}

// Depth is how many colours a terminal has.
type Depth int

// The depths.
const (
	NoColor Depth = iota
	Colors16
	Colors256
	TrueColor
)

// A Theme holds the terminal's parameters for each ink and paper. Plain text always
// keeps the terminal's own colours.
type Theme struct {
	ink   [inks]string
	paper [4]string
}

// NewTheme returns the theme for a light or a dark background.
func NewTheme(light bool, depth Depth) *Theme {
	switch {
	case depth == NoColor:
		return &Theme{ink: [inks]string{Dim: "2", Faint: "2", Code: "1"}}
	case depth == Colors16:
		return &Theme{ink: [inks]string{
			Dim: "2", Faint: "2", Accent: "33", Good: "32", Bad: "31", Warn: "33", Code: "36", Keyword: "35", String: "32", Number: "36",
		}}
	case light:
		return palette(depth,
			[inks]string{Dim: "242", Faint: "250", Accent: "130", Good: "28", Bad: "160", Warn: "94", Code: "25", Keyword: "90", String: "29", Number: "130"},
			[3]string{"255", "194", "224"}, [3]string{"241;239;235", "223;245;226", "253;229;227"})
	}
	return palette(depth,
		[inks]string{Dim: "245", Faint: "239", Accent: "179", Good: "114", Bad: "210", Warn: "221", Code: "110", Keyword: "176", String: "151", Number: "180"},
		[3]string{"236"}, [3]string{"46;46;50", "26;54;36", "68;32;36"})
}

// palette takes the papers by number and as RGB. The numbered dark greens and reds are too loud to use.
func palette(depth Depth, ink [inks]string, numbered, rgb [3]string) *Theme {
	var t Theme
	for i := Dim; i < inks; i++ {
		t.ink[i] = "38;5;" + ink[i]
	}
	for i := range numbered {
		if depth == TrueColor {
			t.paper[i+1] = "48;2;" + rgb[i]
		} else if numbered[i] != "" {
			t.paper[i+1] = "48;5;" + numbered[i]
		}
	}
	return &t
}

// Paint returns text as exactly width cells on a background, cut or padded as needed.
// Its only control sequences are those that set styles.
func (t *Theme) Paint(text Text, fill Style, width int) string {
	var b strings.Builder
	current := Plain
	set := func(style Style) {
		if style != current {
			current = style
			t.set(&b, style)
		}
	}
spans:
	for _, span := range text {
		for s := span.Text; s != ""; {
			g := First(s)
			if g.Width > width {
				break spans
			}
			set(fill.With(span.Style))
			b.WriteString(g.Shown)
			s, width = s[g.Size:], width-g.Width
		}
	}
	if width > 0 {
		set(fill)
		b.WriteString(strings.Repeat(" ", width))
	}
	set(Plain)
	return b.String()
}

func (t *Theme) set(b *strings.Builder, style Style) {
	add := func(parameter string) {
		if parameter != "" {
			b.WriteByte(';')
			b.WriteString(parameter)
		}
	}
	b.WriteString("\x1b[0")
	ink, paper := style&inkMask, t.paper[style&paperMask>>paperShift]
	// Where a diff's rows cannot be tinted, their text is coloured.
	if paper == "" && style&paperMask == Added {
		ink = Good
	} else if paper == "" && style&paperMask == Removed {
		ink = Bad
	}
	add(t.ink[ink])
	add(paper)
	for i, parameter := range [...]string{"1", "3", "4", "7", "9"} {
		if style&(Bold<<i) != 0 {
			add(parameter)
		}
	}
	b.WriteByte('m')
}
