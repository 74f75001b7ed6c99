package anthropic

import (
	"strconv"
	"strings"

	"tenon/model"
	"tenon/model/wire"
)

const (
	// firstAdaptive is the version from which Claude decides how much to think.
	firstAdaptive = 46
	minBudget     = 1024
)

// version returns ten times the version in a Claude model's id, or zero for
// another maker's model. A Claude without a number is taken to be recent.
func version(id string) int {
	_, name, ok := strings.Cut(strings.ToLower(id), "claude")
	if !ok {
		return 0
	}
	var digits []int
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune("-._@:", r) }) {
		if n, err := strconv.Atoi(word); err == nil && n < 100 {
			digits = append(digits, n)
		} else if len(digits) > 0 {
			break
		}
	}
	if len(digits) == 0 {
		return firstAdaptive
	}
	digits = append(digits, 0)
	return digits[0]*10 + digits[1]
}

// maxTokens returns the output limit, which this API requires.
func maxTokens(e model.Endpoint, o *wire.Options) int {
	if e.MaxOutput > 0 {
		return e.MaxOutput
	}
	limit := 32000
	if v := version(e.Model); v >= 45 {
		limit = 64000
	} else if v == 0 && e.Window > 0 {
		limit = min(limit, e.Window/4) // some servers reserve it in the window
	}
	for limit > 4000 && !o.Use("an output limit of "+strconv.Itoa(limit), "max_tokens") {
		limit /= 2
	}
	return limit
}

// thinkingOff returns the type of thinking by which a model does none.
func thinkingOff(id string) string {
	if strings.Contains(id, "sonnet") && version(id) >= 55 {
		return "between_tools"
	}
	return "disabled"
}

// setThinking asks for e's effort in the way that its model understands.
func setThinking(body wire.Object, e model.Endpoint, maxTokens int, o *wire.Options) {
	effort := e.Effort
	if effort == "none" {
		if o.Use("turning thinking off", "thinking") {
			body["thinking"] = wire.Object{"type": thinkingOff(e.Model)}
			return
		}
		effort = "low" // the model always thinks
	}
	if version(e.Model) >= firstAdaptive && o.Use("adaptive thinking", "adaptive") {
		thinking := wire.Object{"type": "adaptive"}
		if o.Use("a summary of the thinking", "adaptive.display", "display") {
			thinking["display"] = "summarized"
		}
		body["thinking"] = thinking
		if effort = o.Effort(effort, "effort", "output_config"); effort != "" {
			body["output_config"] = wire.Object{"effort": effort}
		}
		return
	}
	budgets := map[string]int{"low": 2048, "medium": 8192, "high": 16384, "xhigh": 32768, "max": 48000}
	budget := min(budgets[e.Effort], maxTokens*3/4)
	if budget >= minBudget && o.Use("a thinking budget", "thinking", "budget_tokens") {
		body["thinking"] = wire.Object{"type": "enabled", "budget_tokens": budget}
	}
}
