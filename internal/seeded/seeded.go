// Package seeded runs property tests the same way every time.
package seeded

import (
	"flag"
	"strconv"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// The flags -rapid.seed and -rapid.checks override the defaults that Check sets.
var given = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { names[f.Name] = true })
	return names
})

// Check tries a property on a number of cases from a fixed seed. Tests that use
// it must not run in parallel, as rapid is configured through flags.
func Check(t *testing.T, cases int, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]int{"rapid.seed": 1, "rapid.checks": cases} {
		if !given()[name] {
			_ = flag.Set(name, strconv.Itoa(value))
		}
	}
	rapid.Check(t, property)
}
