package memory

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tenon/internal/gittest"
	"tenon/internal/workspace"
)

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? `)

// touched asks git, which is the independent judge, whether a diff changes a span's lines.
func touched(diff string, s Span) bool {
	_, own, found := strings.Cut(diff, "\ndiff --git a/"+s.Path+" b/")
	own, _, _ = strings.Cut(own, "\ndiff --git ")
	return found && slices.ContainsFunc(hunkHeader.FindAllStringSubmatch(own, -1), func(hunk []string) bool {
		from, _ := strconv.Atoi(hunk[1])
		count, err := strconv.Atoi(hunk[2])
		if err != nil {
			count = 1
		}
		return count == 0 && s.From <= from && from < s.To || count > 0 && from <= s.To && s.From < from+count
	})
}

// BenchmarkRealHistory walks the last 200 commits of the repository in TENON_BENCH_REPO. At every
// tenth it cites 50 spans, in files that later commits change, and at each it checks them all.
func BenchmarkRealHistory(b *testing.B) {
	source := os.Getenv("TENON_BENCH_REPO")
	if source == "" {
		b.Skip("set TENON_BENCH_REPO to a repository with 200 commits")
	}
	root := gittest.Folder(b, b.TempDir(), fmt.Sprintf("git clone -q %q .", source))
	git := func(args string) string { return gittest.Sh(b, root, "git "+args) }
	commits, random := strings.Fields(git("rev-list --first-parent --reverse -201 HEAD")), rand.New(rand.NewPCG(1, 2))
	var spans []Span
	type outcome struct{ touched, fresh bool }
	checks, disputed := map[outcome]int{}, map[int]bool{}
	moved := map[int]bool{}
	words := func(commit string, s Span) []string {
		return strings.Fields(git(fmt.Sprintf("show %s:%q | sed -n %d,%dp", commit, s.Path, s.From, s.To)))
	}
	for i, commit := range commits {
		git("checkout -qf " + commit)
		m := &Memory{Workspace: workspace.Open(b.Context(), root, gittest.Env())}
		c, diffs := m.checker(b.Context()), map[string]string{}
		for n, s := range spans {
			if diffs[s.Commit] == "" {
				diffs[s.Commit] = "\n" + git("diff -U0 -M -b --histogram "+s.Commit)
			}
			now := s
			o := outcome{touched(diffs[s.Commit], s), c.span(&now) == ""}
			if o.touched == o.fresh && !disputed[n] {
				disputed[n] = true
				fmt.Printf("%+v: %s of %.8s is %s of %.8s\n", o, s, s.Commit, now, commit)
			}
			// To a diff, lines that have moved are touched too.
			if o.touched && o.fresh && slices.Equal(words(s.Commit, s), words(commit, now)) {
				moved[n] = true
			} else {
				checks[o]++
			}
		}
		if i%10 == 0 && i < len(commits)-1 {
			names := strings.Fields(git("log --format= --name-only " + commit + ".." + commits[len(commits)-1]))
			for tries, want := 0, len(spans)+50; len(spans) < want && len(names) > 0 && tries < 10_000; tries++ {
				name := names[random.IntN(len(names))]
				if file := c.file(name); file.err == nil && len(file.Lines) > 0 {
					from := 1 + random.IntN(len(file.Lines))
					if s, err := m.cite(Citation{Path: name, From: from, To: min(len(file.Lines), from+random.IntN(15))}); err == nil {
						spans = append(spans, s)
					}
				}
			}
		}
	}
	changed, untouched := checks[outcome{true, true}]+checks[outcome{true, false}], checks[outcome{false, true}]+checks[outcome{false, false}]
	b.Logf("%d commits, %d spans; of %d checks of changed spans %d say fresh; of %d of untouched ones %d say stale; %d spans that a diff touches are there word for word",
		len(commits)-1, len(spans), changed, checks[outcome{true, true}], untouched, checks[outcome{false, false}], len(moved))
}
