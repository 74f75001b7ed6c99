package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"tenon/internal/gittest"
	"tenon/model/modeltest"
)

// BenchmarkTree times whole commands on a copy of the folder in TENON_BENCH_TREE, beside git's for the like work.
func BenchmarkTree(b *testing.B) {
	source := os.Getenv("TENON_BENCH_TREE")
	if source == "" {
		b.Skip("TENON_BENCH_TREE names no folder")
	}
	model, dir := modeltest.NewServer(), filepath.Join(b.TempDir(), "tree")
	defer model.Close()
	env := cleanEnv(b.TempDir(), model.URL)
	run := func(b *testing.B, args ...string) {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = dir, env
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v: %.1000s", err, out)
		}
	}
	if err := os.CopyFS(dir, os.DirFS(source)); err != nil {
		b.Fatal(err)
	}
	run(b, "sh", "-ec", "rm -rf .git; git config --global gc.auto 0; echo 'Needle 1' > marked.txt"+gittest.Commit+`git gc -q; tenon gov init; tenon memory add --cite marked.txt:1 'It is marked'`)
	search := func(pattern string) modeltest.Reply {
		args, _ := json.Marshal(map[string]string{"pattern": pattern})
		return call("grep", string(args))
	}
	task := []string{binary, "run", "--verify", "true", "task"}
	for _, c := range []struct {
		name    string
		args    []string
		replies []modeltest.Reply
	}{
		{"git-status", []string{"git", "status", "--porcelain"}, nil},
		{"git-grep", []string{"git", "grep", "-P", `Needle \d`}, nil},
		{"git-grep-no-literal", []string{"git", "grep", "-P", `[A-Z][a-z]{5}\s\d$`}, nil},
		{"reply", []string{binary, "run", "task"}, []modeltest.Reply{say("done")}},
		{"verify", task, []modeltest.Reply{say("done")}},
		{"command", task, []modeltest.Reply{call("sh", `{"command":"echo x >> made.txt"}`), say("done")}},
		{"diff", []string{binary, "diff"}, nil},
		{"grep", []string{binary, "run", "task"}, []modeltest.Reply{search(`Needle \d`), say("done")}},
		{"grep-no-literal", []string{binary, "run", "task"}, []modeltest.Reply{search(`[A-Z][a-z]{5}\s\d$`), say("done")}},
		{"glob", []string{binary, "run", "task"}, []modeltest.Reply{call("glob", `{"pattern":"marked.*"}`), say("done")}},
		{"recall", []string{binary, "memory", "search", "marked"}, nil},
		{"doctor", []string{binary, "doctor"}, nil},
		{"gov-report", []string{binary, "gov", "report"}, nil},
		{"gov-audit", []string{binary, "gov", "audit"}, nil},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				model.Add(c.replies...)
				run(b, c.args...)
			}
		})
	}
}
