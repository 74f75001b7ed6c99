//go:build linux

package e2e

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"tenon/internal/gittest"
	"tenon/model/modeltest"
)

var soakRuns = flag.Int("soak", 30, "how many runs the soak kills")

// inside returns the processes that work in a folder or below it, or that name it, as a sandbox does.
func inside(dirs ...string) (pids []string) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		cwd, _ := os.Readlink(link)
		command, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "cmdline"))
		if slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(cwd, dir) || strings.Contains(string(command), dir) }) {
			pids = append(pids, fmt.Sprintf("%s %q", link, command))
		}
	}
	return pids
}

// Each run is killed a random moment after a random event. The seed fixes those, though not what the system makes of them.
func TestSoak(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range *soakRuns {
		events, moment, branch, drop := random.IntN(26), time.Duration(random.IntN(6000))*time.Microsecond, random.IntN(3) == 0, random.IntN(4) == 0
		t.Run(fmt.Sprint(n), func(t *testing.T) { soak(t, events, moment, branch, drop) })
	}
}

func soak(t *testing.T, events int, moment time.Duration, branch, drop bool) {
	w, old := newWorld(t), strings.Repeat("a line of the user's\n", 20_000)+"old\n"
	w.write("big.txt", old)
	gittest.Sh(t, w.dir, gittest.Commit+"echo uncommitted > mine.txt")
	if drop {
		w.server.Add(modeltest.Reply{Text: "half", Drop: true})
	}
	w.server.Add(call("read", `{"path":"big.txt","offset":20001}`), call("edit", `{"path":"big.txt","old":"old\n","new":"new\n"}`),
		call("sh", `{"command":"setsid sleep 600 >/dev/null 2>&1 & sleep 600","background":true}`), call("sh", `{"command":"echo made > made.txt"}`), say("Done."))
	args := []string{"run", "--json", "--verify", "grep -q new big.txt", "task"}
	if branch {
		args = append(args, "--worktree")
	}
	p := w.command(args...)
	p.Stdout = nil
	out, err := p.StdoutPipe()
	w.must(err)
	w.must(p.Start())
	for lines := bufio.NewScanner(out); events > 0 && lines.Scan(); {
		events--
	}
	<-time.After(moment)
	_, _ = p.Process.Kill(), p.Wait()

	for deadline := time.After(20 * time.Second); len(inside(w.dir, w.home)) > 0; {
		select {
		case <-deadline:
			t.Fatalf("orphans: %s", inside(w.dir, w.home))
		case <-time.After(time.Millisecond):
		}
	}
	if big, _ := os.ReadFile(w.dir + "/big.txt"); string(big) != old && (branch || string(big) != strings.Replace(old, "old\n", "new\n", 1)) {
		t.Errorf("big.txt has %d bytes", len(big))
	}
	w.server.Close()
	w.server = modeltest.NewServer(say("Resumed."))
	next := []string{"run", "--base-url", w.server.URL, "--no-verify", "go on"}
	if w.shell(`grep -rls '^{"kind":"prompt".*}$' ~/.local/state/tenon/sessions || true`) != "" {
		next = append(next, "-c")
	}
	w.run(0, next...)
	left := gittest.Sh(t, w.dir, "git fsck --no-dangling 2>&1; git worktree list | sed 1d; git status --porcelain | grep -v 'big.txt$\\|made.txt$'; cat mine.txt; ls '"+w.home+"/.local/state/tenon/worktrees' 2>/dev/null || true")
	if strings.TrimSpace(left) != "?? mine.txt\nuncommitted" {
		t.Errorf("left:\n%s", left)
	}
}

// smallDisk makes a folder a file system of its own.
func smallDisk(t *testing.T, dir string) (fill, free func()) {
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=2m"); err != nil {
		t.Skip("cannot mount: ", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	return func() { _ = os.WriteFile(dir+"/filler", make([]byte, 3<<20), 0o600) }, func() { _ = os.Remove(dir + "/filler") }
}

func TestAFullDiskLosesNoFile(t *testing.T) {
	w := newWorld(t)
	fill, _ := smallDisk(t, w.dir)
	w.write("a.txt", "old")
	edit := call("edit", `{"path":"a.txt","old":"old","new":"new"}`)
	edit.Before = fill
	w.server.Add(call("read", `{"path":"a.txt"}`), edit, call("give_up", `{"reason":"no room"}`))
	w.run(1, "run", "task")
	w.contains(w.lastRequest(), "no space left")
	w.contains(gittest.Sh(t, w.dir, "cat a.txt; ls -A"), "olda.txt\nfiller")
}

func TestAStartOnAFullHomeLeavesNoSession(t *testing.T) {
	w := newWorld(t)
	fill, free := smallDisk(t, w.home)
	w.server.Add(say("Done."), say("Resumed."))
	w.run(0, "run", "the first task")
	fill()
	w.contains(w.run(2, "run", "another").stderr.String(), "no space left on device; make room")
	w.contains(w.run(1, "doctor").stdout.String(), "FAIL sessions")
	free()
	w.run(0, "run", "-c", "go on")
	w.contains(w.lastRequest(), "the first task")
}

func TestAFullHomeStopsTheRunAndItResumes(t *testing.T) {
	w := newWorld(t)
	fill, free := smallDisk(t, w.home)
	write := call("write", `{"path":"a.txt","content":"`+strings.Repeat("x", 9000)+`"}`)
	write.Before = fill
	w.server.Add(write, say("Resumed."))
	if w.contains(w.run(1, "run", "the task").stderr.String(), "no space left"); w.has("a.txt") {
		t.Error("a call ran that the journal does not have")
	}
	free()
	w.run(0, "run", "-c", "go on")
	w.contains(w.lastRequest(), "the task")

	w.must(syscall.Mount("", w.home, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	w.contains(w.run(2, "run", "task").stderr.String(), "read-only file system", "TENON_HOME")
	w.contains(w.run(2, "settings", "set", "model", "m").stderr.String(), "read-only file system; make it writable")
	w.contains(w.run(1, "--plain", "task").stdout.String(), "read-only file system", "TENON_HOME")
	w.contains(w.run(1, "doctor").stdout.String(), "FAIL sessions")
	w.contains(w.run(0, "sessions", "list").stdout.String(), "the task")
}

func TestSessionsInOneRepositoryKeepEachOthersWork(t *testing.T) {
	const count = 6
	w := newWorld(t)
	gittest.Sh(t, w.dir, fmt.Sprintf("seq -f 'line %%g.' 0 %d > shared.txt; ", 10*count)+gittest.Commit)
	var all []*process
	for i := range count {
		for _, reply := range []modeltest.Reply{call("edit", fmt.Sprintf(`{"path":"shared.txt","old":"line %d.","new":"by %d."}`, 10*i, i)), say("Over.")} {
			reply.When = fmt.Sprint("task-", i)
			w.server.Add(reply)
		}
		all = append(all, w.start("run", "--json", fmt.Sprint("task-", i)))
	}
	for _, p := range all {
		w.wait(p, 0)
	}
	// An edit may be refused because the file has just changed. One that was made must stay.
	shared := gittest.Sh(t, w.dir, "cat shared.txt")
	for i, p := range all {
		if made := !strings.Contains(p.stdout.String(), `"failed":true`); made != strings.Contains(shared, fmt.Sprintf("by %d.", i)) {
			t.Errorf("edit %d: made %v, in:\n%s", i, made, shared)
		}
	}
}

func TestUndoLeavesWhatAnotherSessionDidDuringACommand(t *testing.T) {
	w := newWorld(t, call("sh", `{"command":"echo > started; cat gate; echo a > mine.txt"}`))
	gittest.Sh(t, w.dir, "mkfifo started gate; echo old > shared.txt"+gittest.Commit)
	first := w.start("run", "--json", "first")
	gittest.Sh(t, w.dir, "cat started")
	w.server.Add(call("read", `{"path":"shared.txt"}`), call("edit", `{"path":"shared.txt","old":"old","new":"new"}`), call("sh", `{"command":"echo b > theirs.txt"}`), say("Over."), say("Over."))
	second := w.run(0, "run", "--json", "second").lastLine().Get("session").Str
	gittest.Sh(t, w.dir, "echo > gate")
	id := w.wait(first, 0).lastLine().Get("session").Str

	report := w.run(1, "undo", "--session", id).stdout.String()
	w.contains(report, "removed  mine.txt", "theirs.txt: session "+second+" may have changed it")
	if got := gittest.Sh(t, w.dir, "cat *.txt"); got != "new\nb" || strings.Contains(report, "shared.txt") {
		t.Errorf("the files hold %q after:\n%s", got, report)
	}
}
