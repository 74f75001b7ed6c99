//go:build unix

package e2e

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"tenon/model/modeltest"
)

// A lifeline is a FIFO that a command's processes hold open: a line on it says
// that they run, and its end that all of them are gone.
type lifeline struct {
	w    *world
	file *os.File
}

// lingering starts children that are hard to end: one ignores SIGTERM, and one has a session of its own.
func lingering() modeltest.Reply {
	escape := ""
	if runtime.GOOS == "linux" {
		escape = "setsid sleep 600 & "
	}
	return call("sh", `{"command":"echo progress > kept.txt; exec 3> lifeline; (trap '' TERM; sleep 600) & `+escape+`echo up >&3; yes"}`)
}

func (w *world) startLingering(args ...string) (*process, lifeline) {
	path := filepath.Join(w.dir, "lifeline")
	w.must(syscall.Mkfifo(path, 0o600))
	p := w.start(args...)
	file, err := os.Open(path)
	w.must(err)
	_, err = bufio.NewReader(file).ReadString('\n')
	w.must(err)
	return p, lifeline{w, file}
}

func (l lifeline) awaitEnd() {
	defer l.file.Close()
	_ = l.file.SetReadDeadline(time.Now().Add(30 * time.Second))
	if _, err := io.ReadAll(l.file); err != nil {
		l.w.Fatalf("a child outlived tenon: %v", err)
	}
}

func TestSignalStopsChildrenAndKeepsProgress(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			w := newWorld(t, lingering(), say("resumed"))
			p, children := w.startLingering("run", "--yes", "--json", "task")
			w.must(p.Process.Signal(signal))
			w.contains(w.wait(p, 1).lastLine().Raw, `"kind":"result"`, `"text":"stopped: `, `"stopped":"aborted"`, `"changed":["kept.txt"]`)
			children.awaitEnd()
			w.run(0, "run", "-c", "go on")
			w.contains(w.lastRequest(), "interrupted before it ended")
		})
	}
}

func TestKillLeavesNoChildAndTheSessionResumes(t *testing.T) {
	first := lingering()
	first.Calls = append(first.Calls, modeltest.Call{Name: "write", Args: `{"path":"never.txt","content":"x"}`})
	w := newWorld(t, first, say("resumed"))
	p, children := w.startLingering("run", "--yes", "task")
	w.contains(w.run(2, "run", "-c", "me too").stderr.String(), "in use by another")
	w.must(p.Process.Kill())
	w.wait(p, -1)
	children.awaitEnd()
	w.run(0, "run", "-c", "go on")
	w.contains(w.lastRequest(), "outcome of this call is unknown", "Not run: the turn ended")
}

func TestInterruptWhileTheModelIsSilent(t *testing.T) {
	asked := make(chan struct{})
	w := newWorld(t, modeltest.Reply{Hang: true, Before: func() { close(asked) }}, say("resumed"))
	p := w.start("run", "first words")
	<-asked
	w.must(p.Process.Signal(syscall.SIGINT))
	w.contains(w.wait(p, 1).stdout.String(), "stopped: interrupted")
	w.run(0, "run", "-c", "second words")
	w.contains(w.lastRequest(), "first words", "second words")
}

// The first command ends only after the second has, so one after the other they would hang.
func TestReadOnlyCallsRunSideBySide(t *testing.T) {
	both := modeltest.Reply{Calls: []modeltest.Call{{Name: "sh", Args: `{"command":"cat one"}`}, {Name: "sh", Args: `{"command":"cat two"}`}}}
	w := newWorld(t, both, say("done"))
	for _, name := range []string{"one", "two"} {
		w.must(syscall.Mkfifo(filepath.Join(w.dir, name), 0o600))
	}
	p := w.start("run", "task")
	w.write("two", "second")
	w.write("one", "first")
	w.wait(p, 0)
	if got := added(w.lastRequest()); got != "first\nsecond" {
		t.Errorf("results %q are not in the order of the calls", got)
	}
}
