package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tenon/event"
	"tenon/internal/journal"
	"tenon/model"
)

// record writes a session with so many messages: prompts, replies and results in turn.
func record(b testing.TB, home, dir string, messages int) (id string) {
	log, err := journal.Store(filepath.Join(home, ".local/state/tenon/sessions")).Create(dir)
	if err != nil {
		b.Fatal(err)
	}
	defer log.Close()
	reply := func(part model.Part) event.Reply {
		return event.Reply{Reply: model.Reply{Message: model.Message{Role: model.Assistant, Parts: []model.Part{part}}, Stop: model.StopEnd}}
	}
	for turn := 1; turn <= messages/4; turn++ {
		call := fmt.Sprint("call_", turn)
		for _, body := range []event.Body{
			event.Prompt{Turn: turn, Text: fmt.Sprintf("Why does the test of part %d fail?", turn)},
			reply(model.Part{Kind: model.Call, ID: call, Name: "read", Args: `{"path":"a.go"}`}),
			event.Call{ID: call, Name: "read", Title: "a.go"},
			event.CallResult{ID: call, Name: "read", Output: event.Output{Text: strings.Repeat("12|\tif err != nil { return \"x\" }\n", 30)}},
			reply(model.Part{Kind: model.Text, Text: strings.Repeat("The loop stops one short, in `a.go`. ", 10)}),
			event.Result{Finished: true},
		} {
			if err := log.Append(body); err != nil {
				b.Fatal(err)
			}
		}
	}
	return log.ID
}

func commandIn(b *testing.B, home, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.Context(), binary, args...)
	cmd.Dir, cmd.Env = dir, cleanEnv(home, "http://127.0.0.1:1")
	return cmd
}

func benchmarkCommand(b *testing.B, home, dir, want string, args ...string) {
	run := func() {
		if out, err := commandIn(b, home, dir, args...).Output(); err != nil || !bytes.Contains(out, []byte(want)) {
			b.Fatalf("%v: %.500s", err, out)
		}
	}
	run() // the first one fills caches
	for b.Loop() {
		run()
	}
}

// BenchmarkAttach times a whole process that joins 10,000 messages, shows the recap and leaves.
func BenchmarkAttach(b *testing.B) {
	home, dir := b.TempDir(), b.TempDir()
	benchmarkCommand(b, home, dir, "2500 turns so far", "--plain", "--attach", record(b, home, dir, 10_000))
}

// BenchmarkList times a whole process that lists 5,000 sessions of 20 projects.
func BenchmarkList(b *testing.B) {
	home := b.TempDir()
	for n := range 5_000 {
		record(b, home, filepath.Join(os.TempDir(), fmt.Sprint("project", n%20)), 4)
	}
	benchmarkCommand(b, home, home, "project19", "sessions", "list", "--scope", "all")
}
