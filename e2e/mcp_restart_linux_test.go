package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func TestDoctorFindsAClientToRestart(t *testing.T) {
	w := newWorld(t)
	root, other := w.repository(), w.repository()
	w.run(0, "mcp", "install")
	// A process has the name of the link that started it. This one waits for its input.
	client := exec.Command(filepath.Join(w.dir, "codex"), "mcp", "serve")
	w.must(os.Symlink(binary, client.Path))
	client.Dir, client.Env = root, cleanEnv(w.home, w.server.URL)
	input, err := client.StdinPipe()
	w.must(err)
	w.must(client.Start())
	defer func() { _, _ = input.Close(), client.Wait() }()

	restart := func(dir string, changed time.Duration) string {
		w.must(os.Chtimes(filepath.Join(w.home, ".local/state/tenon/backups/codex-changed"), time.Time{}, time.Now().Add(changed)))
		return w.run(0, "doctor", "--client", "codex", "--dir", dir, "--json").lastLine().Get("restart.needed").Raw
	}
	if got := restart(root, time.Hour) + " " + restart(other, time.Hour) + " " + restart(root, -time.Hour); got != "true false false" {
		t.Errorf("after its start, in another project, before its start: %s", got)
	}
}
