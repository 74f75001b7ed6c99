package config

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"tenon/internal/suggest"
)

// A Key describes one scalar setting.
type Key struct {
	Name, Help string
	// Value names what the key takes, for usage texts. It is "" for a switch.
	Value string
	// Repeats says that the key takes a List.
	Repeats bool
}

// Flag returns the key's name on the command line.
func (k Key) Flag() string { return strings.ReplaceAll(k.Name, "_", "-") }

// Variable returns the key's name in the environment.
func (k Key) Variable() string { return "TENON_" + strings.ToUpper(k.Name) }

// Keys lists the settings that are also flags and variables.
func Keys() []Key {
	var keys []Key
	for field := range reflect.TypeFor[Settings]().Fields() {
		key := Key{Name: field.Tag.Get("key"), Help: field.Tag.Get("help"), Value: field.Tag.Get("value")}
		key.Repeats = field.Type == reflect.TypeFor[List]()
		if choices := field.Tag.Get("oneof"); choices != "" {
			key.Help += ": " + strings.ReplaceAll(choices, " ", ", ")
		}
		if key.Help != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// Choices returns the values that a key can take, or nil if it takes any.
func Choices(key string) []string {
	if field, _ := fieldOf(reflect.TypeFor[Settings](), key); field.Tag.Get("oneof") != "" {
		return strings.Fields(field.Tag.Get("oneof"))
	}
	return nil
}

// ruleLists can be given to a live session as flags are, with a rule on each line.
var ruleLists = []string{"allow", "ask", "deny"}

// Settable reports whether Sources.Flags can have a key.
func Settable(key string) bool {
	return slices.Contains(ruleLists, key) || slices.ContainsFunc(Keys(), func(k Key) bool { return k.Name == key })
}

// fieldOf finds a struct's field by its key.
func fieldOf(t reflect.Type, key string) (reflect.StructField, error) {
	var known []string
	for field := range t.Fields() {
		name := field.Tag.Get("key")
		if name == "" {
			continue
		}
		if sameKey(name, key) {
			return field, nil
		}
		known = append(known, name)
	}
	return reflect.StructField{}, fmt.Errorf("unknown key %q; did you mean %q?", key, suggest.Nearest(key, known))
}

// sameKey overlooks letter case, and how words are joined.
func sameKey(a, b string) bool {
	plain := func(key string) string { return strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", "") }
	return strings.EqualFold(plain(a), plain(b))
}

// assign parses text into a scalar. Every source of settings ends here, so a
// value means the same in a flag, a variable and a file.
func assign(v reflect.Value, tag reflect.StructTag, text string) (err error) {
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	text = strings.TrimSpace(text)
	switch p := v.Addr().Interface().(type) {
	case *string:
		*p, err = parseChoice(text, strings.Fields(tag.Get("oneof")))
	case *List:
		err = p.add(text, strings.Fields(tag.Get("oneof")))
	case *Route:
		p.Model = text
	case *bool:
		*p, err = parseSwitch(text)
	case *Count:
		*p, err = ParseCount(text)
	case *float64:
		*p, err = parseAmount(strings.TrimPrefix(text, "$"))
	case *time.Duration:
		*p, err = ParseDuration(text)
	default:
		err = fmt.Errorf("%q stands where indented keys are expected", text)
	}
	return err
}

// add takes a comma in braces as part of a glob, as in *.{js,ts}.
func (l *List) add(text string, choices []string) error {
	depth := 0
	separates := func(r rune) bool {
		depth += strings.Count(string(r), "{") - strings.Count(string(r), "}")
		return r == '\n' || r == ',' && depth == 0
	}
	for item := range strings.FieldsFuncSeq(text, separates) {
		item, err := parseChoice(strings.TrimSpace(item), choices)
		if err != nil {
			return err
		}
		if item != "" {
			*l = append(*l, item)
		}
	}
	return nil
}

func parseChoice(text string, choices []string) (string, error) {
	if len(choices) == 0 || text == "" {
		return text, nil
	}
	if choice := strings.ToLower(text); slices.Contains(choices, choice) {
		return choice, nil
	}
	return "", fmt.Errorf("%q is not one of %s", text, strings.Join(choices, ", "))
}

func parseSwitch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

func parseAmount(text string) (float64, error) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || n < 0 || math.IsNaN(n) || n > 1e15 {
		return 0, fmt.Errorf("%q is not a number of 0 or more, such as 2.50", text)
	}
	return n, nil
}

// ParseCount reads a count as settings spell it.
func ParseCount(text string) (Count, error) {
	digits, scale := strings.ReplaceAll(strings.ToLower(text), "_", ""), 1.0
	if rest, ok := strings.CutSuffix(digits, "k"); ok {
		digits, scale = rest, 1e3
	} else if rest, ok := strings.CutSuffix(digits, "m"); ok {
		digits, scale = rest, 1e6
	}
	groups := strings.Split(digits, ",")
	// Without a suffix, 300.000 could be a thousands mark; so could the comma of 1,5k.
	ambiguous := scale == 1 && strings.Contains(digits, ".") ||
		slices.ContainsFunc(groups[1:], func(g string) bool { return len(g) != 3 })
	n, err := parseAmount(strings.Join(groups, ""))
	if err != nil || ambiguous {
		return 0, fmt.Errorf("%q is not a whole number of 0 or more, such as 300000 or 300k", text)
	}
	return Count(math.Round(n * scale)), nil
}

// ParseDuration takes a bare number as seconds.
func ParseDuration(text string) (time.Duration, error) {
	spelled := strings.ToLower(text)
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		spelled += "s"
	}
	d, err := time.ParseDuration(spelled)
	if days, ok := strings.CutSuffix(spelled, "d"); ok {
		d, err = time.ParseDuration(days + "h")
		d *= 24
	}
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a length of time, such as 90s, 10m or 30d", text)
	}
	return d, nil
}
