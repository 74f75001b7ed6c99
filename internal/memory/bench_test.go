package memory

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tenon/internal/gittest"
	"tenon/internal/memory/anchor"
	"tenon/internal/workspace"
)

// BenchmarkRecall starts from nothing but the files each time, as a new process would. Each
// record cites a span, and has twenty words that are drawn as unevenly as a language's.
func BenchmarkRecall(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			root := gittest.Folder(b, b.TempDir(), "mkdir -p .tenon/memory; for n in $(seq 0 99); do seq -f 'line %g of the code' 1000 > f$n.go; done")
			random := rand.New(rand.NewPCG(1, 2))
			zipf := rand.NewZipf(random, 1.1, 5, 20_000)
			words := func(n int) (text string) {
				for range n {
					text = fmt.Sprintf("%s w%xx", text, zipf.Uint64())
				}
				return text
			}
			code, _ := os.ReadFile(filepath.Join(root, "f0.go"))
			file := anchor.NewFile(string(code))
			for n := range count {
				span := Span{Path: fmt.Sprintf("f%d.go", n%100)}
				span.Anchor, span.From, span.To = file.Cite(1+n%990, 5+n%990)
				data, _ := Record{Kind: "claim", Text: words(20), Spans: []Span{span}}.format()
				if err := os.WriteFile(filepath.Join(root, ProjectFolder, fmt.Sprintf("record-%d.md", n)), data, 0o644); err != nil {
					b.Fatal(err)
				}
			}
			m := &Memory{Workspace: workspace.Open(b.Context(), root, gittest.Env()), Cache: b.TempDir(), Folder: func(scope Scope, _ bool) (string, error) {
				return map[Scope]string{Project: filepath.Join(root, ProjectFolder)}[scope], nil
			}}
			m.Read(b.Context()) // builds the index
			m.Read(b.Context())
			recall := func(args func() RecallArgs) func(*testing.B) {
				return func(b *testing.B) {
					for b.Loop() {
						if _, text, err := m.Recall(b.Context(), args()); err != nil || !strings.Contains(text, "fresh") {
							b.Fatal(text, err)
						}
					}
				}
			}
			b.Run("words", recall(func() RecallArgs { return RecallArgs{Query: words(4)} }))
			b.Run("path", recall(func() RecallArgs { return RecallArgs{Path: fmt.Sprintf("f%d.go", random.IntN(100))} }))
		})
	}
}
