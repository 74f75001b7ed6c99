package govern

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"tenon/internal/jsonfile"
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
	if err := jsonfile.Check(text); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	var head struct{ Version float64 }
	if _ = json.Unmarshal([]byte(text), &head); head.Version > 1 { // one that is no number is none of Tenon's
		return fmt.Errorf("%s was written by a newer tenon (format %v); upgrade to read it", name, head.Version)
	}
	err = json.Unmarshal([]byte(text), value)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s: %q cannot be a JSON %s", name, wrong.Field, wrong.Value)
	}
	return err
}
