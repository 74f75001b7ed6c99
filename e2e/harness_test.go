package e2e

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"tenon/internal/worker"
	"tenon/model/modeltest"
)

// A world is a folder, a home and a model server, for tests that scripts cannot express.
type world struct {
	testing.TB
	dir, home string
	server    *modeltest.Server
}

func newWorld(t *testing.T, replies ...modeltest.Reply) *world {
	t.Parallel()
	w := &world{t, t.TempDir(), t.TempDir(), modeltest.NewServer(replies...)}
	t.Cleanup(func() {
		stopWorkers(w.home)
		w.server.Close()
		checkAccepted(t, w.server)
	})
	return w
}

func call(name, args string) modeltest.Reply {
	return modeltest.Reply{Calls: []modeltest.Call{{Name: name, Args: args}}}
}

func say(text string) modeltest.Reply { return modeltest.Reply{Text: text} }

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) write(name, content string) {
	w.must(os.WriteFile(filepath.Join(w.dir, name), []byte(content), 0o644))
}

func (w *world) contains(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func (w *world) lastRequest() string {
	all := w.server.Requests()
	return all[len(all)-1].Body
}

func (w *world) journal() string {
	paths, _ := filepath.Glob(filepath.Join(w.home, ".local/state/tenon/sessions/*/*/journal.jsonl"))
	if len(paths) != 1 {
		w.Fatalf("journals: %q", paths)
	}
	return paths[0]
}

// A process is one run of tenon.
type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func (w *world) command(args ...string) *process { return w.commandWithin(2*time.Minute, args...) }

func (w *world) commandWithin(limit time.Duration, args ...string) *process {
	ctx, cancel := context.WithTimeout(w.Context(), limit)
	w.Cleanup(cancel)
	p := &process{Cmd: exec.CommandContext(ctx, binary, args...)}
	p.Dir, p.Env, p.Stdout, p.Stderr = w.dir, append(cleanEnv(w.home, w.server.URL), "TMPDIR="+w.TempDir()), &p.stdout, &p.stderr
	return p
}

func (w *world) start(args ...string) *process {
	p := w.command(args...)
	w.must(p.Start())
	return p
}

// wait checks the exit code, where -1 stands for a signal.
func (w *world) wait(p *process, code int) *process {
	w.Helper()
	_ = p.Wait()
	if got := p.ProcessState.ExitCode(); got != code {
		w.Fatalf("exit code %d, want %d\n%s%s", got, code, &p.stdout, &p.stderr)
	}
	return p
}

func (w *world) run(code int, args ...string) *process {
	w.Helper()
	return w.wait(w.start(args...), code)
}

func (p *process) lastLine() gjson.Result {
	lines := strings.Split(strings.TrimSpace(p.stdout.String()), "\n")
	return gjson.Parse(lines[len(lines)-1])
}

// stopWorkers ends the workers that a test has left in its home.
func stopWorkers(home string) {
	_ = filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "live" {
			for id := range worker.Registry(path).Live() {
				if client := worker.Registry(path).Find(id); client != nil {
					client.Stop(context.Background(), worker.Now)
				}
			}
		}
		return nil
	})
}
