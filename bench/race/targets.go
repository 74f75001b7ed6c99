//go:build linux

package main

import (
	"fmt"
	"io"
	"math"
	"text/tabwriter"
)

const product = "tenon"

// targets caps the product's figure as a share of the best peer's in the same run.
var targets = map[string]float64{
	"start: first request":     0.33,
	"start: wall, one reply":   0.5,
	"start: peak memory":       0.6,
	"steps: gap, median":       0.33,
	"steps: wall":              0.33,
	"steps: CPU":               0.5,
	"steps: peak memory":       0.5,
	"prompt: first request":    1,
	"resume: first request":    0.33,
	"big-repo: first request":  0.33,
	"big-repo: wall, 20 steps": 0.5,
	"flood: wall":              0.67,
	"flood: peak memory":       0.33,
	"tui: key echoed":          0.6,
	"tui: idle memory":         0.6,
}

// writeRatios prints the product against the best peer for each figure that has
// a target and was measured for both. It returns how many were compared and missed.
func (r *report) writeRatios(out io.Writer) (compared, missed int) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer w.Flush()
	for _, row := range r.Rows {
		label := row.Group + ": " + row.Name
		target, hasTarget := targets[label]
		ours, measured := row.Medians[product]
		peer, best := row.bestPeer()
		if !hasTarget || !measured || peer == "" {
			continue
		}
		if compared == 0 {
			fmt.Fprintln(w, "\nfigure\tbest peer\tratio\ttarget\t")
		}
		compared++
		verdict := "met"
		if ours > target*best {
			verdict = "MISSED"
			missed++
		}
		fmt.Fprintf(w, "%s\t%s\t%.2f\t%.2f\t%s\n", label, peer, ours/best, target, verdict)
	}
	return compared, missed
}

func (r row) bestPeer() (name string, best float64) {
	best = math.Inf(1)
	for agent, value := range r.Medians {
		if agent != product && value < best {
			name, best = agent, value
		}
	}
	return name, best
}
