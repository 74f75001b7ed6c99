package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"tenon/model"
)

// New makes a tool whose arguments are the fields of the struct A. A field is
// required unless its json tag has omitempty, and its jsonschema tag describes
// it to the model. New panics if A has no schema.
func New[A any](name, description string, prepare func(A) (Action, error)) Tool {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	simplify(schema)
	return WithSchema(name, description, schema, prepare)
}

// WithSchema is New for a schema that is only known when the program runs.
func WithSchema[A any](name, description string, schema *jsonschema.Schema, prepare func(A) (Action, error)) Tool {
	encoded, err := json.Marshal(schema)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	return &typed[A]{model.ToolSpec{Name: name, Description: description, Schema: encoded}, schema, prepare}
}

type typed[A any] struct {
	spec    model.ToolSpec
	schema  *jsonschema.Schema
	prepare func(A) (Action, error)
}

func (t *typed[A]) Spec() model.ToolSpec { return t.spec }

func (t *typed[A]) Prepare(args string) (Action, error) {
	var a A
	mended, err := decode(args, t.schema, &a)
	if err != nil {
		return Action{}, fmt.Errorf("%w; %s takes %s", err, t.spec.Name, signature(t.schema))
	}
	action, err := t.prepare(a)
	action.Args = string(mended)
	return action, err
}

// simplify drops what costs prompt bytes or trips strict servers: the null
// alternative of a type, and the ban on further properties.
func simplify(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if len(s.Types) > 0 {
		s.Type, s.Types = s.Types[len(s.Types)-1], nil
	}
	if s.Properties != nil {
		s.AdditionalProperties = nil
	}
	simplify(s.Items)
	for _, p := range s.Properties {
		simplify(p)
	}
}

func decode(args string, schema *jsonschema.Schema, into any) (mended []byte, err error) {
	var value any
	if err := json.Unmarshal([]byte(args), &value); err != nil {
		return nil, fmt.Errorf("the arguments are not JSON: %w", err)
	}
	if value, err = conform("the arguments", value, schema); err != nil {
		return nil, err
	}
	if mended, err = json.Marshal(value); err != nil {
		return nil, err
	}
	return mended, json.Unmarshal(mended, into)
}

// conform checks v against s and mends the slips that have only one reading: a
// null for an optional argument, or a number, boolean or list sent as a string.
func conform(name string, v any, s *jsonschema.Schema) (any, error) {
	if s == nil || s.Type == "" {
		return v, nil
	}
	if text, ok := v.(string); ok && s.Type != "string" {
		if s.Type == "boolean" {
			text = strings.ToLower(text)
		}
		_ = json.Unmarshal([]byte(text), &v) // on failure v stays a string, which is refused below
	}
	if got := typeOf(v); got != s.Type && (got != "integer" || s.Type != "number") {
		return nil, fmt.Errorf("%s must be of type %s, not %s", name, s.Type, got)
	}
	var errs []error
	switch v := v.(type) {
	case []any:
		for i := range v {
			var err error
			v[i], err = conform(fmt.Sprintf("%s[%d]", name, i), v[i], s.Items)
			errs = append(errs, err)
		}
	case map[string]any:
		errs = conformFields(v, s)
	}
	return v, errors.Join(errs...)
}

func conformFields(fields map[string]any, s *jsonschema.Schema) (errs []error) {
	maps.DeleteFunc(fields, func(key string, v any) bool {
		// Other agents' tools take a description, and models add one out of habit.
		return v == nil || key == "description" && s.Properties != nil && s.Properties[key] == nil
	})
	for _, key := range s.Required {
		if _, ok := fields[key]; !ok {
			errs = append(errs, fmt.Errorf("%q is missing", key))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		property, known := s.Properties[key]
		if !known && s.Properties != nil && s.AdditionalProperties == nil {
			errs = append(errs, fmt.Errorf("%q is not an argument", key))
			continue
		}
		var err error
		fields[key], err = conform(fmt.Sprintf("%q", key), fields[key], property)
		errs = append(errs, err)
	}
	return errs
}

func typeOf(v any) string {
	switch v := v.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case float64:
		if v == float64(int64(v)) {
			return "integer"
		}
		return "number"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}

// signature writes a schema the short way, as in {path, edits?: [{old, new}]}.
func signature(s *jsonschema.Schema) string {
	if s.Items != nil {
		return "[" + signature(s.Items) + "]"
	}
	if s.Type != "object" {
		return s.Type
	}
	var fields []string
	for _, key := range s.PropertyOrder {
		optional := "?"
		if slices.Contains(s.Required, key) {
			optional = ""
		}
		fields = append(fields, key+optional+": "+signature(s.Properties[key]))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
