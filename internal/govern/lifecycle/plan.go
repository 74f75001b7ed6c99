package lifecycle

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"tenon/internal/govern"
	"tenon/internal/govern/ledger"
	"tenon/internal/page"
)

// PlansFolder holds the plans. A file's name has the time and the feature, so a listing finds the latest.
const PlansFolder = "docs/plans"

const planTime = "2006-01-02-150405"

// A Plan is a document that says how a feature is to be done.
type Plan struct {
	File string `json:"file"`
	// Digest is "" if the file is blank.
	Digest string `json:"digest"`
	Text   string `json:"-"`

	feature string
	made    time.Time
}

// findPlans returns the plans unread, the earliest first.
func findPlans(p *govern.Project) (plans []Plan, err error) {
	names, err := p.Files.Names(PlansFolder)
	for _, name := range names {
		if stem, ok := strings.CutSuffix(name, ".md"); ok && len(stem) > len(planTime)+1 {
			made, badTime := time.Parse(planTime, stem[:len(planTime)])
			if id, badID := url.PathUnescape(stem[len(planTime)+1:]); badTime == nil && badID == nil {
				plans = append(plans, Plan{File: PlansFolder + "/" + name, feature: id, made: made})
			}
		}
	}
	return plans, err
}

func (b *Book) readPlan(s *State) (err error) {
	for _, plan := range slices.Backward(b.plans) {
		if strings.EqualFold(plan.feature, s.ID) {
			if plan.Text, err = b.Text(plan.File); strings.TrimSpace(plan.Text) != "" {
				plan.Digest = ledger.Digest([]byte(plan.Text))
			}
			s.Plan = plan
			break
		}
	}
	return err
}

// Plan writes a plan for a feature that has none, and returns the file of its plan.
func (b *Book) Plan(s *State, title string) (string, error) {
	if s.Plan.Digest != "" {
		return s.Plan.File, nil
	}
	made := time.Now().UTC()
	if n := len(b.plans); n > 0 && made.Sub(b.plans[n-1].made) < time.Second {
		made = b.plans[n-1].made.Add(time.Second) // so that it is the latest
	}
	file := fmt.Sprintf("%s/%s-%s.md", PlansFolder, made.Format(planTime), ledger.Escape(s.ID))
	if err := b.Create(file, planText(s, cmp.Or(title, s.Title))); err != nil || s.Claimed != govern.NotStarted {
		return file, err
	}
	return file, b.Claim(s.ID, govern.InProgress, "")
}

func planText(s *State, title string) string {
	goal := page.Plain(cmp.Or(s.Behavior, s.Title, title))
	if len(s.Paths) > 0 {
		goal += "\n\nThe work is in: " + page.Plain(strings.Join(s.Paths, ", "))
	}
	first := ""
	if slices.Contains(s.Basis.Terms.Gates, govern.GateReproduce) {
		first = " It must fail before the fix."
	} else if slices.Contains(s.Basis.Terms.Gates, govern.GateBaseline) {
		first = " It must also pass before the change."
	}
	return govern.Template(fmt.Sprintf("# %s: %s\n\n## Goal\n\n%s\n\n## Steps\n\nTODO: list the changes, in order.\n\n"+
		"## Verification\n\nThe work is done when this passes.%s\n\n%s\n\n## Risks\n\nTODO: say what could break, and how to take the change back.\n",
		page.Plain(s.ID), page.Plain(title), goal, first, page.Fenced(s.Command())))
}
