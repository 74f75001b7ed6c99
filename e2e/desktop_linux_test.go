package e2e

import (
	"bufio"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// pick starts the picker with no browser to open, and returns its address.
func (w *world) pick(text string, args ...string) (*process, string) {
	p := w.command(append([]string{"desktop", "pick"}, args...)...)
	p.Env, p.Stdin, p.Stderr = append(p.Env, "PATH="+w.TempDir()), strings.NewReader(text), nil
	stderr, err := p.StderrPipe()
	w.must(err)
	w.must(p.Start())
	line, err := bufio.NewReader(stderr).ReadString('\n')
	w.must(err)
	return p, strings.TrimSpace(strings.TrimPrefix(line, "tenon: choose at"))
}

// visit gets a page, or posts a form to it.
func (w *world) visit(address string, form url.Values) string {
	get := http.Get
	if form != nil {
		get = func(address string) (*http.Response, error) { return http.PostForm(address, form) }
	}
	response, err := get(address)
	w.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	w.must(err)
	return string(body)
}

func TestPickerSendsOnceToEachAndKeepsWhatFailed(t *testing.T) {
	w := newWorld(t, say("One."), say("Two."), say("Heard."), say("Heard."))
	w.write("private.txt", "not for the model")
	away := filepath.Join(w.dir, "away")
	w.must(os.Mkdir(away, 0o700))
	first := w.run(0, "run", "--json", "first <b>task").lastLine().Get("session").Str
	second := w.run(0, "run", "--json", "--cwd", away, "second task").lastLine().Get("session").Str

	p, address := w.pick("</textarea><script>", "--stdin")
	w.contains(w.visit(address, nil), "&lt;/textarea&gt;&lt;script&gt;", "first &lt;b&gt;task", `value="`+second+`" checked`)
	form := url.Values{"text": {"\r\n  if x {\r\n  @private.txt\r\n"}, "question": {"why?"}, "to": {"unlisted"}}
	w.contains(w.visit(address+"x", form), "whole address")
	w.contains(w.visit(address, form), "Choose at least one session", "why?")
	w.contains(w.visit(address, url.Values{"text": {" "}, "to": {first}}), "nothing to send")
	w.contains(w.visit(address, url.Values{"text": {strings.Repeat("x", 2<<20)}, "to": {first}}), "over 1 MiB")

	form["to"] = []string{first, second}
	w.must(os.Remove(away))
	w.contains(w.visit(address, form), "Not sent to “second task”", "folder is gone", `value="`+first+`" disabled`, "why?")
	w.must(os.Mkdir(away, 0o700))
	w.contains(w.visit(address, form), "Sent to 2 sessions")
	w.wait(p, 0)
	for _, id := range []string{first, second} {
		shown := w.run(0, "sessions", "show", "--json", id).stdout.String()
		if strings.Count(shown, `>   if x {\n>   @private.txt\n\nwhy?`) != 1 || strings.Contains(shown, "not for the model") {
			t.Errorf("the quoted text must be there once, and attach nothing:\n%s", shown)
		}
	}
}

func TestPickerNotesOrCancels(t *testing.T) {
	w := newWorld(t, say("One."), say("Two."))
	p, address := w.pick("")
	w.contains(w.visit(address, nil), "no session yet")
	w.wait(p, 1)
	id := w.run(0, "run", "--json", "task").lastLine().Get("session").Str

	p, address = w.pick("")
	w.contains(w.visit(address, nil), "needs wl-paste")
	w.contains(w.visit(address, url.Values{"text": {"never"}, "to": {id}, "cancel": {""}}), "Nothing was sent")
	w.wait(p, 1)

	p, address = w.pick("")
	w.contains(w.visit(address, url.Values{"text": {"main is red"}, "to": {id}, "as": {"note"}}), "Noted in 1 session")
	w.wait(p, 0)
	w.run(0, "run", "--resume", id, "go on")
	w.contains(w.lastRequest(), "main is red", "the desktop")
}
