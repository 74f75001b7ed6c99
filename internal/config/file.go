package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	"tenon/internal/textfile"
	"tenon/internal/yamlfile"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

const (
	fileVersion  = "1"
	maxFileBytes = 1 << 20
)

// A file is a settings file that is being read into a layer.
type file struct {
	path    string
	anchors map[string]ast.Node
}

// readFile returns the settings in a YAML file, which need not exist.
func readFile(path string) (layer, error) {
	info, err := os.Stat(path)
	if _, noEntry := os.Lstat(path); errors.Is(noEntry, fs.ErrNotExist) {
		return layer{}, nil
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileBytes) {
		return layer{}, fmt.Errorf("%s: settings must be a plain file of at most 1 MiB", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return layer{}, err
	}
	return parse(path, data)
}

// parseYAML takes any Unicode encoding that a byte order mark declares, and CRLF.
func parseYAML(path string, data []byte, mode parser.Mode) (*ast.File, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	parsed, err := yamlfile.Parse(text, mode)
	if syntax, ok := errors.AsType[yamlfile.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: not valid YAML: %s", path, syntax.Line, syntax.Message)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return parsed, nil
}

func parse(path string, data []byte) (l layer, err error) {
	parsed, err := parseYAML(path, data, 0)
	if err != nil {
		return l, err
	}
	f := file{path, map[string]ast.Node{}}
	for _, doc := range parsed.Docs {
		if err := f.readTop(doc.Body, &l); err != nil {
			return l, err
		}
	}
	return l, nil
}

func (f file) readTop(node ast.Node, l *layer) error {
	return f.eachKey(node, func(key string, at, value ast.Node) error {
		if strings.EqualFold(key, "version") {
			if v := value.GetToken().Value; v != fileVersion {
				return f.errorAt(at, fmt.Errorf("version %s is not known; this tenon reads version %s", v, fileVersion))
			}
			return nil
		}
		if strings.EqualFold(key, "permissions") { // where Claude Code has its rules
			return f.readTop(value, l)
		}
		field, err := f.readField(reflect.ValueOf(&l.Settings).Elem(), key, at, value)
		again := slices.ContainsFunc(l.set, func(set reflect.StructField) bool { return set.Name == field.Name })
		if _, blank := value.(*ast.NullNode); !blank && !again {
			l.set = append(l.set, field)
		}
		return err
	})
}

func (f file) readField(into reflect.Value, key string, at, value ast.Node) (reflect.StructField, error) {
	field, err := fieldOf(into.Type(), key)
	if err != nil {
		return field, f.errorAt(at, err)
	}
	return field, f.read(into.FieldByIndex(field.Index), field.Tag, value)
}

func (f file) read(into reflect.Value, tag reflect.StructTag, node ast.Node) error {
	switch n := node.(type) {
	case *ast.NullNode:
		return nil
	case *ast.AnchorNode:
		err := f.read(into, tag, n.Value)
		f.anchors[n.Name.GetToken().Value] = n.Value // only now, so that it cannot hold itself
		return err
	case *ast.AliasNode:
		if target, ok := f.anchors[n.Value.GetToken().Value]; ok {
			return f.read(into, tag, target)
		}
	}
	if rules, ok := into.Addr().Interface().(*[]Rule); ok {
		return f.readRules(rules, node)
	}
	switch n := node.(type) {
	case *ast.LiteralNode:
		return f.errorAt(n, assign(into, tag, n.Value.Value))
	case *ast.AliasNode:
		return f.errorAt(n, errors.New("this alias has no anchor before it"))
	case ast.ScalarNode:
		return f.errorAt(n, assign(into, tag, n.GetToken().Value))
	}
	switch into.Kind() {
	case reflect.Slice:
		if list, ok := node.(*ast.SequenceNode); ok {
			for _, item := range list.Values {
				if err := f.read(into, tag, item); err != nil {
					return err
				}
			}
			return nil
		}
	case reflect.Struct:
		return f.eachKey(node, func(key string, at, value ast.Node) error {
			_, err := f.readField(into, key, at, value)
			return err
		})
	case reflect.Map:
		into.Set(reflect.MakeMap(into.Type()))
		return f.eachKey(node, func(key string, _, value ast.Node) error {
			entry := reflect.New(into.Type().Elem()).Elem()
			err := f.read(entry, "", value)
			into.SetMapIndex(reflect.ValueOf(key), entry)
			return err
		})
	}
	return f.errorAt(node, errors.New("one value is expected here; put it in quotes if it holds punctuation"))
}

// readRules appends a list of rules, or a single one.
func (f file) readRules(rules *[]Rule, node ast.Node) error {
	entries := []ast.Node{node}
	if list, ok := node.(*ast.SequenceNode); ok {
		entries = list.Values
	}
	for _, entry := range entries {
		rule := Rule{Source: fmt.Sprintf("%s:%d", f.path, entry.GetToken().Position.Line)}
		into := reflect.ValueOf(&rule.Text)
		if _, long := entry.(ast.MapNode); long {
			into = reflect.ValueOf(&rule)
		}
		if err := f.read(into.Elem(), "", entry); err != nil {
			return err
		}
		*rules = append(*rules, rule)
	}
	return nil
}

func (f file) eachKey(node ast.Node, visit func(key string, at, value ast.Node) error) error {
	if _, blank := node.(*ast.NullNode); blank || node == nil {
		return nil
	}
	mapping, ok := node.(ast.MapNode)
	if !ok {
		return f.errorAt(node, errors.New(`lines of the form "key: value" are expected here`))
	}
	for entries := mapping.MapRange(); entries.Next(); {
		if err := visit(entries.Key().GetToken().Value, entries.Key(), entries.Value()); err != nil {
			return err
		}
	}
	return nil
}

func (f file) errorAt(node ast.Node, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s:%d: %w", f.path, node.GetToken().Position.Line, err)
}
