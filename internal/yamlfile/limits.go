package yamlfile

import (
	"fmt"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
)

// The parser's time grows with the square of the keys, and its memory with that of the depth.
const (
	maxBytes = 1 << 20
	maxKeys  = 10_000
	maxDepth = 100
)

// tokenize refuses a text that is beyond a limit.
func tokenize(text string) (token.Tokens, error) {
	if len(text) > maxBytes {
		return nil, fmt.Errorf("it is over the limit of %d MiB of YAML", maxBytes>>20)
	}
	tokens := lexer.Tokenize(text)
	var keys, brackets, dashes, line int
	for _, t := range tokens {
		if t.Position.Line != line {
			line, dashes = t.Position.Line, 0
		}
		switch t.Type {
		case token.MappingValueType:
			keys++
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		}
		if keys > maxKeys {
			return nil, fmt.Errorf("it is over the limit of %d keys", maxKeys)
		} else if brackets+dashes > maxDepth {
			return nil, SyntaxError{line, fmt.Sprintf("it nests more than %d deep", maxDepth)}
		}
	}
	return tokens, nil
}
