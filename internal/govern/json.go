package govern

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"tenon/internal/textfile"
)

// JSON spells a value of Tenon's own as a file.
func JSON(value any) string {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	_ = enc.Encode(value) // plain data always encodes
	return out.String()
}

// Decode reads a JSON file whose field version is at most 1, or is left out.
func Decode(name string, data []byte, value any) error {
	text, err := textfile.Decode(data)
	if err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	var head struct{ Version any }
	if err = json.Unmarshal([]byte(text), &head); err == nil {
		if version, _ := head.Version.(float64); version > 1 {
			return fmt.Errorf("%s was written by a newer tenon (format %v); upgrade to read it", name, version)
		}
		err = json.Unmarshal([]byte(text), value)
	}
	return located(name, text, err)
}

// located gives a JSON error its file and line.
func located(name, text string, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: %w", name, 1+bytes.Count([]byte(text)[:min(int(syntax.Offset), len(text))], []byte("\n")), err)
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s: %q cannot be a JSON %s", name, wrong.Field, wrong.Value)
	}
	return err
}
