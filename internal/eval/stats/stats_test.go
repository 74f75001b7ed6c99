package stats

import (
	"math"
	"slices"
	"testing"
)

// The reference values are SciPy's: binomtest with proportion_ci(method="wilson"), permutation_test and hypergeom.
func TestReferenceValues(t *testing.T) {
	pair := func(low, high float64) []float64 { return []float64{low, high} }
	signs := func(up, down, ties int) []float64 {
		return slices.Concat(slices.Repeat([]float64{1}, up), slices.Repeat([]float64{-1}, down), make([]float64, ties))
	}
	for name, c := range map[string]struct{ got, want []float64 }{
		"0 of 10":     {pair(Wilson(0, 10)), pair(0, 0.27753279986288926)},
		"3 of 14":     {pair(Wilson(3./14, 14)), pair(0.07571386712693184, 0.47589230586600295)},
		"42 of 42":    {pair(Wilson(1, 42)), pair(0.916201209134296, 1)},
		"81 of 263":   {pair(Wilson(81./263, 263)), pair(0.2552885198782742, 0.36620957698280004)},
		"no cases":    {pair(Wilson(0, 0)), pair(0, 1)},
		"McNemar":     {pair(Paired(signs(8, 1, 5)), Paired(signs(12, 28, 0))), pair(0.0390625, 0.01658900337497471)},
		"no contrast": {pair(Paired(signs(0, 0, 9)), Paired(nil)), pair(1, 1)},
		"thirds":      {[]float64{Paired([]float64{1. / 3, 2. / 3, -1. / 3, 1, 0, 2. / 3, 1. / 3, -2. / 3, 1, 1. / 3})}, []float64{0.125}},
		"pass^3":      {pair(PassAll(7, 10, 3), PassAll(2, 10, 3)), pair(0.2916666666666667, 0)},
		"Holm":        {Holm([]float64{0.01, 0.04, 0.03, 0.005, 0.9}), []float64{0.04, 0.09, 0.09, 0.025, 0.9}}, // by its definition
	} {
		if !slices.EqualFunc(c.got, c.want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
