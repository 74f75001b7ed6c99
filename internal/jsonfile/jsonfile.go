// Package jsonfile checks the JSON that people write, and names the slips that they cannot see.
package jsonfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"tenon/internal/clip"
	"tenon/internal/textfile"
)

// Check refuses a text that is not one JSON value. It also refuses a key that an object
// has twice, of which a decoder would drop one. Its error names the line.
func Check(text string) error {
	if err := textfile.CheckUTF8(text); err != nil {
		return err
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowInvalidUTF8(true)) // such as half a pair of \u escapes
	_, err := decoder.ReadValue()
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch rest := strings.TrimLeft(text[decoder.InputOffset():], " \t\r\n"); {
	case errors.Is(err, io.EOF):
		return errors.New("it is empty")
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("line %d: %q is given twice; join the two", lineAt(text, int(syntax.ByteOffset)), syntax.JSONPointer.LastToken())
	case isSyntax:
		return mistake(text, lineAt(text, int(syntax.ByteOffset)), syntax.Err.Error())
	case err == nil && rest != "":
		return mistake(text, lineAt(text, len(text)-len(rest)), "more follows the end of the JSON")
	}
	return err
}

// Parse takes comments and trailing commas too, and keeps them. It allows a repeated key.
func Parse(text string) (hujson.Value, error) {
	root, err := hujson.Parse([]byte(text + "\n")) // which ends a last comment
	if err != nil {
		var line int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line) // the error has no fields
		return root, mistake(text, line, fmt.Sprint(errors.Unwrap(err)))
	}
	root.AfterExtra = root.AfterExtra[:len(root.AfterExtra)-1]
	return root, nil
}

// Standard returns a text without its comments and trailing commas, if that passes Check.
func Standard(text string) (string, error) {
	root, err := Parse(text)
	if err != nil {
		return "", err
	}
	root.AfterExtra = nil
	root.Standardize()
	text = root.String()
	return text, Check(text)
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

func mistake(text string, line int, message string) error {
	return fmt.Errorf("line %d: %s%s", line, clip.Line(message, 200), textfile.UnseenSlip(text, line))
}
