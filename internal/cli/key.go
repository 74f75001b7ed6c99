package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"tenon/internal/app"
	"tenon/internal/keystore"
	"tenon/internal/provider"
)

func newKey(sys System) *cobra.Command {
	cmd := group("key", "Store providers' keys")
	// keyCommand passes on the variable of the provider that is named, if one is.
	keyCommand := func(use, short string, arguments int, run func(keys keystore.Store, variable string, out report) error) *cobra.Command {
		return siteCommand(sys, use, short, cobra.ExactArgs(arguments), func(site *app.Site, out report, args []string) error {
			keys, err := site.Keys()
			if err = errors.Join(err, site.Configure()); err != nil {
				return err
			}
			var variable string
			if arguments > 0 {
				if variable, err = provider.KeyVariable(site.Settings, args[0]); err != nil {
					return err
				}
			}
			return run(keys, variable, out)
		})
	}
	var set *cobra.Command
	set = keyCommand("set PROVIDER", "Store a key that is typed or piped in", 1, func(keys keystore.Store, variable string, out report) error {
		return setKey(set.Context(), keys, variable, out)
	})
	cmd.AddCommand(set, keyCommand("list", "Say which keys are stored, and where", 0, listKeys), keyCommand("delete PROVIDER", "Remove a stored key", 1, deleteKey))
	return cmd
}

func setKey(ctx context.Context, keys keystore.Store, variable string, out report) error {
	key, err := readKey(ctx, out.System, variable)
	if err != nil {
		return err
	}
	if words := strings.Fields(key); len(words) != 1 {
		return errors.New("give the key alone, as one word")
	}
	if err := keys.Set(variable, strings.TrimSpace(key)); err != nil {
		return err
	}
	return out.print(map[string]string{variable: keys.Place}, fmt.Sprintf("Stored %s in the %s.", variable, keys.Place))
}

// readKey never takes a key from the command line, where other users and the shell's history would see it.
func readKey(ctx context.Context, sys System, variable string) (string, error) {
	if !isTerminal(sys.Stdin) {
		return readStdin(ctx, sys, true)
	}
	fd := int(sys.Stdin.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer term.Restore(fd, state) //nolint:errcheck // brings the echo back after an interrupt
	fmt.Fprintf(sys.Stderr, "%s (not shown): ", variable)
	defer fmt.Fprintln(sys.Stderr)
	return unlessDone(ctx, func() (string, error) {
		key, err := term.ReadPassword(fd)
		return string(key), err
	})
}

func listKeys(keys keystore.Store, _ string, out report) error {
	places, err := keys.List()
	if err != nil {
		return err
	}
	var lines []string
	for _, variable := range slices.Sorted(maps.Keys(places)) {
		lines = append(lines, variable+": in the "+places[variable])
	}
	return out.print(places, lines...)
}

func deleteKey(keys keystore.Store, variable string, out report) error {
	if err := keys.Delete(variable); err != nil {
		return err
	}
	return out.print(map[string]string{"deleted": variable}, "Deleted "+variable+".")
}
