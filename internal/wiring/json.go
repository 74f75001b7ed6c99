package wiring

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"tenon/internal/jsonfile"
)

// jsonFormat is JSON, with or without comments and trailing commas.
type jsonFormat struct {
	// unique refuses a repeated key. Otherwise the last counts, as it does for other agents.
	unique bool
}

// parseJSON takes a text with no value in it for an empty object, and allows a comment to end it.
func parseJSON(text string) (root hujson.Value, err error) {
	if root, err = jsonfile.Parse(text); err == nil {
		return root, nil
	}
	if strings.TrimSpace(text) != "" && !strings.HasSuffix(text, "\n") {
		text += newline(text)
	}
	if empty, emptyErr := hujson.Parse([]byte(text + "{}" + newline(text))); emptyErr == nil {
		return empty, nil
	}
	return root, err
}

func (f jsonFormat) decode(text string) (doc map[string]any, err error) {
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	} else if root.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	root.AfterExtra = nil
	if root.Standardize(); f.unique {
		if err := jsonfile.Check(root.String()); err != nil {
			return nil, err
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(root.Pack()))
	decoder.UseNumber()
	return doc, decoder.Decode(&doc)
}

// member returns the place of the last member of a name, which is the one that counts, or -1.
func member(object *hujson.Object, name string) int {
	for i, m := range slices.Backward(object.Members) {
		if m.Name.Value.(hujson.Literal).String() == name {
			return i
		}
	}
	return -1
}

func (jsonFormat) set(text string, table []string, f field) (string, error) {
	root, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	value, end, step := &root, newline(text), "  "
	if members := root.Value.(*hujson.Object).Members; len(members) > 0 {
		step = cmp.Or(indentOf(members[0].Name.BeforeExtra), step)
	}
	for depth, name := range append(slices.Clone(table), f.key) {
		object, ok := value.Value.(*hujson.Object)
		if !ok {
			return "", errors.New(table[depth-1] + " is not an object")
		}
		if member(object, name) < 0 {
			add(object, name, end+strings.Repeat(step, depth), step)
		}
		value = &object.Members[member(object, name)].Value
	}
	parsed, err := hujson.Parse([]byte(literal(f.value)))
	value.Value = parsed.Value
	return string(root.Pack()), err
}

func indentOf(extra hujson.Extra) string {
	if i := bytes.LastIndexByte(extra, '\n'); i >= 0 && len(bytes.TrimSpace(extra[i:])) == 0 {
		return string(extra[i+1:])
	}
	return ""
}

// add ends an object with an empty one. The margin starts a line at the object's own depth.
func add(object *hujson.Object, name, margin, step string) {
	// Comments after the last member stay with it.
	comments := bytes.TrimRight(object.AfterExtra, " \t\r\n")
	if object.AfterExtra = object.AfterExtra[len(comments):]; len(object.Members) == 0 && !bytes.Contains(object.AfterExtra, []byte("\n")) {
		object.AfterExtra = hujson.Extra(margin)
	}
	added := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: slices.Concat(comments, []byte(margin+step)), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: &hujson.Object{}},
	}
	if hasTrailingComma(object) {
		added.Value.AfterExtra = hujson.Extra{}
	}
	object.Members = append(object.Members, added)
}

// hasTrailingComma reads hujson's mark for one: the last value's AfterExtra is not nil.
func hasTrailingComma(object *hujson.Object) bool {
	return len(object.Members) > 0 && object.Members[len(object.Members)-1].Value.AfterExtra != nil
}

func (jsonFormat) remove(text string, key []string) (string, error) {
	root, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	object, name := root.Value.(*hujson.Object), key[len(key)-1]
	for _, parent := range key[:len(key)-1] {
		i := member(object, parent)
		if i < 0 || object.Members[i].Value.Value.Kind() != '{' {
			return text, nil
		}
		object = object.Members[i].Value.Value.(*hujson.Object)
	}
	for i := member(object, name); i >= 0; i = member(object, name) {
		drop(object, i)
	}
	return string(root.Pack()), nil
}

// drop removes a member, and keeps the comments before it.
func drop(object *hujson.Object, i int) {
	comments, trailing := bytes.TrimRight(object.Members[i].Name.BeforeExtra, " \t\r\n"), hasTrailingComma(object)
	gap := object.Members[i].Name.BeforeExtra[len(comments):]
	object.Members = slices.Delete(object.Members, i, i+1)
	next := &object.AfterExtra
	if i < len(object.Members) {
		next = &object.Members[i].Name.BeforeExtra
	}
	if !hujson.Extra(comments).IsValid() && !bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) {
		comments = slices.Concat(comments, gap) // which ends a line comment
	}
	*next = slices.Concat(comments, *next)
	switch {
	case len(object.Members) == 0 && len(bytes.TrimSpace(*next)) == 0:
		*next = nil
	case i == len(object.Members) && i > 0:
		last := &object.Members[i-1].Value
		if !trailing {
			*next, last.AfterExtra = slices.Concat(last.AfterExtra, *next), nil
		} else if last.AfterExtra == nil {
			last.AfterExtra = hujson.Extra{}
		}
	}
}
