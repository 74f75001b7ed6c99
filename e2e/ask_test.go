//go:build unix

package e2e

import (
	"bufio"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"tenon/model/modeltest"
)

// A screen is the terminal of a run.
type screen struct {
	w      *world
	p      *process
	tty    *os.File
	output *bufio.Reader
}

func (w *world) onTerminal(args ...string) screen { return w.show(w.command(args...)) }

func (w *world) show(p *process) screen {
	p.Stdout, p.Stderr = nil, nil
	tty, err := pty.Start(p.Cmd)
	w.must(err)
	w.Cleanup(func() { _ = tty.Close() })
	_ = tty.SetReadDeadline(time.Now().Add(time.Minute))
	return screen{w, p, tty, bufio.NewReader(tty)}
}

// await returns what is shown up to and including text.
func (s screen) await(text string) (shown string) {
	s.w.Helper()
	for !strings.HasSuffix(shown, text) {
		b, err := s.output.ReadByte()
		if err != nil {
			s.w.Fatalf("no %q in:\n%s", text, shown)
		}
		shown += string(b)
	}
	return shown
}

func (s screen) typeLine(text string) {
	_, err := s.tty.WriteString(text + "\n")
	s.w.must(err)
}

func (s screen) answer(text string) (question string) {
	s.w.Helper()
	question = s.await("Allow? ")
	s.typeLine(text)
	return question
}

func (s screen) finishesWithoutAQuestion() {
	s.w.Helper()
	if shown := s.await("finished, "); strings.Contains(shown, "Allow? ") {
		s.w.Fatalf("another question:\n%s", shown)
	}
	s.w.wait(s.p, 0)
}

func sh(command string) modeltest.Reply { return call("sh", `{"command":"`+command+`"}`) }

func TestApprovalsLastAsLongAsTheirScope(t *testing.T) {
	w := newWorld(t, sh("touch once"), sh("touch once"), sh("touch session"), sh("touch session"), sh("touch repo"), sh("mkdir one"), say("done"))
	s := w.onTerminal("run", "--mode", "default", "task")
	for _, answer := range []string{"y", "use another name", "s", "r", "a"} {
		s.answer(answer)
	}
	s.finishesWithoutAQuestion()
	w.contains(w.lastRequest(), "the user said no, and: use another name")

	w.server.Add(sh("touch repo"), sh("mkdir two"), sh("touch session"), say("done"))
	s = w.onTerminal("run", "--mode", "default", "a new session")
	w.contains(s.answer("n"), "sh touch session\r\n")
	s.finishesWithoutAQuestion()

	approvals := gjson.Get(w.run(0, "policy", "list", "--json").stdout.String(), "approvals")
	w.run(0, "policy", "revoke", approvals.Get(`#(rule=="sh(touch repo)").id`).Str)
	w.contains(w.run(0, "policy", "check", "--mode", "default", "touch repo").stdout.String(), "ask: ")
	w.contains(w.run(0, "policy", "check", "--mode", "default", "mkdir three").stdout.String(), "allow: ")
}

func TestKeysInFlightDoNotAnswer(t *testing.T) {
	typed := make(chan struct{})
	first := sh("touch made")
	first.Before = func() { <-typed }
	w := newWorld(t, first, say("done"))
	s := w.onTerminal("run", "--mode", "default", "task")
	s.typeLine("y")
	s.await("y\r\n")
	close(typed)
	s.answer("n")
	s.finishesWithoutAQuestion()
	if _, err := os.Stat(w.dir + "/made"); err == nil {
		t.Error("the command ran")
	}
}

func TestAChangeWhileAQuestionIsOpenIsKept(t *testing.T) {
	w := newWorld(t, call("read", `{"path":"a"}`), call("write", `{"path":"a","content":"theirs\n"}`), say("done"))
	w.write("a", "old\n")
	s := w.onTerminal("run", "--mode", "default", "task")
	w.contains(s.await("Allow? "), "-old\r\n+theirs")
	w.write("a", "mine\n")
	s.typeLine("y")
	s.finishesWithoutAQuestion()
	if got, _ := os.ReadFile(w.dir + "/a"); string(got) != "mine\n" {
		t.Errorf("a holds %q", got)
	}
}

func TestARunThatIsLeftAloneNeverWaits(t *testing.T) {
	w := newWorld(t, sh("git push"), say("done"), sh("git push"))
	w.onTerminal("run", "task").finishesWithoutAQuestion()
	w.contains(w.lastRequest(), "nobody to ask")

	s := w.onTerminal("run", "--ask", "task")
	s.answer("\x03")
	s.await("stopped (aborted)")
	w.wait(s.p, 1)
}

func TestTheModelAsksTheUser(t *testing.T) {
	w := newWorld(t, call("use", `{"tool":"ask","args":{"question":"Which store?","options":["SQLite","Postgres"]}}`), say("done"))
	s := w.onTerminal("run", "--ask", "task")
	w.contains(s.await("Answer: "), "Which store?", "2  Postgres")
	s.typeLine("2")
	s.finishesWithoutAQuestion()
	w.contains(w.lastRequest(), "ask (the user)", "The user says: Postgres")
}

func TestAnotherClientCanAnswerForARun(t *testing.T) {
	w := newWorld(t, sh("touch one"), sh("touch two"), say("done"))
	s := w.onTerminal("run", "--mode", "default", "task")
	s.await("Allow? ")
	w.run(0, "answer", gjson.Get(w.run(0, "sessions", "list", "--json").stdout.String(), "0.id").Str, "yes")
	w.contains(s.answer("not that one"), "touch two")
	s.finishesWithoutAQuestion()
	w.contains(w.lastRequest(), "the user said no, and: not that one")
}

func TestTheFirstStartOffersWhatItFinds(t *testing.T) {
	w := newWorld(t, say("hello there"), say("hello again"))
	for _, preset := range []string{"ollama", "lmstudio", "llamacpp", "vllm", "mlx", "omlx"} { // so that no usual port is tried
		w.run(0, "settings", "set", "hosts."+preset+".base_url", w.server.URL)
	}
	start := func(args ...string) screen {
		p := w.command(args...)
		p.Env = append(p.Env, "TENON_BASE_URL=", "OPENAI_API_KEY=made-up", "TENON_KEYSTORE=none")
		return w.show(p)
	}
	s := start("--plain")
	s.await("Number (1): ")
	s.typeLine("3")
	s.await("set ANTHROPIC_API_KEY or ANTHROPIC_API_KEY_FILE") // before a key is typed in vain
	w.wait(s.p, 2)

	s = start("settings", "key", "set", "anthropic")
	s.await("(not shown): ")
	_, err := s.tty.WriteString("\x03") // if this killed it, the terminal's echo would stay off
	w.must(err)
	w.wait(s.p, 1)

	s = start("--plain")
	w.contains(s.await("Number (1): "), "1  ollama at 127.0.0.1", "2  openai, with the key in OPENAI_API_KEY", "anthropic, with a key that you enter")
	s.typeLine("")
	w.contains(s.await("Press Enter to start."), "Saved provider in "+w.home)
	s.typeLine("")
	s.await("Ctrl-D leaves.")
	s.typeLine("say hello")
	s.await("Not checked")
	s.typeLine("/exit")
	w.wait(s.p, 0)

	s = start("--plain", "--resume")
	w.contains(s.await("Number (1): "), "Resume which session?", "say hello")
	s.typeLine("1")
	s.await("You last asked: say hello")
	s.typeLine("again")
	s.await("hello again")
	s.typeLine("\x04")
	w.wait(s.p, 0)
}
