package eval

import (
	"context"
	"slices"
	"testing"

	"tenon/internal/eval/cases"
)

func TestAResumedRunCountsWhatUnfinishedTrialsCost(t *testing.T) {
	var offered []float64
	r := Run{Dir: t.TempDir(), Cases: []cases.Case{{}}, Agents: []Agent{{}}, Trials: 1, Jobs: 1, MaxCost: 3, Progress: func(Trial, int, int) {}}
	for _, outcome := range []Outcome{Broken, Broken, Failed, Passed} { // the third is cut short, and the fourth has no money
		r.Try = func(_ context.Context, _ Agent, o Order) Trial {
			offered = append(offered, o.MaxCost)
			return Trial{Outcome: outcome, Attempt: Attempt{Cost: 1}}
		}
		if _, _, err := r.Do(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(offered, []float64{3, 2, 1}) {
		t.Errorf("the trials could spend %v", offered)
	}
}
