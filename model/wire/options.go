package wire

import (
	"slices"
	"strings"
)

// Options tracks the parts of a request that a server may refuse, and that the
// conversation can do without.
type Options struct {
	known []option // in order of first use
}

type option struct {
	name    string
	phrases []string
	refused bool
}

// Use reports whether to send the named option. It does until the server refuses
// a request with one of the phrases, which are in lower case.
func (o *Options) Use(name string, phrases ...string) bool {
	if i := slices.IndexFunc(o.known, func(k option) bool { return k.name == name }); i >= 0 {
		return !o.known[i].refused
	}
	o.known = append(o.known, option{name: name, phrases: phrases})
	return true
}

// Effort returns level, or the nearest one that the server has not refused, or ""
// when it has refused them all.
func (o *Options) Effort(level string, phrases ...string) string {
	for level != "" && !o.Use("effort "+level, phrases...) {
		switch level {
		case "max":
			level = "xhigh"
		case "xhigh":
			level = "high"
		case "none":
			level = "low"
		default:
			level = ""
		}
	}
	return level
}

// refuse turns off the option in use that text blames, and returns its name. The
// longest phrase decides between several.
func (o *Options) refuse(text string) string {
	var blamed *option
	longest := 0
	for i, k := range o.known {
		for _, phrase := range k.phrases {
			if !k.refused && len(phrase) > longest && strings.Contains(text, phrase) {
				blamed, longest = &o.known[i], len(phrase)
			}
		}
	}
	if blamed == nil {
		return ""
	}
	blamed.refused = true
	return blamed.name
}
