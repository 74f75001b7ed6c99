package provider

import (
	"strconv"
	"strings"
	"unicode"
)

// smallModel is the most parameters of a model that counts as small.
const smallModel = 4e9

// isSmall goes by the largest size in a name, such as qwen3:1.7b or SmolLM2-135M-Instruct.
func isSmall(name string) bool {
	largest := 0.0
	name = strings.TrimSuffix(strings.ToLower(name), ".gguf")
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		// Under 100m is a window, as in claude-sonnet[1m].
		if n, err := strconv.ParseFloat(word[:len(word)-1], 64); err == nil && strings.HasSuffix(word, "b") {
			largest = max(largest, n*1e9)
		} else if err == nil && n >= 100 && strings.HasSuffix(word, "m") {
			largest = max(largest, n*1e6)
		}
	}
	return largest > 0 && largest <= smallModel
}
