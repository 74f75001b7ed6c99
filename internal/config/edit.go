package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"tenon/internal/atomicfile"
	"tenon/internal/textfile"
)

// Set gives a dotted key a value in a settings file, or adds a rule to a list.
// Comments and other keys stay, and a result that would not load is not saved.
func Set(path, key, value string) error {
	parts, t, err := splitKey(key)
	if err != nil {
		return err
	}
	return edit(path, func(top *ast.MappingNode) error {
		var leaf any = value
		if t.Kind() == reflect.Slice {
			leaf = []string{value}
		} else if t.Kind() != reflect.String {
			leaf = yaml.RawMessage(value) // a number needs no quotes
		}
		return setIn(top, parts, leaf)
	})
}

// Unset removes a dotted key from a settings file.
func Unset(path, key string) error {
	parts, _, err := splitKey(key)
	if err != nil {
		return err
	}
	return edit(path, func(top *ast.MappingNode) error {
		if !unsetIn(top, parts) {
			return fmt.Errorf("%s does not set %s", path, key)
		}
		return nil
	})
}

func edit(path string, change func(top *ast.MappingNode) error) error {
	return atomicfile.Update(path, func(data []byte) ([]byte, error) {
		if _, err := parse(path, data); err != nil {
			return nil, err
		}
		edited, err := textfile.Transform(data, func(text string) (string, error) {
			edited, err := editText(path, text, change)
			if err != nil {
				return "", err
			}
			return textfile.Rewrite(text, edited)
		})
		if err == nil {
			_, err = parse(path, edited)
		}
		return edited, err
	})
}

func editText(path, text string, change func(top *ast.MappingNode) error) (string, error) {
	parsed, err := parseYAML(path, []byte(text), parser.ParseComments)
	if err != nil {
		return "", err
	}
	for _, doc := range parsed.Docs {
		if top, ok := doc.Body.(*ast.MappingNode); ok {
			err := change(top)
			return parsed.String(), err
		}
	}
	// The file is empty, or has only comments.
	return editText(path, strings.TrimLeft(strings.TrimRight(text, "\r\n")+"\nversion: "+fileVersion+"\n", "\n"), change)
}

func find(m *ast.MappingNode, key string) int {
	return slices.IndexFunc(m.Values, func(v *ast.MappingValueNode) bool { return sameKey(v.Key.GetToken().Value, key) })
}

func setIn(m *ast.MappingNode, parts []string, leaf any) error {
	i := find(m, parts[0])
	if i >= 0 && len(parts) > 1 {
		switch inner := m.Values[i].Value.(type) {
		case *ast.MappingNode:
			return setIn(inner, parts[1:], leaf)
		case *ast.StringNode:
			return fmt.Errorf("%s is written in its short form; change it by hand", parts[0])
		}
	}
	for _, part := range slices.Backward(parts) {
		leaf = map[string]any{part: leaf}
	}
	node, err := yaml.ValueToNode(leaf, yaml.IndentSequence(true), yaml.Flow(m.IsFlowStyle))
	if err != nil {
		return err
	}
	fresh := node.(*ast.MappingNode).Values[0]
	if len(m.Values) > 0 {
		fresh.AddColumn(m.Values[0].Key.GetToken().Position.Column - fresh.Key.GetToken().Position.Column)
	}
	if i < 0 {
		m.Values = append(m.Values, fresh)
		return nil
	}
	return replaceValue(m.Values[i], fresh.Value)
}

// replaceValue keeps the comment beside a value, and the entries of a list.
func replaceValue(entry *ast.MappingValueNode, value ast.Node) error {
	added, isList := value.(*ast.SequenceNode)
	switch old := entry.Value.(type) {
	case *ast.NullNode:
	case *ast.SequenceNode:
		old.Merge(added)
		return nil
	default:
		if isList {
			return fmt.Errorf("%s is not written as a list; add the rule by hand", entry.Key)
		}
		if err := value.SetComment(old.GetComment()); err != nil {
			return err
		}
	}
	entry.Value = value
	return nil
}

// unsetIn also removes the mappings that it leaves empty.
func unsetIn(m *ast.MappingNode, parts []string) bool {
	i := find(m, parts[0])
	if i < 0 {
		return false
	}
	if len(parts) > 1 {
		inner, ok := m.Values[i].Value.(*ast.MappingNode)
		if !ok || !unsetIn(inner, parts[1:]) {
			return false
		}
		if len(inner.Values) > 0 {
			return true
		}
	}
	m.Values = slices.Delete(m.Values, i, i+1)
	return true
}
