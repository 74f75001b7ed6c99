package lifecycle

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"tenon/internal/govern"
	"tenon/internal/govern/ledger"
)

// A Moment is one thing that happened.
type Moment struct {
	Time time.Time `json:"time"`
	Kind string    `json:"kind"`
	Text string    `json:"text"`
	// Place is the file, and the line, that tells of it.
	Place string `json:"place"`
}

// Line spells the moment for a person.
func (m Moment) Line() string {
	return fmt.Sprintf("%s  %-7s  %s", m.Time.Local().Format(time.DateTime), m.Kind, m.Text)
}

// Timeline returns what happened to a feature, the earliest first.
func (s *State) Timeline() []Moment {
	all := moments(s.Records)
	if s.Plan.File == "" {
		return all
	}
	planned := Moment{s.Plan.made, govern.GatePlan, s.Plan.File, s.Plan.File}
	// A plan's name has only the second, so what it must follow and precede decides first.
	at := slices.IndexFunc(all, func(m Moment) bool {
		return m.Kind != kindAdded && (m.Kind == govern.GateConfirm || !m.Time.Before(planned.Time))
	})
	if at < 0 {
		at = len(all)
	} else if all[at].Time.Before(planned.Time) {
		planned.Time = all[at].Time
	}
	if at > 0 && planned.Time.Before(all[at-1].Time) {
		planned.Time = all[at-1].Time
	}
	return slices.Insert(all, at, planned)
}

func inOrder(lists ...[]Moment) []Moment {
	all := slices.Concat(lists...)
	slices.SortStableFunc(all, func(a, b Moment) int { return a.Time.Compare(b.Time) })
	return all
}

func moments(records []ledger.Record) []Moment {
	all := []Moment{}
	for _, r := range records {
		all = append(all, Moment{r.Time, r.Kind, describe(r), r.Place()})
	}
	return all
}

func describe(r ledger.Record) string {
	field := func(name string) string { return gjson.GetBytes(r.Data, name).Str }
	for _, run := range ledger.Entries[Receipt]([]ledger.Record{r}, kindReceipt) {
		return fmt.Sprintf("%s %s on the tree %.12s", run.Value.Command, run.Value.Outcome(), run.Value.Tree)
	}
	switch r.Kind {
	case govern.GateConfirm, govern.GateApprove:
		if field("signature") == "" {
			return "by " + field("by") + ", unsigned"
		}
		return "by " + field("by") + ", with a signature"
	case kindAccept:
		return fmt.Sprintf("the tree %.12s", field("basis.tree"))
	case kindChecked:
		return "all gates were met"
	case kindLink:
		return "took up " + field("feature")
	}
	return field("title") + field("goal")
}
