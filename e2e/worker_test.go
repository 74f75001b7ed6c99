//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"tenon/model/modeltest"
)

// A line is a connection that speaks the documented protocol.
type line struct {
	w     *world
	conn  net.Conn
	lines *bufio.Reader
}

func (w *world) addressFile(id string) string {
	return filepath.Join(w.home, ".local/state/tenon/live", id+".json")
}

func (w *world) address(id string) gjson.Result {
	data, err := os.ReadFile(w.addressFile(id))
	w.must(err)
	return gjson.ParseBytes(data)
}

// request sends the fields of a request, and returns the response.
func (w *world) request(id, fields string) (line, gjson.Result) {
	address := w.address(id)
	conn, err := net.Dial("unix", address.Get("socket").Str)
	w.must(err)
	w.Cleanup(func() { _ = conn.Close() })
	fmt.Fprintf(conn, `{"token":%s,%s}`+"\n", address.Get("token").Raw, fields)
	l := line{w, conn, bufio.NewReader(conn)}
	return l, gjson.Parse(l.until(`"kind":"response"`))
}

func (w *world) follow(id string, after int) line {
	l, _ := w.request(id, fmt.Sprintf(`"kind":"follow","after":%d`, after))
	return l
}

// until returns the events up to the first line that holds text, and that line.
func (l line) until(text string) (read string) {
	l.w.Helper()
	for {
		next, err := l.lines.ReadString('\n')
		if found := strings.Contains(next, text); found || !strings.HasPrefix(next, `{"kind":"live"`) {
			if read += next; found {
				return read
			}
		}
		if err != nil {
			l.w.Fatalf("no %s in:\n%s", text, read)
		}
	}
}

// idleSession returns the id of a session with one turn and no worker.
func (w *world) idleSession() string {
	w.server.Add(say("ready"))
	return w.run(0, "run", "--json", "get ready").lastLine().Get("session").Str
}

// held returns a reply that is sent only after release, and a channel that says that it was asked for.
func held(r modeltest.Reply) (reply modeltest.Reply, asked <-chan struct{}, release func()) {
	began, released := make(chan struct{}), make(chan struct{})
	r.Before = func() { close(began); <-released }
	return r, began, func() { close(released) }
}

func TestClientsSeeTheSameEventsAndTheFirstAnswerWins(t *testing.T) {
	w := newWorld(t)
	id := w.idleSession()
	w.server.Add(call("sh", `{"command":"git clean -fdx ../nothing"}`), say("done"))
	w.run(0, "send", "-m", "tidy up", id)
	one, two := w.follow(id, 0), w.follow(id, 0)
	seen := one.until(`"kind":"question"`)
	w.contains(w.run(0, "answer").stdout.String(), id, "git clean")
	w.contains(w.run(0, "sessions", "list", "--live").stdout.String(), "[waiting]")
	w.run(2, "answer", id, "perhaps")
	w.run(0, "answer", id, "no", "-m", "leave it")
	question := gjson.Get(seen, `..#(kind=="question").id`).Str
	if _, late := w.request(id, `"kind":"answer","allow":"once","id":"`+question+`"`); !strings.Contains(late.Get("error").Str, "not open") {
		t.Errorf("a second answer got %s", late.Raw)
	}
	seen += one.until(`"text":"done","steps"`)
	if other := two.until(`"text":"done","steps"`); other != seen {
		t.Errorf("one client saw\n%s\nand another\n%s", seen, other)
	}
	if again := w.follow(id, 7).until(`"text":"done","steps"`); !strings.HasSuffix(seen, again) || gjson.Get(again, "seq").Int() != 8 {
		t.Errorf("after event 7 came\n%s", again)
	}
	w.contains(w.lastRequest(), "the user said no, and: leave it")
}

func TestAFileInASteeringMessageIsReadOnceItIsHeard(t *testing.T) {
	w := newWorld(t)
	w.write("a.txt", "mine\n")
	w.run(0, "settings", "set", "mode", "accept-edits")
	id := w.idleSession()
	blind, asked, release := held(call("write", `{"path":"a.txt","content":"blind"}`))
	w.server.Add(blind, call("write", `{"path":"a.txt","content":"informed"}`), say("the end"))
	w.run(0, "send", "-m", "work", id)
	<-asked
	w.run(0, "send", "-m", "mind @a.txt", id)
	release()
	events := w.follow(id, 0).until(`"text":"the end","steps"`)
	if failed := gjson.Get(events, `..#(kind=="call_result")#.[failed]`).Raw; failed != "[[true],[]]" {
		t.Errorf("only the write from before the model had the file should fail:\n%s", events)
	}
	w.contains(w.run(0, "replay", id).stdout.String(), "No divergence: 2 calls")
}

func TestAMessageSteersTheTurnAtItsNextStep(t *testing.T) {
	w := newWorld(t)
	id := w.idleSession()
	working, asked, release := held(call("glob", `{"pattern":"*"}`))
	finishing, askedAgain, releaseAgain := held(say("first end"))
	w.server.Add(working, finishing, say("second end"))
	w.run(0, "send", "-m", "work", id)
	<-asked
	w.run(0, "send", "-m", "use tabs", id)
	w.run(0, "note", "-m", "for later", id)
	release()
	<-askedAgain
	w.run(0, "send", "-m", "one more thing", id)
	releaseAgain()
	events := w.follow(id, 0).until(`"text":"second end","steps":3`)
	w.contains(w.result(3), "use tabs")
	w.contains(w.result(4), "one more thing")
	if strings.Contains(w.lastRequest(), "for later") || strings.Count(events, `"kind":"prompt"`) != 2 {
		t.Errorf("the note was not kept for the next turn, or a turn was added:\n%s", events)
	}
}

func TestSettingsChangeDuringATurn(t *testing.T) {
	w := newWorld(t)
	id := w.idleSession()
	writing, asked, release := held(call("write", `{"path":"a","content":"x"}`))
	w.server.Add(writing, say("a plan"))
	w.run(0, "send", "-m", "work", id)
	<-asked
	if _, bad := w.request(id, `"kind":"set","settings":{"mode":"plan","max_steps":"many"}`); !bad.Get("error").Exists() {
		t.Error("a bad setting was taken")
	}
	w.request(id, `"kind":"set","settings":{"mode":"plan"}`)
	release()
	w.follow(id, 0).until(`"text":"a plan","steps"`)
	w.contains(w.result(3), "plan mode allows only reading")
}

func TestRepliesAndOutputAreLive(t *testing.T) {
	w := newWorld(t)
	id := w.idleSession()
	w.must(syscall.Mkfifo(filepath.Join(w.dir, "gate"), 0o600))
	w.server.Add(call("sh", `{"command":"printf 'ghp_%036d early\\n' 0; cat gate"}`), modeltest.Reply{Text: "half a reply", Hang: true})
	w.run(0, "send", "-m", "work", id)
	follower := w.follow(id, 0)
	follower.until(`"output":"[REDACTED:github-token] early"`)
	w.write("gate", "late")
	follower.until(`"busy":true,"text":"half a reply"`)
	w.request(id, `"kind":"interrupt"`)
	follower.until(`"stopped":"aborted"`)
}

func TestASubagentCanBeSteered(t *testing.T) {
	working, asked, release := held(call("glob", `{"pattern":"*"}`))
	w := newWorld(t, call("delegate", `{"task":"look around"}`), working, say("found it"), say("done"))
	p := w.start("run", "task")
	<-asked
	child := gjson.Get(w.run(0, "sessions", "list", "--live", "--json").stdout.String(), `#(title=="look around").id`).Str
	w.run(0, "send", "-m", "look in docs", child)
	release()
	w.wait(p, 0)
	w.contains(w.result(3), "look in docs")
}

func TestAKilledWorkerIsReplaced(t *testing.T) {
	w := newWorld(t)
	w.home = filepath.Join(w.home, strings.Repeat("a long name ", 12)) // too long for a socket's path
	id := w.idleSession()
	w.server.Add(modeltest.Reply{Text: "never ends", Hang: true}, say("back again"))
	waiting := w.start("send", "--wait", "-m", "work", id)
	for len(w.server.Requests()) < 2 {
		w.run(0, "sessions", "list")
	}
	w.must(syscall.Kill(int(w.address(id).Get("pid").Int()), syscall.SIGKILL))
	w.contains(w.wait(waiting, 1).stderr.String(), "stopped before it had answered")
	w.contains(w.run(0, "sessions", "show", id).stdout.String(), "Cut short")
	w.contains(w.run(0, "send", "--wait", "-m", "go on", id).stdout.String(), "back again")
}

func TestAWorkerOfAnotherVersionIsReplacedOnceItIsIdle(t *testing.T) {
	w := newWorld(t)
	id := w.idleSession()
	slow, asked, release := held(say("old one"))
	w.server.Add(slow, say("new one"))
	w.run(0, "send", "-m", "work", id)
	<-asked
	old := w.address(id)
	w.must(os.WriteFile(w.addressFile(id), []byte(strings.Replace(old.Raw, `"protocol":1,"build":"`, `"protocol":0,"build":"old`, 1)), 0o600))
	w.contains(w.run(1, "send", "-m", "too soon", id).stderr.String(), "another version of tenon")
	release()
	follower := w.follow(id, 0)
	follower.until(`"text":"old one","steps"`)
	w.contains(w.run(0, "send", "--wait", "-m", "now", id).stdout.String(), "new one")
	if w.address(id).Get("pid").Int() == old.Get("pid").Int() {
		t.Error("the old worker still serves the session")
	}
}

func TestOnlyTheTokenOpensASessionAndAnIdleWorkerEnds(t *testing.T) {
	w := newWorld(t)
	id := w.idleSession()
	slow, asked, release := held(say("done"))
	w.server.Add(slow)
	w.run(0, "settings", "set", "worker_idle", "1s")
	w.run(0, "send", "-m", "work", id)
	<-asked
	for _, path := range []string{w.addressFile(id), w.address(id).Get("socket").Str} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	if _, answer := w.request(id, `"kind":"follow","token":"guess"`); answer.Get("error").Str != "the token is wrong" {
		t.Errorf("a wrong token got %s", answer.Raw)
	}
	follower := w.follow(id, 0)
	release()
	if rest, _ := follower.lines.ReadString(0); !strings.Contains(rest, `"text":"done","steps"`) {
		t.Errorf("before the worker ended, it sent %s", rest)
	}
	if out := w.run(0, "sessions", "list", "--live").stdout.String(); out != "" {
		t.Errorf("still live: %s", out)
	}
}
