package fleet

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"tenon/internal/suggest"
	"tenon/internal/textfile"
	"tenon/internal/yamlfile"
)

// A Fault is a mistake in a file.
type Fault struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (f Fault) Error() string { return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message) }

// A form reads a YAML file by what each key is for, and gathers all that is wrong with it.
type form struct {
	path   string
	faults []Fault
}

// A field takes a key's value. Its error is put at the key's line.
type (
	field  func(ast.Node) error
	fields map[string]field
)

func (f *form) fault(line int, err error) {
	if err != nil {
		f.faults = append(f.faults, Fault{f.path, line, err.Error()})
	}
}

func (f *form) err() (err error) {
	for _, fault := range f.faults {
		err = errors.Join(err, fault)
	}
	return err
}

// read reports whether the file says anything.
func (f *form) read(top fields) bool {
	text, err := textfile.Read(f.path)
	var file *ast.File
	if err == nil {
		file, err = yamlfile.Parse(text, 0)
	}
	if syntax, ok := errors.AsType[yamlfile.SyntaxError](err); ok {
		f.fault(syntax.Line, errors.New("not valid YAML: "+syntax.Message))
		return true
	} else if err != nil {
		f.fault(1, err)
		return true
	}
	docs := slices.DeleteFunc(file.Docs, func(doc *ast.DocumentNode) bool { return doc.Body == nil })
	for _, doc := range docs {
		f.fault(line(doc.Body), f.record(top)(resolved(doc.Body)))
	}
	return len(docs) > 0
}

func line(n ast.Node) int { return n.GetToken().Position.Line }

// resolved replaces each alias with what it stands for.
func resolved(root ast.Node) ast.Node {
	anchors := map[string]ast.Node{}
	for _, n := range ast.Filter(ast.MappingValueType, root) {
		switch pair := n.(*ast.MappingValueNode); value := pair.Value.(type) {
		case *ast.AnchorNode:
			anchors[value.Name.String()], pair.Value = value.Value, value.Value
		case *ast.AliasNode:
			if target := anchors[value.Value.String()]; target != nil && !slices.Contains(ast.Filter(ast.MappingValueType, target), n) {
				pair.Value = target
			}
		}
	}
	return root
}

// each takes a mapping whose keys are the user's to choose. A key with no value counts as absent.
func (f *form) each(take func(key string, at int, value ast.Node) error) field {
	return func(n ast.Node) error {
		mapping, ok := n.(*ast.MappingNode)
		if !ok && n.Type() != ast.NullType {
			return errors.New("this takes lines of key: value, indented below it")
		} else if !ok {
			return nil
		}
		for _, pair := range mapping.Values {
			if pair.Key.IsMergeKey() {
				f.fault(line(pair.Key), f.each(take)(pair.Value))
			} else {
				f.fault(line(pair.Key), take(pair.Key.GetToken().Value, line(pair.Key), pair.Value))
			}
		}
		return nil
	}
}

func (f *form) record(known fields) field {
	return f.each(func(key string, _ int, value ast.Node) error {
		take := known[strings.ReplaceAll(strings.ToLower(key), "-", "_")]
		if take == nil {
			return fmt.Errorf("unknown key %q; did you mean %s?", key, suggest.Nearest(key, slices.Sorted(maps.Keys(known))))
		} else if value.Type() == ast.NullType {
			return nil
		} else if err := take(value); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		return nil
	})
}

// scalar gives a value as it is written, so that 1 and "1" are the same.
func scalar(take func(string) error) field {
	return func(n ast.Node) error {
		if block, ok := n.(*ast.LiteralNode); ok {
			n = block.Value
		}
		if _, ok := n.(ast.ScalarNode); !ok || n.Type() == ast.AliasType {
			return errors.New("this takes one value; put it in quotes")
		} else if text, ok := n.(*ast.StringNode); ok {
			return take(strings.TrimSpace(text.Value))
		}
		return take(n.GetToken().Value)
	}
}

func text(into *string) field { return scalar(func(value string) error { *into = value; return nil }) }

func oneOf(into *string, choices ...string) field {
	return scalar(func(value string) error {
		if *into = strings.ToLower(value); !slices.Contains(choices, *into) {
			return fmt.Errorf("%q is not one of %s", value, strings.Join(choices, ", "))
		}
		return nil
	})
}

func flag(into *bool) field {
	return func(n ast.Node) error {
		var word string
		err := oneOf(&word, "true", "false", "yes", "no", "on", "off")(n)
		*into = word == "true" || word == "yes" || word == "on"
		return err
	}
}

func list(into *[]string) field {
	return func(n ast.Node) (err error) {
		items := []ast.Node{n}
		if sequence, ok := n.(*ast.SequenceNode); ok {
			items = sequence.Values
		}
		*into = []string{}
		for _, item := range items {
			err = errors.Join(err, scalar(func(value string) error { *into = append(*into, value); return nil })(item))
		}
		return err
	}
}

func version(into *string) field {
	return scalar(func(value string) error {
		if *into = value; value != "1" {
			return fmt.Errorf("this tenon reads version 1, not %q; write version: \"1\", or upgrade", value)
		}
		return nil
	})
}
