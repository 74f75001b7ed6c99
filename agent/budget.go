package agent

import (
	"fmt"

	"tenon/event"
	"tenon/model"
)

// A Budget limits one turn. A zero field sets no limit.
type Budget struct {
	Tokens int
	Steps  int
	Cost   float64 // US dollars
}

// noticeAt lists the percentages of the budget at which the model is told, with the advice.
var noticeAt = []struct {
	percent float64
	advice  string
}{
	{50, "Keep to what the task needs."},
	{75, "Do the most important remaining work first."},
	{90, "Leave the files in a working state and finish."},
}

// A meter holds a turn's spending against its budget.
type meter struct {
	budget        Budget
	tokens, steps int
	cost          float64
	notices       int // how many of noticeAt have been passed
}

func (m *meter) add(u model.Usage, cost float64) {
	m.tokens += u.Input + u.CacheWrite + u.CacheRead/10 + u.Output
	m.cost += cost
}

// nearest returns the limit that is closest to being reached.
func (m *meter) nearest() (percent float64, stop event.Stop, limit string) {
	consider := func(used, most float64, s event.Stop, format string) {
		if most > 0 && 100*used/most > percent {
			percent, stop, limit = 100*used/most, s, fmt.Sprintf(format, most)
		}
	}
	consider(float64(m.tokens), float64(m.budget.Tokens), event.StopBudget, "budget of %.0f tokens")
	consider(m.cost, m.budget.Cost, event.StopBudget, "budget of $%g")
	consider(float64(m.steps), float64(m.budget.Steps), event.StopMaxSteps, "limit of %.0f steps")
	return percent, stop, limit
}

// exhausted returns how and why the turn must end, or "" if it may go on.
func (m *meter) exhausted() (event.Stop, string) {
	percent, stop, limit := m.nearest()
	if percent < 100 {
		return "", ""
	}
	return stop, "the " + limit + " is used up"
}

// notice returns what to tell the model of a newly passed mark, or "".
func (m *meter) notice() (text string) {
	percent, _, limit := m.nearest()
	for ; m.notices < len(noticeAt) && percent >= noticeAt[m.notices].percent; m.notices++ {
		mark := noticeAt[m.notices]
		text = fmt.Sprintf("You have used %.0f%% of the %s. %s", mark.percent, limit, mark.advice)
	}
	return text
}
