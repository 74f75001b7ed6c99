package wiring

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlFormat is TOML. The keys that it writes must be bare ones.
type tomlFormat struct{}

func (tomlFormat) decode(text string) (map[string]any, error) {
	doc := map[string]any{}
	err := toml.Unmarshal([]byte(text), &doc)
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := fault.Position()
		err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return doc, err
}

// A statement is a table's header, or a key with its value.
type statement struct {
	// key is the whole key, of which a header above has given the first few parts.
	key    []string
	given  int
	header bool
	// from and to span it. A value starts at valueAt.
	from, valueAt, to int
	// inline is set if its value is an inline table, and inside if it is in one.
	inline, inside bool
}

func statements(text string) (all []statement, err error) {
	var p unstable.Parser
	var table []string
	for p.Reset([]byte(text)); p.NextExpression(); {
		if all = append(all, statementsOf(text, p.Expression(), table, false)...); all[len(all)-1].header {
			table = all[len(all)-1].key
		}
	}
	return all, p.Error()
}

func statementsOf(text string, node *unstable.Node, table []string, inside bool) []statement {
	s := statement{from: -1, header: node.Kind != unstable.KeyValue, inside: inside}
	if !s.header {
		s.key, s.given = slices.Clone(table), len(table)
	}
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		if s.key, s.to = append(s.key, string(part.Data)), int(part.Raw.Offset+part.Raw.Length); s.from < 0 {
			s.from = int(part.Raw.Offset)
		}
	}
	if s.header {
		return []statement{s}
	}
	s.valueAt = len(text) - len(strings.TrimLeft(text[s.to:], " \t="))
	s.to, s.inline = int(node.Raw.Offset+node.Raw.Length), node.Value().Kind == unstable.InlineTable
	all := []statement{s}
	for members := node.Value().Children(); s.inline && members.Next(); {
		all = append(all, statementsOf(text, members.Node(), s.key, true)...)
	}
	return all
}

func hasPrefix(key, prefix []string) bool {
	return len(key) >= len(prefix) && slices.Equal(key[:len(prefix)], prefix)
}

// lineEnd returns where the line that has a place ends, after its line end.
func lineEnd(text string, place int) int {
	if i := strings.IndexByte(text[place:], '\n'); i >= 0 {
		return place + i + 1
	}
	return len(text)
}

func (tomlFormat) set(text string, table []string, f field) (string, error) {
	all, err := statements(text)
	key, end := append(slices.Clone(table), f.key), newline(text)
	assignment := func(given int) string { return strings.Join(key[given:], ".") + " = " + literal(f.value) }
	insert := func(place int, lines string) (string, error) {
		if place > 0 && text[place-1] != '\n' {
			lines = end + lines
		}
		return text[:place] + lines + end + text[place:], err
	}
	if i := slices.IndexFunc(all, func(s statement) bool { return !s.header && slices.Equal(s.key, key) }); i >= 0 {
		return text[:all[i].valueAt] + literal(f.value) + text[all[i].to:], err
	}
	// The innermost place that already has a part of the table takes the field.
	for _, s := range slices.Backward(all) {
		switch {
		case s.inline && hasPrefix(table, s.key) && strings.TrimSpace(text[s.valueAt+1:s.to-1]) == "":
			return text[:s.valueAt] + "{ " + assignment(len(s.key)) + " }" + text[s.to:], err
		case s.inline && hasPrefix(table, s.key):
			return text[:s.valueAt+1] + " " + assignment(len(s.key)) + "," + text[s.valueAt+1:], err
		case s.header && slices.Equal(s.key, table):
			return insert(lineEnd(text, s.to), assignment(len(table)))
		case !s.header && !s.inside && s.given <= len(table) && hasPrefix(s.key, table):
			return insert(lineEnd(text, s.to), assignment(s.given))
		}
	}
	header := "[" + strings.Join(table, ".") + "]" + end
	if text != "" {
		header = end + header
	}
	return insert(len(text), header+assignment(len(table)))
}

// remove takes out whole statements. Lines of comment between them stay.
func (tomlFormat) remove(text string, key []string) (string, error) {
	for {
		all, err := statements(text)
		slices.Reverse(all) // a header goes after its keys
		i := slices.IndexFunc(all, func(s statement) bool { return hasPrefix(s.key, key) && (!s.inside || s.given < len(key)) })
		if err != nil || i < 0 {
			return text, err
		}
		text = all[i].cut(text)
	}
}

func (s statement) cut(text string) string {
	if s.inside {
		before, after := text[:s.from], strings.TrimLeft(text[s.to:], " \t")
		if rest, ok := strings.CutPrefix(after, ","); ok {
			return before + strings.TrimLeft(rest, " \t")
		}
		return strings.TrimSuffix(strings.TrimRight(before, " \t"), ",") + text[s.to:]
	}
	before, end := text[:strings.LastIndexByte(text[:s.from], '\n')+1], newline(text)
	if s.header && strings.HasSuffix(before, "\n"+end) {
		before = strings.TrimSuffix(before, end) // the blank line that set it off
	}
	return before + text[lineEnd(text, s.to):]
}
