package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"tenon/model/modeltest"
)

func TestEachRequestExtendsTheLast(t *testing.T) {
	w := newWorld(t,
		modeltest.Reply{Reasoning: "hm", Calls: []modeltest.Call{{Name: "read", Args: `{"path":"a.txt"}`}, {Name: "glob", Args: `{"pattern":"*"}`}}},
		call("write", `{"path":"b.txt","content":"<b>é</b>"}`), say("done"), call("sh", `{"command":"touch ok"}`), say("done"),
		call("read", `{"path":"b.txt"}`), say("again"))
	w.write("a.txt", "a\n")
	w.run(0, "run", "--yes", "--verify", "test -e ok", "task")
	w.run(0, "run", "--yes", "--continue", "more")
	w.contains(added(w.server.Requests()[5].Body), "no longer holds")

	previous := ""
	for i, r := range w.server.Requests() {
		now := gjson.Get(r.Body, "tools").Raw + strings.TrimSuffix(gjson.Get(r.Body, "messages").Raw, "]")
		if !strings.HasPrefix(now, previous) || now == previous {
			t.Fatalf("request %d does not extend the one before:\n%s\n%s", i+1, previous, now)
		}
		previous = now
	}
}

func TestPromptAndToolsStaySmall(t *testing.T) {
	w := newWorld(t, say("done"))
	w.run(0, "run", "--model", "gpt-5", "--verify", "true", "task")
	if size := len(w.lastRequest()); size > 5600 {
		t.Errorf("the first request has %d bytes, over 5,600:\n%s", size, w.lastRequest())
	}
}

func TestSilentStdinIsSkipped(t *testing.T) {
	w := newWorld(t, say("done"))
	p := w.command("run", "task")
	_, err := p.StdinPipe()
	w.must(err)
	w.must(p.Start())
	w.contains(w.wait(p, 0).stderr.String(), "stdin is open but silent", "--stdin")
}

// runLate pipes a text into a command once that says that it waits.
func (w *world) runLate(text string, args ...string) {
	p := w.command(args...)
	stdin, err := p.StdinPipe()
	w.must(err)
	p.Stderr = writerFunc(func(said []byte) {
		if bytes.Contains(said, []byte("waiting for the end of stdin")) {
			fmt.Fprint(stdin, text)
			stdin.Close()
		}
	})
	w.must(p.Start())
	w.wait(p, 0)
}

func TestStdinFlagWaits(t *testing.T) {
	w := newWorld(t, say("done"), say("done"))
	w.runLate("\ufefflate\r\ntext", "run", "--stdin", "task")
	w.contains(w.lastRequest(), `task\n\nlate\ntext`)
	id := w.run(0, "sessions", "list", "--json").lastLine().Get("0.id").Str
	w.runLate("late note", "note", "--stdin", "-m", "see", id)
	w.runLate("late log", "send", "--stdin", "--wait", "-m", "why", id)
	w.contains(w.lastRequest(), "late note", "late log")
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

func TestOversizedStdinIsRefused(t *testing.T) {
	w := newWorld(t)
	p := w.command("run", "task")
	p.Stdin = strings.NewReader(strings.Repeat("x", 5<<20))
	w.must(p.Start())
	w.contains(w.wait(p, 2).stderr.String(), "over 4 MiB")
}

func TestEscapeSequencesNeverReachTheTerminal(t *testing.T) {
	w := newWorld(t, call("read", `{"path":"\u001b[2J"}`), say("a\x1b]0;title\a\u009bb"))
	p := w.run(0, "run", "task")
	if all := p.stdout.String() + p.stderr.String(); strings.ContainsAny(all, "\x1b\a\u009b") {
		t.Errorf("control characters in %q", all)
	}
	w.contains(p.stdout.String(), `a\x1b]0;title`)
}

func TestResumeByPrefixFromElsewhere(t *testing.T) {
	w := newWorld(t, say("first"), call("write", `{"path":"made.txt","content":"x"}`), say("second"))
	id := w.run(0, "run", "--json", "remember this").lastLine().Get("session").Str
	p := w.command("run", "--json", "--resume", strings.ToUpper(id[:4]), "go on")
	p.Dir = t.TempDir()
	w.must(p.Start())
	if got := w.wait(p, 0).lastLine().Get("session").Str; got != id {
		t.Errorf("session %s, want %s", got, id)
	}
	w.contains(w.lastRequest(), "remember this")
	_, err := os.Stat(w.dir + "/made.txt")
	w.must(err)
}

func TestImagesLiveBesideTheJournal(t *testing.T) {
	w := newWorld(t, call("read", `{"path":"shot.png"}`), say("seen"), say("again"))
	var picture bytes.Buffer
	w.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	w.write("shot.png", picture.String())
	w.run(0, "run", "look")
	w.must(os.Remove(w.dir + "/shot.png"))
	w.run(0, "run", "-c", "look again")
	w.contains(w.lastRequest(), "data:image/png;base64,iVBOR")
	if log, _ := os.ReadFile(w.journal()); bytes.Contains(log, []byte("iVBOR")) {
		t.Error("the image is in the journal itself")
	}
}

// A kill can cut the journal anywhere, and a bad disk can spoil any record.
func TestResumeAfterAnyDamage(t *testing.T) {
	w := newWorld(t,
		modeltest.Reply{Calls: []modeltest.Call{{Name: "glob", Args: `{"pattern":"*"}`}, {Name: "write", Args: `{"path":"a","content":"x"}`}}},
		call("read", `{"path":"a"}`), say("first answer"))
	w.run(0, "run", "the task")
	whole, err := os.ReadFile(w.journal())
	w.must(err)

	resume := func(damaged []byte) {
		w.must(os.WriteFile(w.journal(), damaged, 0o600))
		w.server.Add(say("resumed"))
		w.contains(w.run(0, "run", "-c", "go on").stderr.String(), "damaged record")
		for _, text := range []string{"the task", "first answer"} {
			for line := range bytes.Lines(damaged) {
				if gjson.ValidBytes(line) && bytes.Contains(line, []byte(text)) && !bytes.Contains(line, []byte(`"kind":"result"`)) {
					w.contains(w.lastRequest(), text)
				}
			}
		}
	}
	offset := 0
	for line := range bytes.Lines(whole) {
		middle := offset + len(line)/2
		offset += len(line)
		resume(whole[:middle])
		resume(append(whole[:middle:middle], whole[offset-1:]...))
	}
}
