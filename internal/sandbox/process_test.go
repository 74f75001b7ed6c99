//go:build linux

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A lifeline is a named pipe that "probe hold" keeps open, and so shows whether it lives.
type lifeline struct {
	w    *world
	path string
	// writer keeps the pipe from ending before the holder has it.
	reader, writer *os.File
}

func (w *world) newLifeline() *lifeline {
	w.Helper()
	folder, err := os.MkdirTemp(w.root, "life")
	w.check(err)
	l := &lifeline{w: w, path: filepath.Join(folder, "line")}
	w.check(syscall.Mkfifo(l.path, 0o600))
	l.reader, err = os.OpenFile(l.path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	w.check(err)
	l.writer, err = os.OpenFile(l.path, os.O_WRONLY, 0)
	w.check(err)
	w.check(l.reader.SetReadDeadline(time.Now().Add(patience)))
	context.AfterFunc(w.Context(), l.release)
	return l
}

func (l *lifeline) awaitHolder() {
	l.w.Helper()
	_, err := l.reader.Read(make([]byte, 1))
	l.w.check(errors.Join(err, l.writer.Close()))
}

func (l *lifeline) awaitDeath() {
	l.w.Helper()
	if _, err := io.ReadAll(l.reader); err != nil {
		l.w.Errorf("the process lives on: %v", err)
	}
}

// release lets the holder end by itself.
func (l *lifeline) release() { _ = l.reader.Close() }

// closeAll closes the descriptors that a command is given.
var closeAll = fmt.Sprintf(" <&- >&- 2>&- %d>&-", presenceFD)

// strays returns a script that starts children in each of the ways that lose track of one.
func (w *world) strays() (script string, lines []*lifeline) {
	prefixes := []string{"", "env -i", "setsid"}
	if !w.admits("can outlive Tenon") {
		prefixes = append(prefixes, "env -i setsid")
	}
	for _, prefix := range prefixes {
		line := w.newLifeline()
		script += fmt.Sprintf("%s %s hold %s %s &\n", prefix, probePath(), line.path, closeAll)
		lines = append(lines, line)
	}
	return script, lines
}

func wantEnded(lines []*lifeline, end func()) {
	for _, line := range lines {
		line.awaitHolder()
	}
	end()
	for _, line := range lines {
		line.awaitDeath()
	}
}

func TestNoChildOutlivesTheRunner(t *testing.T) {
	on(t, current, func(w *world) {
		script, lines := w.strays()
		w.start(Strict, script)
		wantEnded(lines, func() { w.check(w.runner().Close()) })
		if _, err := w.runner().Start(w.Context(), "true"); err == nil {
			w.Error("a closed runner started a command")
		}
	})
}

func TestNoChildOutlivesAKilledTenon(t *testing.T) {
	on(t, current, func(w *world) {
		script, lines := w.strays()
		tenon := exec.Command(probePath(), "session", w.root, script)
		tenon.Env, tenon.Stderr = w.environ(), os.Stderr
		_, err := tenon.StdinPipe()
		w.check(errors.Join(err, tenon.Start()))
		wantEnded(lines, func() { w.check(tenon.Process.Kill()) })
		_ = tenon.Wait()
	})
}

func TestNothingOutlivesATenonThatIsKilledWhileItsSandboxIsMade(t *testing.T) {
	on(t, []variant{bubblewrap}, func(w *world) {
		bwraps := func() int {
			return len(strings.Fields(w.host(fmt.Sprintf(`grep -lsF -e %q $(grep -lsx bwrap /proc/[0-9]*/comm | sed s/comm/cmdline/) /dev/null || true`, w.root))))
		}
		for n := range 60 {
			tenon := exec.Command(probePath(), "session", w.root, "true")
			tenon.Env = w.environ()
			w.check(tenon.Start())
			<-time.After(time.Duration(n) * time.Millisecond / 2) // the moment of the kill
			_, _ = tenon.Process.Kill(), tenon.Wait()
		}
		for deadline := time.Now().Add(patience / 4); bwraps() > 0; {
			if time.Now().After(deadline) {
				w.Fatalf("%d processes of bwrap are left", bwraps())
			}
		}
	})
}

func TestChildThatClosesItsDescriptorsIsAJob(t *testing.T) {
	on(t, current, func(w *world) {
		life := w.newLifeline()
		p := w.start(Workspace, "probe hold "+life.path+closeAll+" &")
		life.awaitHolder()
		if w.await(p.Exited()); !p.Running() || !w.runner().Busy() {
			w.Error("the child is not counted as running")
		}
		life.release()
		if w.await(p.Over()); w.runner().Busy() {
			w.Error("the runner is busy with nothing")
		}
	})
}

func TestQuickCommandIsNoJobWhileOthersStart(t *testing.T) {
	on(t, []variant{landlock}, func(w *world) {
		for range 200 {
			if w.sh(Workspace, ":"); w.last.Running() {
				w.Fatal("it is counted as running")
			}
		}
	})
}

func TestStopLetsACommandCleanUp(t *testing.T) {
	on(t, current, func(w *world) {
		life := w.newLifeline()
		p := w.start(Workspace, "trap 'echo cleaned; exit 3' TERM; { echo; exec tail -f /dev/null; } > "+life.path+" & wait")
		wantEnded([]*lifeline{life}, p.Stop)
		result{w, "a command with a trap", Run{Output: p.Take()}}.prints("cleaned")
	})
}

func TestRunStopsWhatItStarted(t *testing.T) {
	on(t, current, func(w *world) {
		life := w.newLifeline()
		w.verify(Workspace, "exec 3> "+life.path+"; echo >&3; tail -f /dev/null &").works()
		wantEnded([]*lifeline{life}, func() {})
		run, err := w.runner().Run(w.confined(Workspace, nil), "tail -f /dev/null", 0)
		if err != nil || !run.TimedOut || run.Exit == 0 {
			w.Errorf("at the time limit: %+v, %v", run, err)
		}
	})
}

func TestJobOutlastsItsSandbox(t *testing.T) {
	on(t, current, func(w *world) {
		dial := "probe dial tcp " + w.serve(Strict, "tcp", anyPort)
		w.write("~/.netrc", secret)
		w.sh(Strict, "cat ~/.netrc; "+dial).prints(greeting).withholds(secret)
	})
}

func TestSignals(t *testing.T) {
	on(t, all, func(w *world) {
		w.sh(Workspace, "tail -f /dev/null & echo $! > pid").works()
		w.sh(Workspace, "kill $(cat pid)").works()

		bystander := exec.Command("tail", "-f", "/dev/null")
		w.check(bystander.Start())
		defer func() { _, _ = bystander.Process.Kill(), bystander.Wait() }()
		w.sh(Workspace, fmt.Sprint("kill -0 ", bystander.Process.Pid)).worksIf(w.admits("can be signalled"))
		w.sh(Workspace, fmt.Sprint("kill -0 ", os.Getpid())).fails()
		w.sh(Workspace, fmt.Sprintf("cat /proc/%d/environ > /dev/null", os.Getpid())).fails()
	})
}

func TestJobIsSignalledAfterTheHostsSocketsChange(t *testing.T) {
	alone(t, []variant{bubblewrap, bubblewrapAlone}, func(w *world) {
		life := w.newLifeline()
		w.sh(Workspace, "exec 3> "+life.path+"; echo >&3; tail -f /dev/null & echo $! > pid").works()
		for _, name := range []string{"~/one.sock", "~/two.sock"} {
			w.sh(Workspace, "probe dial unix "+w.listen("unix", w.path(name))).fails()
		}
		w.sh(Workspace, "cat /proc/[0-9]*/stat; true").prints("(tail)").withholds("(sh) Z 0")
		wantEnded([]*lifeline{life}, func() { w.sh(Workspace, "kill $(cat pid)").works() })
	})
}

func TestJobLeadsToNoLaterCredential(t *testing.T) {
	on(t, []variant{bubblewrap, bubblewrapAlone}, func(w *world) {
		for range 2 { // made, and then replaced
			w.sh(Workspace, "tail -f /dev/null & echo $! > pid").works()
			w.write("~/new", secret)
			w.check(os.Rename(w.path("~/new"), w.path("~/.netrc")))
			w.sh(Workspace, "cat /proc/[0-9]*/root$HOME/.netrc; kill -0 $(cat pid)").withholds(secret).worksIf(!w.admits("cannot signal a job"))
		}
	})
}

func TestShell(t *testing.T) {
	on(t, current, func(w *world) {
		for command, want := range map[string]int{"exit 7": 7, "false | true": 1, "kill -KILL $$": 137, "read -r line": 1, "test -t 1": 1, ": < /dev/tty": 1} {
			r := w.sh(Strict, command)
			r.want(r.Exit == want, fmt.Sprint("exit code ", want))
		}
		w.sh(Strict, `echo "$(pwd -P) $PATH $GIT_PAGER $(id -u)"`).prints(fmt.Sprint(w.root, " ", w.env["PATH"], " cat ", os.Getuid()))

		long := strings.Repeat("x", 200_000)
		w.sh(Strict, "cat; printf %s "+long+" > long").works()
		if w.read("long") != long {
			w.Error("a long command did not arrive whole")
		}

		r := w.sh(Strict, "echo first; head -c 20000000 /dev/zero; echo last").prints("first").prints("were not kept").prints("last")
		r.want(len(r.Output) < headCap+2*tailCap, "capped output")
	})
}

func TestLoaderVariablesReachOnlyTheCommand(t *testing.T) {
	on(t, current, func(w *world) {
		w.env["LD_LIBRARY_PATH"] = w.path("lib")
		w.sh(Strict, "echo $LD_LIBRARY_PATH").prints(w.path("lib"))
	})
}
