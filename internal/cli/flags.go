package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tenon/internal/app"
	"tenon/internal/config"
)

// refuseEmpty keeps an unset shell variable from passing for a flag that was left out.
func refuseEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if !cmd.Flags().Changed(name) {
			continue
		}
		value := cmd.Flag(name).Value
		values := []string{value.String()}
		if list, ok := value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		if len(values) == 0 || slices.ContainsFunc(values, func(v string) bool { return strings.TrimSpace(v) == "" }) {
			return fmt.Errorf("--%s is empty; give it a value or leave it out", name)
		}
	}
	return nil
}

// addSettings makes flags of the chosen settings.
func addSettings(flags *pflag.FlagSet, o *app.Options, chosen func(key string) bool) {
	o.Flags = map[string]string{}
	for _, key := range config.Keys() {
		set := func(value string) error {
			if earlier, ok := o.Flags[key.Name]; ok && key.Repeats {
				value = earlier + "\n" + value
			}
			o.Flags[key.Name] = value
			return nil
		}
		switch {
		case !chosen(key.Name):
		case key.Value == "":
			flags.BoolFunc(key.Flag(), key.Help, set)
		default:
			flags.Var(setting{key.Value, set, func() string { return o.Flags[key.Name] }}, key.Flag(), key.Help)
		}
	}
}

func addPermissions(flags *pflag.FlagSet, o *app.Options) {
	flags.BoolVarP(&o.Yes, "yes", "y", false, "allow risky calls too; the floor, your rules and the sandbox still hold")
	addTrust(flags, o)
}

func addTrust(flags *pflag.FlagSet, o *app.Options) {
	flags.BoolVar(&o.TrustProject, "trust-project", false, "take hosts, commands and allow rules from the project's settings")
	flags.BoolVar(&o.TrustProject, "trust-hooks", false, "")
	hide(flags.Lookup("trust-hooks"))
}

// A setting is a flag whose text package config parses.
type setting struct {
	takes string
	set   func(string) error
	get   func() string
}

func (s setting) Set(value string) error { return s.set(value) }
func (s setting) Type() string           { return s.takes }
func (s setting) String() string         { return s.get() }

func hide(flag *pflag.Flag) { flag.Hidden = true }
