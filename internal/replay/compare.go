package replay

import (
	"regexp"
	"strings"
	"sync"
)

// passing matches what differs between two runs of the same command: durations, times,
// hashes and addresses, and the names of saved outputs.
var passing = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\(cached\)|\b\d+(?:\.\d+)? ?(?:[nµm]?s|seconds)\b|\b\d\d:\d\d(?::\d\d(?:\.\d+)?)?|\b(?:0x)?[0-9a-f]{7,64}\b|saved output in .*`)
})

// steady returns a result without what passes, and without the path of its workspace.
func steady(text, root string) string {
	return passing().ReplaceAllString(strings.ReplaceAll(text, root, "ROOT"), "…")
}

// differ keeps a few lines of each text, from the first that differs.
func differ(what, recorded, replayed string) *Divergence {
	const shown = 5
	was, now := strings.Split(recorded, "\n"), strings.Split(replayed, "\n")
	for len(was) > 1 && len(now) > 1 && was[0] == now[0] {
		was, now = was[1:], now[1:]
	}
	return &Divergence{What: what, Recorded: strings.Join(was[:min(len(was), shown)], "\n"), Replayed: strings.Join(now[:min(len(now), shown)], "\n")}
}
