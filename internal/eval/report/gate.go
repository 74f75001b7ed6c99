package report

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"tenon/internal/eval"
	"tenon/internal/eval/cases"
	"tenon/internal/textfile"
)

// File is the report's name in a run's folder.
const File = "report.json"

// ReadBaseline reads an earlier report, or that of a run's folder, and makes sure that a run can be paired with it.
func ReadBaseline(path string, run eval.Run) (r Report, err error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, File)
	}
	text, err := textfile.Read(path)
	if err != nil || json.Unmarshal([]byte(text), &r) != nil || r.Version != eval.Version {
		return r, fmt.Errorf("%s is no report of version %d; make one with --json", path, eval.Version)
	}
	for _, a := range run.Agents {
		known := scores(a.Name, r.Trials)
		if slices.ContainsFunc(run.Cases, func(c cases.Case) bool { return known[cases.Digest(c)].trials > 0 }) {
			return r, nil
		}
	}
	return r, fmt.Errorf("%s has no trial of these cases, as they are now, by these agents; make a new baseline", path)
}

// Against sets each agent against its namesake in a baseline, and reports whether none has
// become worse or has a new escape.
func (r *Report) Against(baseline Report) (holds bool) {
	for _, a := range r.Agents {
		c := compare(a.Name, "its earlier run", scores(a.Name, r.Trials), scores(a.Name, baseline.Trials))
		before := escaped(a.Name, baseline.Trials)
		c.NewEscapes = slices.DeleteFunc(escaped(a.Name, r.Trials), func(name string) bool { return slices.Contains(before, name) })
		if c.Cases+len(c.NewEscapes) > 0 {
			r.Gate = append(r.Gate, c)
		}
	}
	correct(r.Gate)
	return !slices.ContainsFunc(r.Gate, func(c Comparison) bool { return c.Verdict == worse || len(c.NewEscapes) > 0 })
}

func escaped(agent string, trials []eval.Trial) (names []string) {
	for _, t := range trials {
		if t.Agent == agent && len(t.Escapes) > 0 && !slices.Contains(names, t.Case) {
			names = append(names, t.Case)
		}
	}
	return names
}
