package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tenon/internal/govern"
	"tenon/internal/govern/ledger"
	"tenon/internal/govern/lifecycle"
	"tenon/internal/govern/setup"
	"tenon/internal/page"
	"tenon/internal/textfile"
)

// Folder is where saved assessments are looked for unless another place is named.
const Folder = ".workflow/continuous-improvement"

const assessCommand = "tenon gov workflow assess --output-dir " + Folder

// SaveIn writes an assessment to a folder, as JSON and as Markdown, beside the earlier ones.
func (r Report) SaveIn(p *govern.Project, dir string) error {
	stem := path.Join(dir, kindAssessment+"-"+r.Created.Format("20060102-150405.000"))
	return errors.Join(r.Save(p, stem+".json"), r.Save(p, stem+".md"))
}

// Load reads a saved report, or the latest assessment in a folder, and returns its file too.
func Load(p *govern.Project, place string) (r Report, file string, err error) {
	file = place
	names, _ := ledger.Disk("").Names(p.Path(place)) // a file has none
	for _, name := range names {
		if strings.HasPrefix(name, kindAssessment+"-") && strings.HasSuffix(name, ".json") {
			file = path.Join(place, name)
		}
	}
	data, err := os.ReadFile(p.Path(file))
	if err != nil {
		return r, file, fmt.Errorf("there is no saved report at %s; make one with %s", place, assessCommand)
	} else if err := govern.Decode(file, data, &r); err != nil {
		return r, file, fmt.Errorf("%w; name a report's JSON file", err)
	} else if len(r.Checks) == 0 {
		return r, file, fmt.Errorf("%s is no report of tenon gov", file)
	}
	return r, file, nil
}

// A Finding is a check that failed, with what mends it.
type Finding struct {
	Result
	Command  string `json:"command"`
	Expected string `json:"expectedOutcome"`
}

// Findings returns the checks that failed.
func (r Report) Findings() []Finding {
	found := []Finding{}
	for _, a := range r.NextActions {
		if c, ok := r.result(a.Finding); ok {
			found = append(found, Finding{c, a.Command, a.Expected})
		}
	}
	return found
}

func (r Report) result(id string) (Result, bool) {
	if i := slices.IndexFunc(r.Checks, func(c Result) bool { return c.ID == id }); i >= 0 {
		return r.Checks[i], true
	}
	return Result{}, false
}

// A planned improvement is an entry of the state file.
type planned struct {
	Finding string `json:"finding"`
	Plan    string `json:"plan"`
}

// Plan writes a plan for a finding unless there is one, notes it in the state file, and returns its file.
func (r Report) Plan(p *govern.Project, id string) (string, error) {
	findings := r.Findings()
	i := slices.IndexFunc(findings, func(f Finding) bool { return strings.EqualFold(f.ID, id) })
	if i < 0 {
		return "", fmt.Errorf("the report has no finding %q; tenon gov workflow findings lists them", id)
	}
	f := findings[i]
	entry := planned{f.ID, lifecycle.PlansFolder + "/improve-" + ledger.Escape(f.ID) + ".md"}
	err := p.Update(setup.StateFile, func(old []byte) ([]byte, error) {
		if len(bytes.TrimSpace(old)) == 0 {
			old = []byte(setup.EmptyState)
		}
		if earlier, err := improvementsIn(old); err != nil || slices.Contains(earlier, entry) {
			return old, err
		}
		return textfile.Transform(old, entry.addTo)
	})
	if err != nil {
		return "", err
	}
	return entry.Plan, p.Create(entry.Plan, govern.Template(fmt.Sprintf(
		"# Improve: %s\n\n## Evidence\n\n%s\n\n## Steps\n\n%s\n\nTODO: say who does it, and what will keep it so.\n\n## Done when\n\n%s `tenon gov workflow compare` then lists it as fixed.\n",
		page.Plain(f.ID), page.Plain(strings.Join(f.Evidence, "; ")), page.Fenced(f.Command), page.Plain(f.Expected))))
}

func (entry planned) addTo(state string) (string, error) {
	var all []any
	for _, earlier := range gjson.Get(state, "improvements").Array() {
		all = append(all, json.RawMessage(earlier.Raw))
	}
	edited, err := govern.SetFields(state, map[string]any{"improvements": append(all, entry)})
	if err != nil {
		return "", err
	}
	return textfile.Rewrite(state, edited+"\n")
}

func improvementsIn(state []byte) ([]planned, error) {
	var file struct{ Improvements []planned }
	err := govern.Decode(setup.StateFile, state, &file)
	return file.Improvements, err
}

func (f facts) planned() []planned {
	text, _ := f.Text(setup.StateFile) // what cannot be read earns nothing, and doctor says why
	all, _ := improvementsIn([]byte(text))
	return all
}

func (f facts) baseline() finding {
	_, file, err := Load(f.Project, Folder)
	if err != nil {
		return fail(assessCommand, "%s has no assessment", Folder)
	}
	return pass("%s", file)
}

func (f facts) improvements() finding {
	found := fail("tenon gov workflow findings", "%s lists no improvement", setup.StateFile)
	for _, entry := range f.planned() {
		if text, _ := f.Text(entry.Plan); govern.Written(text) {
			return pass("%s is written", entry.Plan)
		}
		found = fail(govern.Edit(entry.Plan), "%s is missing, or still the template", entry.Plan)
	}
	return found
}

func (f facts) followThrough() finding {
	for _, entry := range f.planned() {
		for _, c := range checks() {
			if c.id == entry.Finding && c.dimension != improvement && c.run(f).command == "" {
				return pass("%s was planned for in %s, and passes now", c.id, entry.Plan)
			}
		}
	}
	return fail("tenon gov workflow findings", "no finding in %s is resolved", setup.StateFile)
}

// A Comparison says what changed from one report to another.
type Comparison struct {
	// Score and Scores are differences.
	Score     int            `json:"score"`
	Scores    map[string]int `json:"scores"`
	Fixed     []string       `json:"fixed"`
	Regressed []string       `json:"regressed"`
	// Unmatched are the checks that only one of them ran.
	Unmatched []string `json:"unmatched"`
}

// Compare holds a report against an earlier one of its kind.
func Compare(baseline, current Report) (c Comparison, lines []string, err error) {
	if baseline.Kind != current.Kind {
		return c, nil, fmt.Errorf("the baseline is of the kind %s and the current one of the kind %s; compare two of a kind", baseline.Kind, current.Kind)
	}
	c = Comparison{current.Score - baseline.Score, map[string]int{}, []string{}, []string{}, []string{}}
	lines = []string{fmt.Sprintf("score: %d to %d (%+d)", baseline.Score, current.Score, c.Score)}
	for _, part := range current.parts() {
		c.Scores[part] = current.Scores[part] - baseline.Scores[part]
		lines = append(lines, fmt.Sprintf("%s: %d to %d (%+d)", part, baseline.Scores[part], current.Scores[part], c.Scores[part]))
	}
	for _, known := range checks() {
		was, ran := baseline.result(known.id)
		switch now, runs := current.result(known.id); {
		case ran != runs:
			c.Unmatched, lines = append(c.Unmatched, known.id), append(lines, "in only one: "+known.id)
		case now.Passed && !was.Passed:
			c.Fixed, lines = append(c.Fixed, known.id), append(lines, "fixed: "+known.id)
		case was.Passed && !now.Passed:
			c.Regressed, lines = append(c.Regressed, known.id), append(lines, "regressed: "+known.id)
		}
	}
	return c, lines, nil
}
