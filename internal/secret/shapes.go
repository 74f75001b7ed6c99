package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const shortestToken = 20

// A shape is a kind of token that anyone can recognise.
type shape struct {
	name, prefix string
	// rest matches what follows the prefix. It is compiled only when the prefix occurs.
	rest func() *regexp.Regexp
}

func newShape(name, prefix, rest string) shape {
	return shape{name, prefix, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(?:" + rest + ")") })}
}

var shapes = []shape{
	newShape("api-key", "sk-", `(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{32,}`),
	newShape("github-token", "gh", `[pousr]_[A-Za-z0-9]{36,}`),
	newShape("github-token", "github_pat_", `\w{40,}`),
	newShape("gitlab-token", "glpat-", `[\w.-]{20,}`),
	newShape("aws-key", "AKIA", `[A-Z0-9]{16}\b`),
	newShape("aws-key", "ASIA", `[A-Z0-9]{16}\b`),
	newShape("google-key", "AIza", `[\w-]{35}`),
	newShape("slack-token", "xox", `[abeprs]-[\w-]{20,}`),
	newShape("stripe-key", "sk_live_", `\w{20,}`),
	newShape("stripe-key", "rk_live_", `\w{20,}`),
	newShape("npm-token", "npm_", `[A-Za-z0-9]{36}\b`),
	newShape("pypi-token", "pypi-AgE", `[\w-]{50,}`),
	newShape("huggingface-token", "hf_", `[A-Za-z]{34}\b`),
	newShape("vault-token", "hvs.", `[\w-]{24,}`),
	newShape("jwt", "eyJ", `[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}`),
	// The lines of a key may be numbered, indented or escaped, and its end cut off.
	newShape("private-key", "-----BEGIN ", `[A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:(?:[^\n]{0,80}\n){0,4}?[^\n]{0,80}?[A-Za-z0-9+/]{40,}={0,2})+(?:[^-]{0,120}-----END [A-Z ]+-----)?`),
}

func isShapeName(name string) bool {
	return slices.ContainsFunc(shapes, func(s shape) bool { return s.name == name })
}

func redactShapes(text string) string {
	if len(text) < shortestToken {
		return text
	}
	for _, s := range shapes {
		text = s.redact(text)
	}
	return text
}

func (s shape) redact(text string) string {
	var out strings.Builder
	copied := 0
	for from := 0; ; {
		i := strings.Index(text[from:], s.prefix)
		if i < 0 {
			break
		}
		start := from + i
		if from = start + len(s.prefix); s.prefix[0] != '-' && insideWord(text[:start]) {
			continue
		}
		if match := s.rest().FindStringIndex(text[from:]); match != nil {
			out.WriteString(text[copied:start])
			out.WriteString(mark(s.name))
			from += match[1]
			copied = from
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// insideWord reports whether what follows before goes on with a word, as "sk-" does
// in "task-". The letter of an escape such as \n, or of a colour code, is no word.
func insideWord(before string) bool {
	n := len(before)
	if n == 0 || n >= 2 && before[n-2] == '\\' || before[n-1] == 'm' && strings.Contains(before[max(0, n-16):], "\x1b[") {
		return false
	}
	c := before[n-1]
	return c|0x20-'a' < 26 || c-'0' < 10
}
