package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Sources are where settings come from, strongest first.
type Sources struct {
	// Flags holds the flags that were given, by key.
	Flags  map[string]string
	Getenv func(string) string
	// ProjectFile's trusted keys count only if Trusts accepts them, as Claims spells them.
	ProjectFile string
	Trusts      func(claims []string) bool
	UserFile    string
	// Rules are those of bundles.
	Rules []RuleFile
}

// Value returns what a flag, or else a variable, sets key to.
func (s Sources) Value(key string) (text string, ok bool) {
	if text, ok = s.Flags[key]; ok {
		return text, true
	}
	text = s.Getenv(Key{Name: key}.Variable())
	return text, text != ""
}

// Given reports whether a flag or a variable sets key.
func (s Sources) Given(key string) bool {
	_, ok := s.Value(key)
	return ok
}

// Load merges all sources. The warning, if there is one, names the project's
// settings that were ignored.
func Load(from Sources) (s Settings, warning string, err error) {
	user, userErr := readFile(from.UserFile)
	project, projectErr := readFile(from.ProjectFile)
	variables, variableErr := readScalars(func(k Key) (source, text string, ok bool) {
		text = from.Getenv(k.Variable())
		return k.Variable(), text, text != ""
	})
	flags, flagErr := readScalars(func(k Key) (source, text string, ok bool) {
		text, ok = from.Flags[k.Name]
		return "--" + k.Flag(), text, ok
	})
	if err := errors.Join(userErr, projectErr, variableErr, flagErr); err != nil {
		return s, "", err
	}
	warnings := []string{from.distrust(&project, from.ProjectFile)}
	layers := []*layer{&user, &project, &variables, &flags}
	for _, file := range from.Rules {
		rules, err := file.read()
		if err != nil {
			return s, "", err
		} else if layers = append(layers, &rules); file.Foreign {
			warnings = append(warnings, from.distrust(&rules, file.Path))
		}
	}
	if !from.Given("provider") && variables.BaseURL+flags.BaseURL != "" {
		// A one-off address must not get the key of the provider in a file.
		user.Provider, project.Provider = "", ""
	}
	for _, l := range layers {
		// A variable's address goes with a flag's provider, as both are given for this once.
		other := s.Provider != "" || s.BaseURL != "" && variables.BaseURL == ""
		if other && l.Provider != "" && !strings.EqualFold(l.Provider, s.Provider) {
			// These described the other host, whose address must not get this one's key.
			s.BaseURL, s.API, s.Model, s.ContextWindow = "", "", "", 0
		}
		if err := l.applyTo(&s); err != nil {
			return s, "", err
		}
	}
	for i, rules := range []*[]Rule{&s.Allow, &s.Ask, &s.Deny} {
		for text := range strings.FieldsFuncSeq(from.Flags[ruleLists[i]], func(r rune) bool { return r == '\n' }) {
			*rules = append(*rules, Rule{Text: text, Source: "this session"})
		}
	}
	return s, strings.Join(slices.DeleteFunc(warnings, func(w string) bool { return w == "" }), "; "), nil
}

// distrust drops what a project's file is not trusted with, and returns a warning if there is any.
func (s Sources) distrust(l *layer, path string) string {
	if claims := l.claims(); len(claims) == 0 || s.Trusts(claims) {
		return ""
	}
	return fmt.Sprintf("ignored %s in %s, which is not trusted as it stands: see tenon policy trust, or pass --trust-project", strings.Join(l.dropTrusted(), ", "), path)
}

// A layer is the settings of one source, with the fields that it sets.
type layer struct {
	Settings
	set []reflect.StructField
}

func readScalars(get func(Key) (source, text string, ok bool)) (layer, error) {
	var l layer
	settings := reflect.ValueOf(&l.Settings).Elem()
	for _, key := range Keys() {
		source, text, ok := get(key)
		if !ok {
			continue
		}
		field, _ := fieldOf(settings.Type(), key.Name)
		if err := assign(settings.FieldByIndex(field.Index), field.Tag, text); err != nil {
			return l, fmt.Errorf("%s: %w", source, err)
		}
		l.set = append(l.set, field)
	}
	return l, nil
}

// Claims returns what a project's settings file asks to be trusted with, as lines "key: value".
func Claims(projectFile string) ([]string, error) {
	l, err := readFile(projectFile)
	return l.claims(), err
}

func (l layer) claims() (lines []string) {
	for _, field := range l.set {
		if _, trusted := field.Tag.Lookup("trusted"); trusted {
			for _, e := range flatten(field.Tag.Get("key"), reflect.ValueOf(l.Settings).FieldByIndex(field.Index), true) {
				lines = append(lines, fmt.Sprintf("%s: %q", e.Key, e.Value))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

// dropTrusted unsets the keys that need trust, and returns them.
func (l *layer) dropTrusted() (keys []string) {
	l.set = slices.DeleteFunc(l.set, func(field reflect.StructField) bool {
		_, trusted := field.Tag.Lookup("trusted")
		if trusted {
			keys = append(keys, field.Tag.Get("key"))
			reflect.ValueOf(&l.Settings).Elem().FieldByIndex(field.Index).SetZero()
		}
		return trusted
	})
	return keys
}

func (l layer) applyTo(s *Settings) error {
	switch {
	case l.Verify != "" && l.NoVerify:
		return errors.New("verify and no-verify contradict each other; give one of them")
	case l.Verify != "":
		s.NoVerify = false
	case l.NoVerify:
		s.Verify = ""
	}
	for _, field := range l.set {
		merge(reflect.ValueOf(s).Elem().FieldByIndex(field.Index), reflect.ValueOf(l.Settings).FieldByIndex(field.Index))
	}
	return nil
}

// merge adds to lists, maps and groups of keys, and replaces all else.
func merge(to, from reflect.Value) {
	switch {
	case to.Kind() == reflect.Slice:
		to.Set(reflect.AppendSlice(to, from))
	case to.Kind() == reflect.Map && !to.IsNil():
		for name, entry := range from.Seq2() {
			to.SetMapIndex(name, entry)
		}
	case to.Kind() == reflect.Struct && to.Type() != reflect.TypeFor[Route]():
		for i := range to.NumField() {
			if !from.Field(i).IsZero() {
				merge(to.Field(i), from.Field(i))
			}
		}
	default:
		to.Set(from)
	}
}
