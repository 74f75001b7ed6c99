package digest

import (
	"fmt"
	"math"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"tenon/internal/clip"
	"tenon/internal/memory"
	"tenon/internal/page"
)

const boxWidth, boxHeight = 170.0, 54.0

type point struct{ x, y float64 }

// A tie is one line of a seam, between two indexes of the coverage's areas.
type tie struct {
	seam     memory.Checked
	from, to int
}

func (d Digest) ties() (all []tie) {
	for _, seam := range d.where(func(r memory.Checked) bool { return r.Kind == "seam" }) {
		var ends []int
		for i, area := range d.Coverage.Areas {
			if slices.ContainsFunc(seam.Links, func(name string) bool { return strings.EqualFold(name, area.Name) }) {
				ends = append(ends, i)
			}
		}
		for i := 1; i < len(ends); i++ {
			all = append(all, tie{seam, ends[0], ends[i]})
		}
	}
	return all
}

// ring orders n areas depth first, in which the ties of a tree do not cross.
func ring(n int, ties []tie) (order []int) {
	var visit func(i int)
	visit = func(i int) {
		if slices.Contains(order, i) {
			return
		}
		order = append(order, i)
		for _, t := range ties {
			if t.from == i || t.to == i {
				visit(t.from + t.to - i)
			}
		}
	}
	for i := range n {
		visit(i)
	}
	return order
}

// diagram draws the subsystems on a ring. A seam bends to the middle, to pass the boxes between its ends.
func (d Digest) diagram() g.Node {
	areas, ties := d.Coverage.Areas, d.ties()
	n := float64(len(areas))
	radius := point{max(300, n*38), max(min(n-1, 3)*45, n*22)}
	places := make([]point, len(areas))
	var seams, boxes g.Group
	for turn, i := range ring(len(areas), ties) {
		sin, cos := math.Sincos(2*math.Pi*float64(turn)/n + math.Pi)
		places[i] = point{radius.x * cos * min(n-1, 1), radius.y * sin}
		boxes = append(boxes, d.box(areas[i], places[i]))
	}
	for _, t := range ties {
		const bend = 0.2
		a, b := places[t.from], places[t.to]
		curve := fmt.Sprintf("M%.0f %.0fQ%.0f %.0f %.0f %.0f", a.x, a.y, bend*(a.x+b.x), bend*(a.y+b.y), b.x, b.y)
		seams = append(seams, h.A(href(t.seam.Name), g.El("title", g.Text(t.seam.Title())), g.El("path", h.Class("seam "+string(t.seam.Status)), g.Attr("d", curve))))
	}
	half := point{radius.x + boxWidth/2 + 4, radius.y + boxHeight/2 + 4}
	return h.Div(h.Class("map"), h.SVG(h.Aria("label", "Subsystems and their seams"),
		g.Attr("viewBox", fmt.Sprintf("%.0f %.0f %.0f %.0f", -half.x, -half.y, 2*half.x, 2*half.y)), seams, boxes))
}

func (d Digest) box(area memory.Area, at point) g.Node {
	left, top := at.x-boxWidth/2, at.y-boxHeight/2
	share := float64(len(area.Read)) / float64(max(1, len(area.Read)+len(area.Unread)))
	note := area.Progress()
	if open := d.where(func(r memory.Checked) bool { return r.State == "open" && slices.Contains(r.Links, area.Name) }); len(open) > 0 {
		note = fmt.Sprintf("%.0f%% read, %s", 100*share, clip.Count(len(open), "finding"))
	}
	return h.A(href(area.Name), g.El("title", g.Text(area.Name)),
		page.Shape("rect", "box", "x y width height rx", left, top, boxWidth, boxHeight, 8),
		page.Shape("rect", "share", "x y width height rx", left+8, top+boxHeight-7, (boxWidth-16)*share, 3, 1),
		page.Label("name", at.x, at.y-5, clip.Line(area.Name, 20)), page.Label("note", at.x, at.y+12, note))
}
