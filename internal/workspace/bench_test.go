package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"tenon/internal/gittest"
)

// BenchmarkWritingCommand sets the two scans around a command beside git status, in turns.
func BenchmarkWritingCommand(b *testing.B) {
	dir := gittest.Folder(b, b.TempDir(), "")
	write := func(n int, text string) {
		folder := filepath.Join(dir, fmt.Sprintf("p%d/q%d", n/1000, n/20))
		if err := os.MkdirAll(folder, 0o755); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("f%d.txt", n)), fmt.Appendln(nil, n, text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	for n := range 50_000 {
		write(n, "old")
	}
	gittest.Sh(b, dir, "git init -q; git config gc.auto 0"+gittest.Commit+"git status")
	w := Open(b.Context(), dir, gittest.Env())
	defer w.Close()
	watcher := w.Watch(func(string, []byte) error { return nil })
	var ratios []float64
	for n := 0; b.Loop(); n++ {
		began := time.Now()
		if err := watcher.Mark(b.Context()); err != nil {
			b.Fatal(err)
		}
		write(n, "new")
		if changes, err := watcher.Changes(b.Context()); err != nil || len(changes) != 1 {
			b.Fatal(changes, err)
		}
		scanned := time.Now()
		gittest.Sh(b, dir, "exec git --no-optional-locks status --porcelain")
		ratios = append(ratios, scanned.Sub(began).Seconds()/time.Since(scanned).Seconds())
	}
	b.ReportMetric(ratios[0], "first/status")
	slices.Sort(ratios)
	b.ReportMetric(ratios[len(ratios)/2], "median/status")
}
