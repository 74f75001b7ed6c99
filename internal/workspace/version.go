package workspace

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// The oldest git that has --config-env and log --diff-merges.
const oldestMajor, oldestMinor = 2, 31

// GitVersion returns git's own words for its version, which are "" if it does not run,
// and an error if it is too old.
func GitVersion() (string, error) { return gitVersion() }

var gitVersion = sync.OnceValues(func() (string, error) {
	out, _ := exec.Command("git", "version").Output()
	words := strings.TrimSpace(string(out))
	var major, minor int
	if n, _ := fmt.Sscanf(words, "git version %d.%d", &major, &minor); n == 2 && slices.Compare([]int{major, minor}, []int{oldestMajor, oldestMinor}) < 0 {
		return words, fmt.Errorf("%s is too old; install git %d.%d or later", words, oldestMajor, oldestMinor)
	}
	return words, nil
})

// gitFailure words a failed run. The version is asked for only now, so that a start does not pay for it.
func gitFailure(name string, err error, stderr []byte) error {
	const fatal = 128 // from here on, a status is no answer to a question
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() >= fatal {
		if _, old := GitVersion(); old != nil {
			first, _, _ := strings.Cut(string(stderr), "\n") // the usage follows
			return fmt.Errorf("git %s: %w: %s (%w)", name, err, first, old)
		}
	}
	return fmt.Errorf("git %s: %w: %s", name, err, stderr)
}
