package wiring

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"tenon/internal/textfile"
)

// A format edits a document in place: all bytes stay but those of the value at a key.
type format interface {
	decode(text string) (map[string]any, error)
	// set gives the table at a key a field, and makes the table if need be.
	set(text string, table []string, f field) (string, error)
	remove(text string, key []string) (string, error)
}

// at returns the table at a key, or nil.
func at(doc map[string]any, key ...string) entry {
	for _, name := range key {
		doc, _ = doc[name].(map[string]any)
	}
	return doc
}

func decodeFile(f format, data []byte) (map[string]any, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("it %w", err)
	}
	return f.decode(text)
}

// setFields returns a file with the fields in the table at a key. A field with no value is removed.
func setFields(f format, data []byte, key []string, fields []field) ([]byte, error) {
	return edit(f, data, key, func(text string) (string, error) {
		for _, wanted := range fields {
			doc, err := f.decode(text)
			switch {
			case err != nil:
			case printed(at(doc, key...)[wanted.key]) == printed(wanted.value):
			case wanted.value == nil:
				text, err = f.remove(text, append(key[:len(key):len(key)], wanted.key))
			default:
				text, err = f.set(text, key, wanted)
			}
			if err != nil {
				return "", err
			}
		}
		return text, nil
	}, func(e entry) bool {
		for _, wanted := range fields {
			if !reflect.DeepEqual(e[wanted.key], wanted.value) {
				return false
			}
		}
		return true
	})
}

func removeTable(f format, data []byte, key []string) ([]byte, error) {
	return edit(f, data, key, func(text string) (string, error) { return f.remove(text, key) }, func(e entry) bool { return e == nil })
}

var errLayout = errors.New("it is laid out in a way that Tenon cannot edit safely; give the server a table of its own, or edit it by hand")

// edit reads the result back, and refuses it unless the table at the key is as wanted and all
// else is as it was.
func edit(f format, data []byte, key []string, change func(string) (string, error), done func(entry) bool) ([]byte, error) {
	before, err := decodeFile(f, data)
	if err != nil {
		return nil, err
	}
	if data, err = textfile.Transform(data, change); err != nil {
		return nil, errors.Join(errLayout, err)
	}
	after, err := decodeFile(f, data)
	if err != nil || !done(at(after, key...)) || printed(without(before, key)) != printed(without(after, key)) {
		return nil, errLayout
	}
	return data, nil
}

// without removes a key from a document, and the tables that this leaves empty.
func without(doc map[string]any, key []string) map[string]any {
	if inner, isTable := doc[key[0]].(map[string]any); len(key) == 1 || isTable && len(without(inner, key[1:])) == 0 {
		delete(doc, key[0])
	}
	return doc
}

// printed spells a value for comparison. Unlike the value, that equals itself even if it holds a NaN.
func printed(value any) string { return fmt.Sprintf("%#v", value) }

// literal spells a string, a boolean or a list in a way that JSON and TOML share.
func literal(value any) string {
	if items, ok := value.([]any); ok {
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i] = literal(item)
		}
		return "[" + strings.Join(texts, ", ") + "]"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}

// newline returns the line end that a text uses.
func newline(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
