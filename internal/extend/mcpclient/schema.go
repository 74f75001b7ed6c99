package mcpclient

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"
)

type object = map[string]any

// The keywords that hold one schema, a list of them, and a table of them.
var (
	holdOne   = []string{"items", "additionalProperties", "contains", "propertyNames"}
	holdList  = []string{"anyOf", "oneOf", "allOf", "prefixItems"}
	holdTable = []string{"properties", "patternProperties", "$defs", "definitions"}
)

// refused are keywords that some providers refuse. Without them a schema only allows more,
// and the server still checks each call.
var refused = []string{"$schema", "$id", "not", "if", "then", "else", "dependencies", "dependentSchemas", "additionalItems"}

// adapt returns a tool's input schema in a form that providers take: a plain object at the
// root, and items for each array.
func adapt(schema any) (object, error) {
	root, ok := schema.(object)
	if schema == nil {
		root = object{}
	} else if !ok {
		return nil, errors.New("its schema is not a JSON object")
	}
	flat, err := flatten(root, root, 0)
	if err != nil {
		return nil, err
	}
	var refs []string
	adapted := loosen(flat, &refs)
	for _, ref := range refs {
		if resolve(adapted, ref) == nil {
			return nil, fmt.Errorf("its schema refers to %s, which it does not hold", ref)
		}
	}
	return adapted, nil
}

// flatten merges the alternatives and parts of a schema into one object that allows them all.
func flatten(s, root object, depth int) (object, error) {
	const deepest = 6
	if types := append(list(s["type"]), s["type"]); s["type"] != nil && !slices.ContainsFunc(types, func(t any) bool { return t == "object" }) {
		return nil, fmt.Errorf("its arguments have the type %v, and not object", s["type"])
	} else if depth > deepest {
		return nil, errors.New("its schema refers to itself at its root")
	}
	flat, properties, required := object{}, object{}, slices.Clone(list(s["required"]))
	maps.Copy(flat, s)
	maps.Copy(properties, table(s["properties"]))
	parts := slices.Clone(list(s["allOf"]))
	if ref, ok := s["$ref"].(string); ok {
		parts = append(parts, resolve(root, ref))
	}
	for _, part := range parts {
		if table(part) == nil {
			return nil, errors.New("its schema has a part that cannot be found")
		}
		merged, err := flatten(table(part), root, depth+1)
		if err != nil {
			return nil, err
		}
		maps.Copy(properties, table(merged["properties"]))
		required = append(required, list(merged["required"])...)
	}
	common, note := mergeAlternatives(slices.Concat(list(s["anyOf"]), list(s["oneOf"])), properties, root, depth)
	for _, key := range []string{"$ref", "allOf", "anyOf", "oneOf", "enum", "const", "required"} {
		delete(flat, key)
	}
	if required = distinct(append(required, common...)); len(required) > 0 {
		flat["required"] = required
	}
	if said, _ := s["description"].(string); note != "" {
		flat["description"] = strings.TrimSpace(said + " " + note)
	}
	flat["type"], flat["properties"] = "object", properties
	return flat, nil
}

// mergeAlternatives adds their properties to those given. It returns the names that all of them
// require, and a sentence on those that only some do.
func mergeAlternatives(alternatives []any, properties, root object, depth int) (common []any, note string) {
	variants, sets := map[string][]any{}, []string{}
	for _, alternative := range alternatives {
		flat, err := flatten(table(alternative), root, depth+1)
		if err != nil {
			continue // such as null, which arguments never are
		}
		for name, property := range table(flat["properties"]) {
			variants[name] = append(variants[name], property)
		}
		required := list(flat["required"])
		if len(sets) == 0 {
			common = slices.Clone(required)
		}
		common = slices.DeleteFunc(common, func(name any) bool { return !holds(required, name) })
		sets = append(sets, fmt.Sprint(required))
	}
	for name, all := range variants {
		if all = distinct(all); properties[name] == nil && len(all) == 1 {
			properties[name] = all[0]
		} else if properties[name] == nil {
			properties[name] = object{"anyOf": all}
		}
	}
	if len(slices.Compact(slices.Clone(sets))) > 1 {
		note = "Give " + strings.Join(sets, " or ") + "."
	}
	return common, note
}

// loosen copies a schema without what providers refuse, and lists its references.
func loosen(schema any, refs *[]string) object {
	s := object{}
	for key, value := range table(schema) {
		_, isSwitch := value.(bool)
		switch {
		case slices.Contains(refused, key), value == nil && key != "const" && key != "default":
			continue
		case isSwitch && slices.Contains([]string{"required", "exclusiveMinimum", "exclusiveMaximum"}, key): // as in early drafts
			continue
		case key == "$ref":
			*refs = append(*refs, fmt.Sprint(value))
		case key == "items" && list(value) != nil:
			value = loosen(object{"anyOf": value}, refs)
		case slices.Contains(holdOne, key) && (!isSwitch || key == "items"):
			value = loosen(value, refs)
		case slices.Contains(holdList, key), slices.Contains(holdTable, key):
			value = loosenEach(value, refs)
		}
		s[key] = value
	}
	if s["items"] == nil && (s["type"] == "array" || holds(list(s["type"]), "array")) {
		s["items"] = object{}
	}
	return s
}

func loosenEach(schemas any, refs *[]string) any {
	if items := slices.Clone(list(schemas)); items != nil {
		for i := range items {
			items[i] = loosen(items[i], refs)
		}
		return items
	}
	byName := object{}
	for name, schema := range table(schemas) {
		byName[name] = loosen(schema, refs)
	}
	return byName
}

// resolve follows a reference within a schema. It returns nil for any other.
func resolve(root object, ref string) (target any) {
	steps := strings.Split(ref, "/")
	if target = root; steps[0] != "#" {
		return nil
	}
	for _, step := range steps[1:] {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list(target)) {
			target = list(target)[i]
			continue
		}
		if plain, err := url.PathUnescape(step); err == nil {
			step = plain
		}
		target = table(target)[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
	}
	return target
}

func table(v any) object {
	t, _ := v.(object)
	return t
}

func list(v any) []any {
	l, _ := v.([]any)
	return l
}

func holds(values []any, value any) bool {
	return slices.ContainsFunc(values, func(v any) bool { return reflect.DeepEqual(v, value) })
}

func distinct(values []any) (kept []any) {
	for _, v := range values {
		if !holds(kept, v) {
			kept = append(kept, v)
		}
	}
	return kept
}

// signature writes a schema's arguments the short way, as in {path: string, depth?: integer}.
func signature(schema json.RawMessage) string {
	var fields []string
	required, _ := gjson.GetBytes(schema, "required").Value().([]any)
	for name, property := range gjson.GetBytes(schema, "properties").ForEach {
		field := name.Str
		if !holds(required, name.Str) {
			field += "?"
		}
		if kind := property.Get("type").Str; kind != "" {
			field += ": " + kind
		}
		fields = append(fields, field)
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// fits reports whether arguments agree with a schema, or that cannot be told.
func fits(args, schema json.RawMessage) bool {
	var s jsonschema.Schema
	if json.Unmarshal(schema, &s) != nil {
		return true
	}
	resolved, err := s.Resolve(nil)
	return err != nil || resolved.Validate(gjson.ParseBytes(args).Value()) == nil
}
