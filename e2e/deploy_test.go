//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"tenon/internal/gittest"
)

func TestNoInputOfTheActionBecomesShell(t *testing.T) {
	w := newWorld(t, say("::set-output name=x::y\n```\r# Loose"+strings.Repeat("\nx", 20_000)))
	script, _ := filepath.Abs("../deploy/action.sh")
	cmd, task := exec.Command("bash", script), "--help $(touch made) `touch made`"
	cmd.Dir, cmd.Env = w.dir, append(cleanEnv(w.home, w.server.URL), "TASK="+task, "VERIFY=true", "PROVIDER=", "MODEL=test-model", "MAX_TOKENS=9k",
		"RUNNER_TEMP="+w.home, "GITHUB_STEP_SUMMARY="+w.home+"/summary")
	out, err := cmd.Output()
	w.must(err)
	summary, _ := os.ReadFile(w.home + "/summary")
	w.contains(w.lastRequest(), task)
	if strings.Contains(string(summary), "\r") || len(summary) > 65_536 {
		t.Errorf("a line can leave the block, or %d bytes are too many for a comment: %.200q", len(summary), summary)
	}
	if w.contains(string(summary), "finished the task.\n\n    ::set-output name=x::y\n    ```"); w.has("made") || !strings.HasPrefix(string(out), "::stop-commands::") {
		t.Errorf("%s", out)
	}
}

func TestThePrintedUnitIsValid(t *testing.T) {
	program, w := needs(t, "systemd-analyze"), newWorld(t)
	w.write("tenon-fleet.service", w.run(0, "fleet", "schedule", "--systemd", gittest.Folder(t, w.dir, "")).stdout.String())
	if out, err := exec.Command(program, "verify", "--man=no", "--recursive-errors=no", filepath.Join(w.dir, "tenon-fleet.service")).CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("%v: %s", err, out)
	}
}

// This is what the image gives a container: its git settings, Landlock, and a user who has no name and does not own the project.
func TestAStrangersProjectAsInAContainer(t *testing.T) {
	if os.Getuid() != 0 || !strings.Contains(os.Getenv("TENON_TEST_BACKENDS"), "landlock") {
		t.Skip("it needs root and Landlock")
	}
	w := newWorld(t)
	w.jobs(1, nil)
	settings, _ := filepath.Abs("../deploy/gitconfig")
	task := w.task("1", w.dir)
	gittest.Sh(t, w.dir, "touch a; "+gittest.Commit+"cp '"+settings+"' ../gitconfig; echo key-from-a-file > ../key; chmod -R a+rwX .. '"+filepath.Dir(binary)+"'")
	p := w.command("fleet", "run", "--task-file", task)
	p.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.home, "TENON_BASE_URL=" + w.server.URL, "TENON_SANDBOX_BACKEND=landlock",
		"GIT_CONFIG_SYSTEM=" + w.dir + "/../gitconfig", "VLLM_API_KEY_FILE=" + w.dir + "/../key", "TENON_PROVIDER=vllm",
	}
	p.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 54321, Gid: 54321}}
	w.must(p.Start())
	w.contains(w.wait(p, 0).stdout.String(), "committed")
	w.contains(w.server.Requests()[0].Header.Get("Authorization"), "key-from-a-file")
	if saved := gittest.Sh(t, w.home, "grep -rl key-from-a-file . || true"); saved != "" {
		t.Error(saved)
	}
}
