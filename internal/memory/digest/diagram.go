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

// diagram draws the subsystems on a ring, where a seam between any two passes through no third.
func (d Digest) diagram() g.Node {
	areas := d.Coverage.Areas
	n := float64(len(areas))
	radius := point{max(300, n*38), max(min(n-1, 3)*45, n*22)}
	places := map[string]point{}
	var seams, boxes g.Group
	for i, area := range areas {
		sin, cos := math.Sincos(2*math.Pi*float64(i)/n + math.Pi)
		places[strings.ToLower(area.Name)] = point{radius.x * cos * min(n-1, 1), radius.y * sin}
		boxes = append(boxes, d.box(area, places[strings.ToLower(area.Name)]))
	}
	for _, seam := range d.where(func(r memory.Checked) bool { return r.Kind == "seam" }) {
		var ends []point
		for _, name := range seam.Links {
			if end, ok := places[strings.ToLower(name)]; ok {
				ends = append(ends, end)
			}
		}
		for i := 1; i < len(ends); i++ {
			seams = append(seams, h.A(href(seam.Name), g.El("title", g.Text(seam.Title())),
				page.Shape("line", "seam "+string(seam.Status), "x1 y1 x2 y2", ends[0].x, ends[0].y, ends[i].x, ends[i].y)))
		}
	}
	half := point{radius.x + boxWidth/2 + 4, radius.y + boxHeight/2 + 4}
	return h.SVG(h.Class("map"), h.Aria("label", "Subsystems and their seams"),
		g.Attr("viewBox", fmt.Sprintf("%.0f %.0f %.0f %.0f", -half.x, -half.y, 2*half.x, 2*half.y)), seams, boxes)
}

func (d Digest) box(area memory.Area, at point) g.Node {
	left, top := at.x-boxWidth/2, at.y-boxHeight/2
	share := float64(len(area.Read)) / float64(max(1, len(area.Read)+len(area.Unread)))
	note := readShare(area)
	if open := d.where(func(r memory.Checked) bool { return r.State == "open" && slices.Contains(r.Links, area.Name) }); len(open) > 0 {
		note = fmt.Sprintf("%.0f%% read, %s", 100*share, clip.Count(len(open), "finding"))
	}
	return h.A(href(area.Name), g.El("title", g.Text(area.Name)),
		page.Shape("rect", "box", "x y width height rx", left, top, boxWidth, boxHeight, 8),
		page.Shape("rect", "share", "x y width height rx", left+8, top+boxHeight-7, (boxWidth-16)*share, 3, 1),
		page.Label("name", at.x, at.y-5, clip.Line(area.Name, 20)), page.Label("note", at.x, at.y+12, note))
}
