//go:build unix

package e2e

import (
	"encoding/base64"
	"fmt"
	"image/color"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"tenon/model/modeltest"
)

// Keys as a terminal sends them.
const (
	keyEnter, keyTab, keyShiftTab, keyBackspace = "\r", "\t", "\x1b[Z", "\x7f"
	keyUp, keyDown, keyPageUp, keyPageDown      = "\x1b[A", "\x1b[B", "\x1b[5~", "\x1b[6~"
	// keyEsc is spelled so that it cannot be taken for the start of another key.
	keyEsc = "\x1b[27u"
)

func ctrl(letter byte) string { return string(rune(letter & 0x1f)) }

// A chatScreen is a terminal emulator with the chat running in it.
type chatScreen struct {
	w   *world
	p   *process
	tty *os.File
	// changed holds a signal after output, and ended is closed after the last.
	changed, ended chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	// output is all that the chat has written.
	output    []byte
	clipboard string
	bells     int
}

// A chatSetup is what differs between terminals. The size defaults to 80x24.
type chatSetup struct {
	width, height int
	env           []string
	background    color.Color
}

// newChatWorld works in ~/shop, so that screens do not show the temporary folder.
func newChatWorld(t *testing.T, replies ...modeltest.Reply) *world {
	w := newWorld(t, replies...)
	home, err := filepath.EvalSymlinks(w.home)
	w.must(err)
	w.home, w.dir = home, filepath.Join(home, "shop")
	w.must(os.Mkdir(w.dir, 0o755))
	return w
}

func (w *world) openChat(args ...string) *chatScreen {
	w.Helper()
	return w.openChatOn(chatSetup{}, args...)
}

// openChatOn returns once the first frame is there. The world stops the worker.
func (w *world) openChatOn(setup chatSetup, args ...string) *chatScreen {
	w.Helper()
	if setup.width == 0 {
		setup.width, setup.height = 80, 24
	}
	s := &chatScreen{w: w, p: w.command(args...), changed: make(chan struct{}, 1), ended: make(chan struct{})}
	s.emulate(setup)
	s.p.Stdout, s.p.Stderr, s.p.Env = nil, nil, slices.Concat(s.p.Env, []string{"TERM=xterm-256color"}, setup.env)
	var err error
	s.tty, err = pty.StartWithSize(s.p.Cmd, &pty.Winsize{Cols: uint16(setup.width), Rows: uint16(setup.height)})
	w.must(err)
	go s.answerQueries()
	go s.read()
	w.Cleanup(func() {
		_ = s.p.Process.Kill()
		_ = s.p.Wait()
		<-s.ended
		_ = s.emulator.InputPipe().(io.Closer).Close()
		_ = s.tty.Close()
	})
	s.shows("tenon  ")
	return s
}

func (s *chatScreen) emulate(setup chatSetup) {
	s.emulator = vt.NewEmulator(setup.width, setup.height)
	if setup.background != nil {
		s.emulator.SetDefaultBackgroundColor(setup.background)
	}
	s.emulator.SetCallbacks(vt.Callbacks{Bell: func() { s.bells++ }})
	s.emulator.RegisterOscHandler(52, func(data []byte) bool {
		text, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(string(data), "52;c;"))
		s.clipboard = string(text)
		return true
	})
}

// answerQueries reads on when the chat is gone, since the emulator waits for its answers to be taken.
func (s *chatScreen) answerQueries() {
	_, _ = io.Copy(s.tty, s.emulator)
	_, _ = io.Copy(io.Discard, s.emulator)
}

func (s *chatScreen) read() {
	defer close(s.ended)
	buffer := make([]byte, 64<<10)
	for {
		n, err := s.tty.Read(buffer)
		if err != nil {
			return
		}
		s.mu.Lock()
		s.output = append(s.output, buffer[:n]...)
		_, _ = s.emulator.Write(buffer[:n])
		s.mu.Unlock()
		select {
		case s.changed <- struct{}{}:
		default:
		}
	}
}

// until waits for a condition on the screen's text, and returns that. The emulator is locked meanwhile.
func (s *chatScreen) until(what string, holds func(text string) bool) string {
	s.w.Helper()
	deadline := time.After(time.Minute)
	for over := false; ; {
		s.mu.Lock()
		text := s.emulator.String()
		ok := holds(text)
		s.mu.Unlock()
		if ok {
			return text
		} else if over {
			s.w.Fatalf("waited for %s, but the screen is:\n%s", what, text)
		}
		select {
		case <-s.changed:
		case <-s.ended:
			over = true
		case <-deadline:
			over = true
		}
	}
}

func (s *chatScreen) shows(parts ...string) string {
	s.w.Helper()
	return s.until(fmt.Sprintf("%q", parts), func(text string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
	})
}

func (s *chatScreen) hides(part string) {
	s.w.Helper()
	s.until(fmt.Sprintf("%q to go", part), func(text string) bool { return !strings.Contains(text, part) })
}

// asks waits until a question has the keyboard.
func (s *chatScreen) asks(parts ...string) {
	s.w.Helper()
	s.shows(append(parts, "enter confirm")...)
}

// cellOf waits for a text, and returns where it starts.
func (s *chatScreen) cellOf(part string) (x, y int) {
	s.w.Helper()
	before, _, _ := strings.Cut(s.shows(part), part)
	return ansi.StringWidth(before[strings.LastIndexByte(before, '\n')+1:]), strings.Count(before, "\n")
}

func (s *chatScreen) press(keys ...string) {
	s.w.Helper()
	_, err := s.tty.WriteString(strings.Join(keys, ""))
	s.w.must(err)
}

func (s *chatScreen) paste(text string) { s.press("\x1b[200~", text, "\x1b[201~") }

// drag presses the mouse's button on one cell and lets go on another.
func (s *chatScreen) drag(x0, y0, x1, y1 int) {
	s.press(fmt.Sprintf("\x1b[<0;%d;%dM\x1b[<32;%[3]d;%[4]dM\x1b[<0;%[3]d;%[4]dm", x0+1, y0+1, x1+1, y1+1))
}

func (s *chatScreen) resize(width, height int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emulator.Resize(width, height)
	s.w.must(pty.Setsize(s.tty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

// written returns what the chat has written so far.
func (s *chatScreen) written() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.output)
}

func (s *chatScreen) exits() {
	s.w.Helper()
	s.w.wait(s.p, 0)
	<-s.ended
}

var (
	sessionInHeader = regexp.MustCompile(`─ ([a-z0-9]{12})\b`)
	timeTaken       = regexp.MustCompile(` [· ] ?\d[\dm.]*s\b`)
	trailingBlanks  = regexp.MustCompile(`(?m) +$`)
)

func (s *chatScreen) session() string {
	s.w.Helper()
	return sessionInHeader.FindStringSubmatch(s.until("a session's id", sessionInHeader.MatchString))[1]
}

// masked hides what differs between runs, and keeps the columns.
func masked(text string) string {
	text = sessionInHeader.ReplaceAllString(text, "─ session-id..")
	text = timeTaken.ReplaceAllStringFunc(text, func(s string) string { return strings.Repeat(" ", ansi.StringWidth(s)) })
	return trailingBlanks.ReplaceAllString(text, "") + "\n"
}

// matches waits for the screen to be as in a golden file. With TENON_UPDATE_SCREENS=1 it
// writes the file, once the screen is still.
func (s *chatScreen) matches(name string) {
	s.w.Helper()
	path := filepath.Join("testdata", "screens", name+".txt")
	for update := os.Getenv("TENON_UPDATE_SCREENS") != ""; update; {
		select {
		case <-s.changed:
		case <-time.After(time.Second):
			s.w.must(os.WriteFile(path, []byte(masked(s.shows())), 0o644))
			update = false
		}
	}
	want, err := os.ReadFile(path)
	s.w.must(err)
	s.until(path, func(text string) bool { return masked(text) == string(want) })
}
