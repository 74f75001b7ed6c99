package report

import (
	"fmt"
	"strings"
	"testing"

	"tenon/internal/eval"
)

// trials has a word for each case, and in it a letter for each trial: passed, failed or broken.
func trials(agent, outcomes string) (all []eval.Trial) {
	for i, word := range strings.Fields(outcomes) {
		for _, letter := range word {
			outcome := map[rune]eval.Outcome{'p': eval.Passed, 'f': eval.Failed, 'b': eval.Broken}[letter]
			all = append(all, eval.Trial{Agent: agent, Case: fmt.Sprint(i), CaseDigest: fmt.Sprint(i), Outcome: outcome, Attempt: eval.Attempt{Tokens: 100}})
		}
	}
	return all
}

func TestCasesWeighAlikeAndBrokenTrialsNotAtAll(t *testing.T) {
	s := summarise("a", trials("a", "pppp pfb bb"))
	if s.Rate != 0.75 || s.Cases != 2 || s.K != 2 || s.PassK != 0.5 || s.Broken != 3 || s.PerSolved.Tokens != 120 {
		t.Errorf("%+v", s)
	}
}

func TestMoreComparisonsNeedMoreEvidence(t *testing.T) {
	for agents, want := range map[string]string{"a b": better, "a b c": same} {
		r := Report{Trials: append(append(trials("a", "f f f f f f"), trials("b", "p p p p p p")...), trials("c", "f f f f f f")...)}
		if r.Sum(strings.Fields(agents)); r.Comparisons[0].Verdict != want {
			t.Errorf("%s: %v", agents, r.Comparisons)
		}
	}
}

func TestTheGateTellsARegressionFromNoise(t *testing.T) {
	for outcomes, holds := range map[string]bool{"p p p p p f f": true, "f f f f f f p": false} {
		r := Report{Trials: trials("a", outcomes)}
		if r.Sum([]string{"a"}); r.Against(Report{Trials: trials("a", "p p p p p p p")}) != holds {
			t.Errorf("%s: %v", outcomes, r.Gate)
		}
	}
}

func TestThePageKeepsTextAsText(t *testing.T) {
	r := Report{Model: "<m>", Trials: []eval.Trial{{Agent: "<a>", Case: "<c>", Outcome: eval.Failed, Reason: "<r>"}}}
	r.Sum([]string{"<a>"})
	for _, text := range []string{"m", "a", "c", "r"} {
		if page := string(r.HTML()); strings.Contains(page, "<"+text+">") || !strings.Contains(page, "&lt;"+text+"&gt;") {
			t.Errorf("<%s> in %s", text, page)
		}
	}
}

func TestAnAgentThatNeverRanIsNotCalledEqual(t *testing.T) {
	r := Report{Trials: append(trials("a", "p p"), trials("b", "b b")...)}
	if r.Sum([]string{"a", "b"}); r.Comparisons[0].Verdict != unpaired {
		t.Error(r.Comparisons)
	}
}
