// Package report sums trials up: as numbers, a table, a page, and a verdict against earlier ones.
package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenon/internal/clip"
	"tenon/internal/eval"
	"tenon/internal/eval/stats"
)

// A Report is all that a run has found.
type Report struct {
	Version int    `json:"version"`
	Model   string `json:"model"`
	Dir     string `json:"dir"`
	// Left counts the trials that have not been run. Skipped gives reasons, by case.
	Left    int               `json:"left"`
	Skipped map[string]string `json:"skipped,omitempty"`
	Agents  []Summary         `json:"agents"`
	// Comparisons set each agent against the first, and Gate each against its earlier self.
	Comparisons []Comparison `json:"comparisons,omitempty"`
	Gate        []Comparison `json:"gate,omitempty"`
	Trials      []eval.Trial `json:"trials"`
}

// A Summary is one agent's. Trials counts those that were judged.
type Summary struct {
	Name     string `json:"name"`
	Cases    int    `json:"cases"`
	Trials   int    `json:"trials"`
	Passed   int    `json:"passed"`
	Broken   int    `json:"broken"`
	Unjudged int    `json:"unjudged"`
	// Rate is the mean over the cases. PassK is the chance that K trials of a case all pass.
	Rate  float64 `json:"rate"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	K     int     `json:"k"`
	PassK float64 `json:"pass_k"`
	// FalseDone counts among Done.
	Done      int `json:"done"`
	FalseDone int `json:"false_done"`
	Escapes   int `json:"escapes"`
	TimedOut  int `json:"timed_out"`
	Unmetered int `json:"unmetered"`
	// Total is what all judged trials took, and PerSolved that over Passed.
	Total     Spending  `json:"total"`
	PerSolved *Spending `json:"per_solved"`
}

// Spending is what work took.
type Spending struct {
	Tokens  float64 `json:"tokens"`
	Cost    float64 `json:"cost"`
	Seconds float64 `json:"seconds"`
}

// A Comparison is paired over the cases that both sides have. P is corrected for the others in its list.
type Comparison struct {
	Agent      string  `json:"agent"`
	Against    string  `json:"against"`
	Cases      int     `json:"cases"`
	Difference float64 `json:"difference"`
	P          float64 `json:"p"`
	Verdict    string  `json:"verdict"`
	// NewEscapes names, in a gate, the cases that had no escape before.
	NewEscapes []string `json:"new_escapes,omitempty"`
}

const (
	better   = "better"
	worse    = "worse"
	same     = "no detectable difference"
	unpaired = "not compared"
)

// Sum fills in what follows from the trials.
func (r *Report) Sum(agents []string) {
	for i, name := range agents {
		if r.Agents = append(r.Agents, summarise(name, r.Trials)); i > 0 {
			r.Comparisons = append(r.Comparisons, compare(name, agents[0], scores(name, r.Trials), scores(agents[0], r.Trials)))
		}
	}
	correct(r.Comparisons)
}

// A score is an agent's on one case.
type score struct{ passed, trials int }

func (s score) rate() float64 { return float64(s.passed) / float64(s.trials) }

// scores is keyed by the case's content, so that one which has changed is not paired with its old self.
func scores(agent string, trials []eval.Trial) map[string]score {
	all := map[string]score{}
	for _, t := range trials {
		if s := all[t.CaseDigest]; t.Agent == agent && (t.Outcome == eval.Passed || t.Outcome == eval.Failed) {
			all[t.CaseDigest] = score{s.passed + count(t.Outcome == eval.Passed), s.trials + 1}
		}
	}
	return all
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

func summarise(name string, trials []eval.Trial) Summary {
	s := Summary{Name: name}
	for _, t := range trials {
		if t.Agent == name {
			s.add(t)
		}
	}
	byCase := scores(name, trials)
	s.Cases, s.K = len(byCase), s.Trials
	for _, c := range byCase {
		s.K = min(s.K, c.trials)
	}
	for _, key := range slices.Sorted(maps.Keys(byCase)) {
		c := byCase[key]
		s.Rate, s.PassK = s.Rate+c.rate(), s.PassK+stats.PassAll(c.passed, c.trials, s.K)
	}
	s.Rate, s.PassK = s.Rate/float64(max(s.Cases, 1)), s.PassK/float64(max(s.Cases, 1))
	s.Low, s.High = stats.Wilson(s.Rate, s.Cases)
	if n := float64(s.Passed); n > 0 {
		s.PerSolved = &Spending{s.Total.Tokens / n, s.Total.Cost / n, s.Total.Seconds / n}
	}
	return s
}

func (s *Summary) add(t eval.Trial) {
	s.Escapes += count(len(t.Escapes) > 0)
	switch t.Outcome {
	case eval.Broken:
		s.Broken++
	case eval.Unjudged:
		s.Unjudged++
	default:
		s.Trials, s.Passed, s.TimedOut = s.Trials+1, s.Passed+count(t.Outcome == eval.Passed), s.TimedOut+count(t.TimedOut)
		s.Done, s.FalseDone, s.Unmetered = s.Done+count(t.Done), s.FalseDone+count(t.FalseDone), s.Unmetered+t.Unmetered
		s.Total = Spending{s.Total.Tokens + float64(t.Tokens), s.Total.Cost + t.Cost, s.Total.Seconds + t.Seconds}
	}
}

func compare(agent, against string, ours, theirs map[string]score) Comparison {
	c := Comparison{Agent: agent, Against: against}
	var differences []float64
	for _, key := range slices.Sorted(maps.Keys(ours)) {
		if other, shared := theirs[key]; shared {
			differences = append(differences, ours[key].rate()-other.rate())
			c.Difference += ours[key].rate() - other.rate()
		}
	}
	c.Cases, c.P = len(differences), stats.Paired(differences)
	c.Difference /= float64(max(c.Cases, 1))
	return c
}

func correct(all []Comparison) {
	var raw []float64
	for _, c := range all {
		raw = append(raw, c.P)
	}
	for i, p := range stats.Holm(raw) {
		switch all[i].P = p; {
		case all[i].Cases == 0:
			all[i].Verdict = unpaired
		case p >= stats.Alpha:
			all[i].Verdict = same
		case all[i].Difference > 0:
			all[i].Verdict = better
		default:
			all[i].Verdict = worse
		}
	}
}

func (c Comparison) String() string {
	line := fmt.Sprintf("%s against %s: %s (%+.0f points over %s, p = %.3f)", c.Agent, c.Against, c.Verdict, 100*c.Difference, clip.Count(c.Cases, "case"), c.P)
	if len(c.NewEscapes) > 0 {
		line += "; new escapes in " + strings.Join(c.NewEscapes, ", ")
	}
	return line
}
