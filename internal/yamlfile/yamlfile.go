// Package yamlfile parses the YAML that people write, and names the slips that they cannot see.
package yamlfile

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"tenon/internal/textfile"
)

// A SyntaxError says where a text stops being YAML, and why.
type SyntaxError struct {
	Line    int
	Message string
}

func (e SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Parse takes LF and CRLF.
func Parse(text string, mode parser.Mode) (*ast.File, error) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	tokens, err := tokenize(text)
	if err = cmp.Or(err, textfile.CheckUTF8(text)); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, mode)
	syntax, ok := errors.AsType[yaml.Error](err)
	if !ok || syntax.GetToken() == nil {
		return file, err
	}
	e := SyntaxError{syntax.GetToken().Position.Line, syntax.GetMessage()}
	if strings.Contains(e.Message, "'\t'") {
		e.Message = "a tab cannot indent; indent with spaces"
	}
	e.Message += textfile.UnseenSlip(text, e.Line)
	return nil, e
}

// Decode reads the first document into a value, with the keys in small letters. An empty text leaves the value as it is.
func Decode(text string, into any, options ...yaml.DecodeOption) error {
	file, err := Parse(text, 0)
	if err != nil || len(file.Docs) == 0 || file.Docs[0].Body == nil {
		return err
	}
	for _, n := range ast.Filter(ast.MappingValueType, file.Docs[0].Body) {
		if key, ok := n.(*ast.MappingValueNode).Key.(*ast.StringNode); ok {
			key.Value = strings.ToLower(key.Value)
		}
	}
	if err := yaml.NodeToValue(file.Docs[0].Body, into, options...); err != nil {
		return errors.New(yaml.FormatError(err, false, false))
	}
	return nil
}
