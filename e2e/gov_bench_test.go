package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tenon/event"
	"tenon/internal/gittest"
	"tenon/internal/govern"
	"tenon/internal/govern/ledger"
	"tenon/internal/govern/lifecycle"
)

// largeProject writes so many features, each with a plan and a chain of failed runs in files of 25.
func largeProject(b *testing.B, dir string, features, records int) {
	write := func(name, text string) {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	var list []govern.Feature
	for i := range features {
		f := govern.Feature{ID: fmt.Sprintf("F%04d", i), Priority: i + 1, Title: "A feature of the usual length", Status: govern.InProgress, Verification: []string{"test -f code"}}
		list = append(list, f)
		write("docs/plans/2026-01-01-000000-"+f.ID+".md", "# Plan\n\nDo it.\n")
		r := ledger.Record{Version: 1, Ledger: "features/" + f.ID, Time: time.Now(), Kind: "receipt"}
		var file, text string
		for r.N = 1; r.N <= records; r.N++ {
			tree := ledger.Digest(fmt.Append(nil, i, r.N))[:40]
			r.Data, _ = json.Marshal(lifecycle.Receipt{Scope: tree, Receipt: event.Receipt{Command: f.Command(), Tree: tree, Exit: 1, Tail: strings.Repeat("a line of output\n", 10)}})
			body, _ := json.Marshal(r)
			if r.Prev = []string{ledger.Digest(body)}; r.N%25 == 1 {
				file, text = fmt.Sprintf("%s/%s/%06d-%.12s.jsonl", ledger.Folder, r.Ledger, r.N, r.Prev[0]), ""
			}
			if text += fmt.Sprintf(`{"hash":"%s","record":%s}`+"\n", r.Prev[0], body); r.N%25 == 0 {
				write(file, text)
			}
		}
	}
	write(govern.ListFile, govern.JSON(map[string]any{"features": list}))
}

// BenchmarkGov times whole commands on 1,000 features and 100,000 records. The feature in focus has
// a signed confirmation and approval, and the staged change claims that it passes.
func BenchmarkGov(b *testing.B) {
	needs(b, "ssh-keygen")
	dir, env := b.TempDir(), cleanEnv(b.TempDir(), "")
	run := func(b *testing.B, args ...string) {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = dir, env
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
	}
	largeProject(b, dir, 1000, 100)
	run(b, "sh", "-ec", `ssh-keygen -q -t ed25519 -N '' -f ~/key; export TENON_SIGNING_KEY=~/key
		echo "lead $(cat ~/key.pub)" > .tenon/allowed_signers; echo x > code`+gittest.Commit+`
		tenon gov gate --confirm; tenon gov verify --execute; tenon gov approve; git add -A; tenon gov hooks check | grep '1 new claim'`)
	for _, args := range [][]string{
		{"git", "status", "--porcelain"}, {binary, "gov", "next"}, {binary, "gov", "hooks", "check"},
		{binary, "gov", "feature", "list"}, {binary, "gov", "ledger", "verify"},
	} {
		b.Run(strings.Join(append([]string{filepath.Base(args[0])}, args[1:]...), "_"), func(b *testing.B) {
			for b.Loop() {
				run(b, args...)
			}
		})
	}
}
