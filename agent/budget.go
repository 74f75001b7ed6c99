package agent

import (
	"fmt"
	"sync"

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

// A meter folds a turn's spending: its own replies, its asides and its subagents.
type meter struct {
	mu    sync.Mutex
	spent Budget
	usage model.Usage
}

func (m *meter) apply(body event.Body) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch b := body.(type) {
	case event.Prompt:
		m.spent, m.usage = Budget{}, model.Usage{}
	case event.Reply:
		m.add(b)
	case event.Aside:
		m.add(b.Reply)
	case event.Report:
		m.spent.Tokens += b.Tokens
		m.spent.Cost += b.Cost
		m.usage = m.usage.Plus(b.Usage)
	}
}

func (m *meter) add(r event.Reply) {
	m.spent.Tokens += r.Usage.Input + r.Usage.CacheWrite + r.Usage.CacheRead/10 + r.Usage.Output
	m.spent.Cost += r.Cost
	m.usage = m.usage.Plus(r.Usage)
}

func (m *meter) step() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.spent.Steps++
}

// Spent returns what the running or last turn has used.
func (a *Agent) Spent() Budget {
	a.meter.mu.Lock()
	defer a.meter.mu.Unlock()
	return a.meter.spent
}

// Usage returns the tokens of Spent by kind, and at their full weight.
func (a *Agent) Usage() model.Usage {
	a.meter.mu.Lock()
	defer a.meter.mu.Unlock()
	return a.meter.usage
}

// Share returns a part of what is left of b after spent. A limit stays a limit, however little is left.
func (b Budget) Share(spent Budget, parts int) (share Budget) {
	const leastCost = 1e-6
	if b.Tokens > 0 {
		share.Tokens = max(1, (b.Tokens-spent.Tokens)/parts)
	}
	if b.Steps > 0 {
		share.Steps = max(1, (b.Steps-spent.Steps)/parts)
	}
	if b.Cost > 0 {
		share.Cost = max(leastCost, (b.Cost-spent.Cost)/float64(parts))
	}
	return share
}

// nearest returns the limit that is closest to being reached.
func (a *Agent) nearest() (percent float64, stop event.Stop, limit string) {
	spent := a.Spent()
	consider := func(used, most float64, s event.Stop, format string) {
		if most > 0 && 100*used/most > percent {
			percent, stop, limit = 100*used/most, s, fmt.Sprintf(format, most)
		}
	}
	consider(float64(spent.Tokens), float64(a.Rig().Budget.Tokens), event.StopBudget, "budget of %.0f tokens")
	consider(spent.Cost, a.Rig().Budget.Cost, event.StopBudget, "budget of $%g")
	consider(float64(spent.Steps), float64(a.Rig().Budget.Steps), event.StopMaxSteps, "limit of %.0f steps")
	return percent, stop, limit
}

// exhausted returns how and why the turn must end, or "" if it may go on.
func (t *turn) exhausted() (event.Stop, string) {
	percent, stop, limit := t.nearest()
	if percent < 100 {
		return "", ""
	}
	return stop, "the " + limit + " is used up"
}

// budgetNotice returns what to tell the model of a newly passed mark, or "".
func (t *turn) budgetNotice() (text string) {
	percent, _, limit := t.nearest()
	for ; t.notices < len(noticeAt) && percent >= noticeAt[t.notices].percent; t.notices++ {
		mark := noticeAt[t.notices]
		text = fmt.Sprintf("You have used %.0f%% of the %s. %s", mark.percent, limit, mark.advice)
	}
	return text
}
