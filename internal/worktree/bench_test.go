package worktree

import (
	"context"
	"flag"
	"testing"
	"time"

	"tenon/internal/gittest"
	"tenon/internal/workspace"
)

var repo = flag.String("repo", "", "the repository to make worktrees of, in place of one with 100 files")

// BenchmarkWorktree times the steps of an attempt that are not the model's.
func BenchmarkWorktree(b *testing.B) {
	dir, ctx := *repo, context.Background()
	if dir == "" {
		dir = gittest.Folder(b, b.TempDir(), "for i in $(seq 100); do seq $i > $i.txt; done"+gittest.Commit)
	}
	m := &Maker{Store: Store{b.TempDir(), b.TempDir()}, Session: "s", Origin: workspace.Open(ctx, dir, gittest.Env())}
	defer m.Origin.Close()
	spent := map[string]time.Duration{}
	step := func(name string, do func() error) {
		start := time.Now()
		if err := do(); err != nil {
			b.Fatal(err)
		}
		spent[name] += time.Since(start)
	}
	for b.Loop() {
		var base string
		var t *Tree
		step("snapshot", func() (err error) { base, err = m.snapshot(ctx); return err })
		step("open", func() (err error) { t, err = m.open(ctx, "bench", base, ""); return err })
		step("treeid", func() error { _, err := t.files.TreeID(ctx); return err })
		step("close", func() error { _, err := t.close(ctx); return err })
	}
	for name, d := range spent {
		b.ReportMetric(float64(d.Milliseconds())/float64(b.N), name+"-ms")
	}
}
