// Package stats has the statistics of evaluations. Its unit is the case, since trials of one case are not independent.
package stats

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Alpha is the level of every interval and test.
const Alpha = 0.05

// Wilson returns the score interval of a rate that was seen over n cases.
func Wilson(rate float64, n int) (low, high float64) {
	if n == 0 {
		return 0, 1
	}
	z, size := math.Sqrt2*math.Erfinv(1-Alpha), float64(n)
	centre := rate + z*z/(2*size)
	half := z * math.Sqrt(rate*(1-rate)/size+z*z/(4*size*size))
	scale := 1 + z*z/size
	return min(rate, max(0, (centre-half)/scale)), max(rate, min(1, (centre+half)/scale))
}

// PassAll estimates, without bias, the chance that k trials of a case all pass. k is at most trials.
func PassAll(passed, trials, k int) float64 {
	chance := 1.0
	for i := range k {
		chance *= float64(max(passed-i, 0)) / float64(trials-i)
	}
	return chance
}

// Paired returns the two-sided p-value of the exact sign-flip test on the cases' differences
// in pass rate. With one trial a case, that is McNemar's exact test.
func Paired(differences []float64) float64 {
	const unit = 720720 // every rate of up to 16 trials is a whole number of these
	chances, seen := map[int]float64{0: 1}, 0
	for _, d := range differences {
		step, next := int(math.Round(d*unit)), map[int]float64{}
		for sum, chance := range chances {
			next[sum+step] += chance / 2
			next[sum-step] += chance / 2
		}
		chances, seen = next, seen+step
	}
	p := 0.0
	for _, sum := range slices.Sorted(maps.Keys(chances)) {
		if max(sum, -sum) >= max(seen, -seen)-len(differences) { // less what rounding may have added
			p += chances[sum]
		}
	}
	return min(p, 1)
}

// Holm corrects p-values for being looked at together.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	corrected, floor := make([]float64, len(p)), 0.0
	for rank, i := range order {
		floor = max(floor, min(1, float64(len(p)-rank)*p[i]))
		corrected[i] = floor
	}
	return corrected
}
