// Package fault names what blocks governed work. A code keeps its meaning for good.
package fault

import (
	"fmt"
	"slices"
	"strings"

	"tenon/internal/suggest"
)

// A Fault is one thing that is wrong, with the command that mends it.
type Fault struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

func (f *Fault) Error() string { return fmt.Sprintf("%s: %s\n  fix: %s", f.Code, f.Message, f.Remedy) }

// New returns a fault of this code.
func (c Code) New(remedy, format string, args ...any) *Fault {
	return &Fault{c, fmt.Sprintf(format, args...), remedy}
}

// Blocks tells errors from warnings.
func (c Code) Blocks() bool { return strings.HasPrefix(string(c), "TENON_E_") }

// Blocking returns the first fault that is no mere warning, or nil.
func Blocking(faults []*Fault) *Fault {
	if i := slices.IndexFunc(faults, func(f *Fault) bool { return f.Code.Blocks() }); i >= 0 {
		return faults[i]
	}
	return nil
}

// Explain returns the explanation of a code, in any case and with or without its prefix.
func Explain(code string) (Explanation, error) {
	code = strings.ToUpper(strings.TrimSpace(code))
	var known []string
	for _, e := range Explanations() {
		if known = append(known, string(e.Code)); code == string(e.Code) || code == string(e.Code[len("TENON_E_"):]) {
			return e, nil
		}
	}
	if near := suggest.Nearest(code, known); near != "" {
		return Explanation{}, fmt.Errorf("there is no code %s; did you mean %s?", code, near)
	}
	return Explanation{}, fmt.Errorf("there is no code %s; tenon gov explain lists them", code)
}

// Markdown returns explanations as a page.
func Markdown(all []Explanation) string {
	var text strings.Builder
	text.WriteString("# Codes of tenon gov\n")
	for _, e := range all {
		fmt.Fprintf(&text, "\n## `%s`\n\n%s\n\n**Fix:** %s\n", e.Code, e.Cause, e.Fix)
	}
	return text.String()
}

// Distinct leaves out the faults that are nil or repeat an earlier one. Its result is never nil.
func Distinct(faults []*Fault) []*Fault {
	kept, seen := []*Fault{}, map[Fault]bool{}
	for _, f := range faults {
		if f != nil && !seen[*f] {
			kept, seen[*f] = append(kept, f), true
		}
	}
	return kept
}
