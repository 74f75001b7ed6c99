package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// An Entry is one value of the settings, under its dotted key. A list has one for each item.
type Entry struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Entries lists the settings that are not at their defaults.
func (s Settings) Entries() []Entry { return flatten("", reflect.ValueOf(s), false) }

// flatten lists the values below v. It leaves out zero values, unless keep says that v was set.
func flatten(key string, v reflect.Value, keep bool) (entries []Entry) {
	if v.IsZero() && !keep {
		return nil
	}
	below := func(name string) string { return strings.TrimPrefix(key+"."+name, ".") }
	switch v.Kind() {
	case reflect.Pointer:
		return flatten(key, v.Elem(), true)
	case reflect.Slice:
		for _, item := range v.Seq2() {
			entries = append(entries, Entry{key, fmt.Sprint(item.Interface())})
		}
	case reflect.Map:
		for _, name := range slices.SortedFunc(v.Seq(), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) }) {
			entries = append(entries, flatten(below(name.String()), v.MapIndex(name), false)...)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			entries = append(entries, flatten(below(field.Tag.Get("key")), value, false)...)
		}
	default:
		entries = []Entry{{key, fmt.Sprint(v.Interface())}}
	}
	return entries
}

// splitKey checks a dotted key, and returns its parts as the settings spell them.
// The name of a host or model may hold dots itself.
func splitKey(key string) (parts []string, t reflect.Type, err error) {
	for t = reflect.TypeFor[Settings](); key != ""; {
		switch dot := strings.LastIndexByte(key, '.'); {
		case t.Kind() == reflect.Struct:
			var name string
			name, key, _ = strings.Cut(key, ".")
			field, err := fieldOf(t, name)
			if err != nil {
				return nil, nil, err
			}
			parts, t = append(parts, field.Tag.Get("key")), field.Type
		case t.Kind() != reflect.Map:
			return nil, nil, fmt.Errorf("%s has no keys below it", strings.Join(parts, "."))
		case dot < 1:
			key = ""
		default:
			parts, t, key = append(parts, key[:dot]), t.Elem(), key[dot+1:]
		}
	}
	switch t.Kind() {
	case reflect.Map:
		return nil, nil, fmt.Errorf("name one value, as in %s.NAME.context_window", parts[0])
	case reflect.Struct:
		return nil, nil, fmt.Errorf("name one value, as in %s", strings.Join(append(parts, t.Field(0).Tag.Get("key")), "."))
	}
	return parts, t, nil
}

// Get returns the values of a dotted key: none if it is at its default.
func (s Settings) Get(key string) (values []string, err error) {
	parts, _, err := splitKey(key)
	for _, e := range s.Entries() {
		if e.Key == strings.Join(parts, ".") {
			values = append(values, e.Value)
		}
	}
	return values, err
}
