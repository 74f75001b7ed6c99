package mcpclient

import "strings"

// expand replaces ${VAR} and ${VAR:-default}, and lists the variables that have no value.
// Any other $ stays, since arguments may be shell code.
func expand(text string, getenv func(string) string, unset *[]string) string {
	before, rest, found := strings.Cut(text, "${")
	inner, after, closed := cutBrace(rest)
	if !found || !closed {
		return text
	}
	name, fallback, hasDefault := strings.Cut(inner, ":-")
	value := getenv(name)
	switch {
	case !isVariable(name):
		value = "${" + inner + "}"
	case value != "":
	case hasDefault:
		value = expand(fallback, getenv, unset)
	default:
		*unset = append(*unset, name)
	}
	return before + value + expand(after, getenv, unset)
}

// cutBrace cuts text at the brace that closes one before it.
func cutBrace(text string) (inner, after string, closed bool) {
	depth := 1
	for i, r := range text {
		switch r {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return text[:i], text[i+1:], true
			}
		}
	}
	return "", "", false
}

func isVariable(name string) bool {
	return name != "" && name[0] > '9' && strings.Trim(strings.ToUpper(name), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}
