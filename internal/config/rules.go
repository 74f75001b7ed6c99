package config

import (
	"fmt"
	"slices"
)

// A RuleFile has rules that add to those of the settings, and no other key. It need not exist.
type RuleFile struct {
	Path string
	// Foreign marks one of the project's, whose allow rules need trust.
	Foreign bool
}

func (f RuleFile) read() (layer, error) {
	l, err := readFile(f.Path)
	for _, field := range l.set {
		if key := field.Tag.Get("key"); !slices.Contains(ruleLists, key) && key != "protect" {
			return layer{}, fmt.Errorf("%s: %s is a setting; this file can have only allow, ask, deny and protect", f.Path, key)
		}
	}
	return l, err
}

// Read returns the rules, as settings, and what of them needs trust.
func (f RuleFile) Read() (rules Settings, claims []string, err error) {
	l, err := f.read()
	return l.Settings, l.claims(), err
}
