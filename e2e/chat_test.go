//go:build unix

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"tenon/internal/gittest"
	"tenon/model"
	"tenon/model/modeltest"
)

func (w *world) has(name string) bool {
	_, err := os.Stat(filepath.Join(w.dir, name))
	return err == nil
}

func (w *world) gitInit() {
	cmd := exec.Command("git", "init", "-q", w.dir)
	cmd.Env = gittest.Env()
	w.must(cmd.Run())
}

// gated returns a reply that waits until it is let go, or the test has failed.
func gated(t *testing.T, r modeltest.Reply) (_ modeltest.Reply, letGo func()) {
	r, _, release := held(r)
	letGo = sync.OnceFunc(release)
	context.AfterFunc(t.Context(), letGo)
	return r, letGo
}

func TestChatScreens(t *testing.T) {
	const answer = "## Fixed\n\nThe total is **rounded once**, in `Total`, and no longer for each line of the cart, where the errors piled up:\n\n" +
		"```go\nreturn round(sum)\n```\n\n| Cart | Before | After |\n|---|--:|--:|\n| 日本語 | 0.99 | 1.00 |"
	tasks := func(status string) modeltest.Call {
		return modeltest.Call{Name: "use", Args: `{"tool":"todo","args":{"items":[{"text":"Find the bug","status":"done"},{"text":"Round once","status":"` + status + `"}]}}`}
	}
	for _, setup := range []chatSetup{{width: 80, height: 24}, {width: 160, height: 50}} {
		size := fmt.Sprintf("%dx%d", setup.width, setup.height)
		t.Run(size, func(t *testing.T) {
			usage := model.Usage{Input: 2000, CacheRead: 18000, Output: 100}
			w := newChatWorld(t,
				modeltest.Reply{Usage: usage, Reasoning: "Rounding may happen too early.", Calls: []modeltest.Call{
					tasks("doing"), {Name: "grep", Args: `{"pattern":"sum"}`}, {Name: "read", Args: `{"path":"total.go"}`},
				}},
				modeltest.Reply{Usage: usage, Calls: []modeltest.Call{{Name: "edit", Args: `{"path":"total.go","old":"return sum","new":"return round(sum)"}`}, tasks("done")}},
				modeltest.Reply{Usage: usage, Text: answer})
			w.gitInit()
			w.write("total.go", "package shop\n\nfunc Total(sum float64) float64 {\n\treturn sum\n}\n")
			s := w.openChatOn(setup, "--verify", "grep round total.go")
			s.matches("welcome-" + size)
			s.press("Fix the rounding", keyEnter)
			s.asks("Make this change?")
			s.matches("approval-" + size)
			s.press(keyEnter)
			s.shows("Verified")
			s.matches("verified-" + size)
			s.press("/re")
			s.matches("commands-" + size)
		})
	}
}

func TestChatTwoClientsShareASession(t *testing.T) {
	w := newChatWorld(t, sh("touch made"), say("It is made."), say("Hello to both."))
	first := w.openChat("make a file")
	first.asks("touch made")
	second := w.openChat("--attach", first.session())
	second.asks("touch made", "It waits for your answer.")
	first.press("not sure")
	first.shows("No  not sure")

	second.press("1")
	second.shows("It is made.", "Not checked")
	first.shows("It is made.", "Not checked", "› not sure")
	first.hides("Run this command?")

	second.press("greet us", keyEnter)
	first.shows("› greet us", "Hello to both.")
	if !w.has("made") {
		t.Error("the command did not run")
	}
}

func TestChatKeysInFlightDoNotAnswer(t *testing.T) {
	first, letGo := gated(t, sh("touch made"))
	w := newChatWorld(t, first, say("Left alone."))
	s := w.openChat("make a file")
	s.press("half a thought ")
	s.shows("› half a thought", "esc to interrupt")
	letGo()
	s.shows("Run this command?", "tab to answer")
	s.press("1y2", keyDown)
	s.shows("› half a thought 1y2", "tab to answer")

	s.press(keyTab)
	s.asks()
	s.press("use another name", keyEnter)
	s.shows("Left alone.", "› half a thought 1y2")
	if w.contains(w.lastRequest(), "the user said no, and: use another name"); w.has("made") {
		t.Error("the command ran")
	}
}

func TestChatApprovalScrollsAndLastsForTheSession(t *testing.T) {
	long := "touch made" + strings.Repeat(`\ntrue`, 40) + `\ntouch last`
	w := newChatWorld(t, sh(long), sh(long), say("Twice."))
	s := w.openChat("begin")
	s.asks("touch made", " of 42")
	s.press(strings.Repeat(keyPageDown, 6))
	s.shows("touch last", "-42 of 42")
	s.press(keyDown, keyEnter)
	s.shows("Twice.")
}

func TestChatTakesACommandDuringAnApproval(t *testing.T) {
	w := newChatWorld(t, sh("touch made"), say("Elsewhere, then."))
	s := w.openChat("begin")
	s.asks()
	s.press("/budget 500k", keyEnter)
	s.asks("budget: 500k tokens")
	s.press("/tmp is better", keyEnter)
	s.shows("Elsewhere, then.")
	w.contains(w.lastRequest(), "the user said no, and: /tmp is better")
}

func TestChatAnswersTheModelsQuestion(t *testing.T) {
	ask := func(question string) modeltest.Reply {
		return call("use", `{"tool":"ask","args":{"question":"`+question+`","options":["SQLite","Postgres"]}}`)
	}
	w := newChatWorld(t, ask("Which store?"), ask("And for tests?"), say("Noted."))
	s := w.openChat("begin")
	s.asks("Which store?", "2 Postgres")
	s.press("2", keyEnter)
	s.asks("│ And for tests?")
	s.press("2 of each", keyEnter)
	s.shows("Noted.")
	w.contains(w.lastRequest(), "The user says: Postgres", "The user says: 2 of each")
}

func TestChatAsksBeforeItAdoptsAVerifyCommand(t *testing.T) {
	if _, err := exec.LookPath("make"); err != nil {
		t.Skip(err)
	}
	w := newChatWorld(t, call("write", `{"path":"a","content":"a"}`), say("Written."))
	w.gitInit()
	w.write("Makefile", "test:\n\t@true\n")
	s := w.openChat("--mode", "accept-edits", "begin")
	s.asks("Verify changes with this command?", "make test")
	s.press("y", keyEnter)
	s.shows("Verified: make test")
}

func TestChatKeepsThePlaceOfOneWhoReadsAbove(t *testing.T) {
	lines := func(word string) string {
		var b strings.Builder
		for i := range 100 {
			fmt.Fprintf(&b, "%s %03d is a line that is long enough to be wrapped in a narrow window\n", word, i)
		}
		return b.String()
	}
	more, letGo := gated(t, modeltest.Reply{Text: lines("late"), Hang: true})
	w := newChatWorld(t, modeltest.Reply{Text: lines("early"), Calls: []modeltest.Call{{Name: "glob", Args: `{"pattern":"*"}`}}}, more)
	s := w.openChat("begin")
	s.shows("early 099", "glob *")
	s.press(keyPageUp, keyPageUp, "x")
	rows := strings.Split(s.shows("more below", "› x"), "\n")[1:19]
	before := len(s.written())

	letGo()
	s.shows("Writing", strings.Join(rows, "\n"))
	if since := s.written()[before:]; strings.Contains(since, "early") || strings.Contains(since, ansi.EraseEntireScreen) {
		t.Errorf("the screen was drawn again: %q", since)
	}
	s.resize(50, 30)
	s.until("the same line at the top, wrapped", func(text string) bool {
		now := strings.Split(text, "\n")
		return strings.HasPrefix(now[1], rows[0][:20]) && strings.Contains(now[2], "narrow window")
	})
	if strings.Contains(s.written()[before:], "early 000") {
		t.Error("the transcript was replayed")
	}
	s.press(keyBackspace, keyEnter)
	s.shows("late 099")
}

func TestChatCopiesSourceText(t *testing.T) {
	const command = "go test ./... -run 'TestTotal|TestRounding' -count=1 -race -coverprofile=cover.out &&\n\techo passed"
	w := newChatWorld(t, say("1. Run:\n   ```sh\n   "+strings.ReplaceAll(command, "\n", "\n   ")+"\n   ```"))
	s := w.openChatOn(chatSetup{env: []string{"SSH_TTY=/dev/null"}}, "how?")
	s.shows("Not checked")
	_, top := s.cellOf("go test")
	_, bottom := s.cellOf("echo passed")
	s.drag(0, top, 70, bottom)
	s.until("the command on the clipboard", func(string) bool { return s.clipboard == command })
	s.press("/copy", keyEnter)
	s.until("the reply on the clipboard", func(string) bool { return strings.HasPrefix(s.clipboard, "1. Run:\n") })
}

func TestChatSendsNothingOfAPaste(t *testing.T) {
	w := newChatWorld(t, say("Got it."))
	s := w.openChat()
	s.paste("first\r" + strings.Repeat("middle\r", 2000) + "last\r")
	s.shows("row 2003 of 2003")
	s.press(keyUp, "the ")
	if s.shows("the last"); len(w.server.Requests()) > 0 {
		t.Fatal("the paste was sent")
	}
	s.press(keyEnter)
	s.shows("Got it.", "1988 more lines")
	w.contains(w.lastRequest(), `first\n`+strings.Repeat(`middle\n`, 2000)+"the last")
}

func TestChatPutsTheCursorAtTheCaret(t *testing.T) {
	s := newChatWorld(t).openChat()
	cursorAt := func(x, y int) {
		t.Helper()
		s.until(fmt.Sprint("the cursor at ", x, y), func(string) bool {
			return s.emulator.CursorPosition() == image.Pt(x, y) && !s.emulator.CursorHidden()
		})
	}
	s.press("한글 日本語 🎉")
	cursorAt(3+14, 21)
	s.press(ctrl('b'), ctrl('b'), ctrl('b'))
	cursorAt(3+9, 21)
	s.press(ctrl('e'), strings.Repeat("語", 32)) // 30 of them fit, and half of the next would
	cursorAt(3+4, 21)
}

func TestChatBreaksLines(t *testing.T) {
	const kittyShiftEnter, tmuxShiftEnter = "\x1b[13;2u", "\x1b[27;2;13~"
	w := newChatWorld(t, say("Four lines."))
	s := w.openChat()
	s.press("a", kittyShiftEnter, "b", tmuxShiftEnter, "c", ctrl('j'), "d")
	s.shows("   d", "ctrl+j new line")
	s.press(keyEnter)
	s.shows("Four lines.")
	w.contains(w.lastRequest(), `a\nb\nc\nd`)
}

func TestChatShowsEscapeSequencesAsText(t *testing.T) {
	const hostile = `\u001b]52;c;ZXZpbA==\u0007\u001b[2J\u009b\u202e`
	w := newChatWorld(t, call("read", `{"path":"a"}`), call("write", `{"path":"b","content":"`+hostile+`\n"}`), say("said \x1b]0;evil\a"))
	w.write("a", "read \x1b[5mblink\n")
	s := w.openChat("title \x1b]0;evil\a")
	s.asks(`\x1b]52;c;ZXZpbA==\a\x1b[2J\u009b\u202e`)
	s.press("1", ctrl('o'))
	s.shows(`read \x1b[5mblink`, `said \x1b]0;evil\a`, "Not checked")
	w.run(0, "note", "-m", "noted \x1b[5m", s.session())
	s.shows(`noted \x1b[5m`)
	s.press(`!printf '\033]52;c;ZXZpbA==\007\302\233ran\n'`, keyEnter)
	s.shows("● ! printf", "│ ")
	for _, sequence := range []string{"\x1b]52", "\x1b]0;evil", "\x1b[5m", "\u009b", "\u202e"} {
		if strings.Contains(s.written(), sequence) {
			t.Errorf("%q reached the terminal", sequence)
		}
	}
}

func TestChatOpensFoldsByClickAndKey(t *testing.T) {
	w := newChatWorld(t, modeltest.Reply{Calls: []modeltest.Call{{Name: "read", Args: `{"path":"one.txt"}`}, {Name: "read", Args: `{"path":"two.txt"}`}}}, say("Read."))
	w.write("one.txt", "1")
	w.write("two.txt", "2")
	s := w.openChat("begin")
	s.shows("Not checked")
	x, y := s.cellOf("▸ read 2 files")
	s.drag(x+4, y, x+4, y)
	s.shows("▾ read 2 files", "read two.txt")
	s.press(ctrl('o'), ctrl('o'))
	s.hides("two.txt")
	s.press(ctrl('o'))
	s.shows("read one.txt")
}

func TestChatShowsLiveOutputAndInterrupts(t *testing.T) {
	w := newChatWorld(t, sh("echo so $((6*7)) far; sleep 600"))
	s := w.openChat("--yes", "begin")
	s.shows("│ so 42 far", "esc to interrupt")
	s.press("and then", keyEnter)
	s.shows("› and then", "waits for the next step")
	s.press(keyEsc)
	s.shows("Interrupted", "│ so 42 far", "waits for your next message")

	s.press("!echo mine $((5*5)); sleep 600", keyEnter)
	s.shows("○ ! echo mine", "│ mine 25")
	s.press(keyEsc)
	s.shows("✗ ! echo mine", "│ mine 25")
}

func TestChatInterruptsASideQuestion(t *testing.T) {
	asked := make(chan struct{})
	w := newChatWorld(t, say("Hello."), modeltest.Reply{Hang: true, Before: func() { close(asked) }})
	s := w.openChat("hello")
	s.shows("Not checked")
	s.press("/btw why?", keyEnter)
	<-asked
	s.press(keyEsc)
	s.shows("! interrupted")
}

func TestChatLeavesATurnRunningAndComesBack(t *testing.T) {
	reply, letGo := gated(t, say("Done meanwhile."))
	w := newChatWorld(t, reply)
	s := w.openChat("a slow task")
	s.shows("› a slow task", "esc to interrupt")
	id := s.session()
	s.press(ctrl('d'))
	s.exits()
	s.shows("tenon --attach " + id)
	letGo()

	s = w.openChat("--resume")
	s.press("nothing like it")
	s.shows("nothing matches")
	s.press(ctrl('u'), "slow", keyEnter)
	s.shows("Done meanwhile.", "Recap: 1 turn so far", "Not checked")
	s.press("a draft", ctrl('c'))
	s.shows("ctrl+c again to leave", "Ask, or describe")
	s.press(keyUp)
	s.shows("› a draft")
	s.press(ctrl('c'), ctrl('c'))
	if s.exits(); s.emulator.IsAltScreen() {
		t.Error("the terminal was left on the alternate screen")
	}
}

func TestChatShowsASubagentsCard(t *testing.T) {
	report, letGo := gated(t, say("It is in **cart.go**."))
	w := newChatWorld(t, call("use", `{"tool":"delegate","args":{"task":"find the total"}}`), report, say("Found."))
	s := w.openChat("begin")
	s.shows("explore subagent", "│ find the total", "working · tenon --attach ")
	letGo()
	s.shows("│ It is in cart.go.", "╰ finished · 1 step", "Found.")
}

func TestChatInput(t *testing.T) {
	w := newChatWorld(t, say("First reply."), say("Second reply."))
	w.write("total_test.go", "")
	w.write("my notes.txt", "remember the cents")
	s := w.openChatOn(chatSetup{env: []string{`EDITOR=printf ' and edited\n' >>`}})
	s.press("see @mnot")
	s.shows("❯ my notes.txt")
	s.press(keyEnter, "please", ctrl('g'))
	s.shows(`› see @"my notes.txt" please and edited`)
	s.press(keyEnter)
	s.shows("First reply.", "Not checked")
	w.contains(w.lastRequest(), "remember the cents")

	s.press(keyShiftTab)
	s.shows("accept-edits mode")
	s.press("/nonsense", keyEnter)
	s.shows("there is no command /nonsense", "› /nonsense")
	s.press(ctrl('u'), "/exit ", keyEnter) // the menu offers --delete, which nobody chose
	s.exits()

	s = w.openChat("-c")
	s.shows("First reply.")
	s.press(ctrl('r'), "plea")
	s.shows(`❯ see @"my notes.txt"`)
	s.press(keyEnter, " again", keyEnter)
	s.shows("Second reply.")
	w.contains(w.lastRequest(), "and edited again")
}

func TestChatAttachesADroppedPicture(t *testing.T) {
	w := newChatWorld(t, say("A grey square."))
	var picture bytes.Buffer
	w.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	w.write("a shot.png", picture.String())
	s := w.openChat()
	s.paste("'" + filepath.Join(w.dir, "a shot.png") + "' ")
	s.shows("attached: a shot.png")
	s.press("what is it?", keyEnter)
	s.shows("A grey square.")
	w.contains(w.lastRequest(), "data:image/png;base64,")
}

func TestChatThemes(t *testing.T) {
	w := newChatWorld(t)
	accentIs := func(s *chatScreen, want color.Color) {
		t.Helper()
		s.until(fmt.Sprint("the name in colour ", want), func(string) bool { return s.emulator.CellAt(1, 0).Style.Fg == want })
	}
	s := w.openChatOn(chatSetup{background: color.White})
	accentIs(s, ansi.IndexedColor(130))
	s.press("/theme dark", keyEnter)
	accentIs(s, ansi.IndexedColor(179))
	accentIs(w.openChatOn(chatSetup{env: []string{"NO_COLOR=1"}}), nil)
}

func TestChatCallsAUserWhoLooksAway(t *testing.T) {
	const focusIn, focusOut = "\x1b[I", "\x1b[O"
	w := newChatWorld(t, say("Seen."), sh("touch made"), say("Made."))
	s := w.openChatOn(chatSetup{env: []string{"TERM_PROGRAM=iTerm.app"}})
	rung := func(times int) {
		t.Helper()
		s.until(fmt.Sprint(times, " bells"), func(string) bool { return s.bells == times })
	}
	s.press(focusIn, "one", keyEnter)
	s.shows("Not checked")
	s.press(focusOut, "two", keyEnter)
	s.asks()
	rung(1)
	s.press("1")
	rung(2)
	s.until("a notification", func(string) bool { return bytes.Contains(s.output, []byte("Run this command? touch made")) })
}

func TestChatSaysWhereAForkAndAClearLead(t *testing.T) {
	s := newChatWorld(t, say("Hello.")).openChat("hello")
	s.shows("Not checked")
	first := s.session()
	s.press("/fork", keyEnter)
	s.shows("Hello.", "a copy of "+first)
	s.press("/clear", keyEnter)
	s.hides("Hello.")
	s.shows("This is a new session. The last one is kept.")
}

func TestPipedCommandsWaitForTheTurnsThatTheyStart(t *testing.T) {
	const turns = 40
	w := newWorld(t, slices.Repeat([]modeltest.Reply{say("Tidied.")}, turns)...)
	w.writeHome(".config/tenon/commands/tidy.md", "Tidy up.")
	p := w.command("--plain", "--no-shared")
	p.Stdin = strings.NewReader(strings.Repeat("/tidy\n", turns))
	w.must(p.Start())
	if out := w.wait(p, 0).stdout.String(); strings.Count(out, "Tidied.") != turns {
		t.Errorf("want %d replies:\n%s", turns, out)
	}
}

func TestAPipedChatFailsWithItsMessage(t *testing.T) {
	w := newWorld(t, modeltest.Reply{Status: 400, Body: `{"error": {"message": "no such luck"}}`})
	p := w.command("--plain")
	p.Stdin = strings.NewReader("hello\n")
	w.must(p.Start())
	w.contains(w.wait(p, 1).stdout.String(), "no such luck", "Go on with")
}

func TestAPipedChatDoesNotFailWithAnErrorOfThePast(t *testing.T) {
	w := newWorld(t, modeltest.Reply{Status: 400, Body: `{"error": {"message": "no such luck"}}`}, say("Better."))
	pipe := func(lines string, code int, args ...string) string {
		p := w.command(append(args, "--plain", "--no-shared")...)
		p.Stdin = strings.NewReader(lines)
		w.must(p.Start())
		return w.wait(p, code).stdout.String()
	}
	pipe("hello\n", 1)
	out := pipe("/fork\nagain\n", 0, "--continue")
	if w.contains(out, "a copy of", "Better."); strings.Count(out, "You: hello") != 1 {
		t.Errorf("the past is not shown once:\n%s", out)
	}
}
