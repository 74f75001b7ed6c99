//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/coder/websocket"

	"tenon/model/modeltest"
)

const atTheEnd = `(s => s.scrollHeight - s.scrollTop - s.clientHeight < 2)(document.getElementById("scroll"))`

// dictated serves a model whose one reply is whatever is put on the channel, as fields of deltas.
func dictated(t *testing.T) (url string, deltas chan<- string) {
	feed := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/chat/completions") {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for {
			select {
			case delta := <-feed:
				fmt.Fprintf(w, "data: {\"choices\":[{\"index\":0,\"delta\":{%s}}]}\n\n", delta)
				_ = http.NewResponseController(w).Flush()
			case <-t.Context().Done():
				return
			}
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, feed
}

func TestWebLeavesTheUserAloneWhileAReplyStreams(t *testing.T) {
	w := newChatWorld(t)
	url, deltas := dictated(t)
	b := browse(t, w.serveWeb("--base-url", url, "--model", "m", "--api", "chat"))
	stream := func(field, text, shown string) {
		deltas <- fmt.Sprintf("%q:%q", field, text)
		b.shows(shown)
	}
	b.send("go")
	stream("reasoning_content", "first", "Thinking: first")
	b.do(chromedp.Focus(chromedp.CSS("#live button")))
	b.eval(`(window.rewrites = 0, history.replaceState = () => rewrites++)`)
	stream("reasoning_content", " second", "Thinking: first second")
	stream("content", strings.Repeat("filler\n\n", 80)+"select me", "select me")
	b.until(atTheEnd)

	b.eval(`(t => getSelection().setBaseAndExtent(t, 0, t, 6))(document.querySelector("#live p:last-child").firstChild)`)
	top := b.eval(`document.getElementById("scroll").scrollTop -= 10`) // the start of a smooth scroll
	stream("content", " and more\n\nbelow", "below")
	got := b.eval(`[document.getElementById("scroll").scrollTop, getSelection(), document.activeElement.innerText, rewrites]`)
	if want := top + ",select,Interrupt,0"; got != want {
		t.Errorf("the place, the selection, the focus and the changes of address are %s, want %s", got, want)
	}

	b.eval(`(document.getElementById("scroll").scrollTop = 1e6, input.value = "a\nlong\nlong\nlong\ndraft")`)
	stream("content", "\n\nlast", "last")
	b.until(atTheEnd)
	b.enter("")
	b.shows("Interrupted")
}

func TestWebGoesBetweenSessions(t *testing.T) {
	w := newChatWorld(t, call("use", `{"tool":"ask","args":{"question":"Which *store*?","options":["SQLite","Postgres"]}}`), say("Noted."))
	long := record(t, w.home, w.dir, 400)
	b := browse(t, w.serveWeb()+"#"+long)
	b.shows("part 100 fail")
	b.until(atTheEnd)
	b.eval(`(document.getElementById("scroll").scrollTop = 0, window.first = blocks.firstChild)`)
	place := b.eval(`first.getBoundingClientRect().top`)
	b.click("Show earlier")
	b.until(`blocks.children.length == 300`)
	b.until(`Math.abs(first.getBoundingClientRect().top - ` + place + `) < 2`)
	b.click("Show earlier")
	b.until(`earlier.hidden && [...blocks.children].every((block, n) => block.dataset.number == n)`)

	b.click("Timeline")
	b.click("New session")
	b.shows("What shall we do?")
	b.send("choose a store")
	b.shows("A question for you", "Which store?", "Postgres")
	b.look("question")
	asking := b.eval("location.hash")
	b.eval(`location.hash = "none"`)
	b.shows("there is no session")
	b.until(`!document.querySelector("#question *, h1")`)
	b.click("choose a store")
	b.shows("Postgres")
	b.do(chromedp.Focus(chromedp.CSS("#question input")))
	b.enter("plain files")
	b.shows("Noted.", "Not checked")
	w.contains(w.lastRequest(), "plain files")

	b.send("/fork")
	b.shows("a copy of " + asking[1:])
	b.until(fmt.Sprintf(`location.hash != %q && blocks.lastChild.matches(".local") && document.querySelectorAll(".end").length == 1`, asking))
	b.send("/clear")
	b.shows("This is a new session")
	b.until(`location.hash == "" && blocks.children.length == 1`)
}

func TestWebKeepsRequestsInOrder(t *testing.T) {
	reply, letGo := gated(t, say("one"))
	w := newWorld(t, append([]modeltest.Reply{reply}, slices.Repeat([]modeltest.Reply{say("two")}, 2)...)...)
	socket := w.dialWeb(w.serveWeb(), "")
	send := func(request string) { w.must(socket.Write(t.Context(), websocket.MessageText, []byte(request))) }
	var want []string
	for n := range 20 {
		want = append(want, fmt.Sprintf("message-%02d", n))
		send(fmt.Sprintf(`{"id":%d,"do":"submit","text":%q}`, n, want[n]))
	}
	send(`{"id":20,"do":"submit","text":"/status","images":[{"type":"png","data":""}]}`)
	socket.until("pictures go with a message")
	letGo()
	socket.until("two")
	if request := w.lastRequest(); !slices.IsSortedFunc(want, func(a, b string) int { return strings.Index(request, a) - strings.Index(request, b) }) || !strings.Contains(request, want[0]) {
		t.Errorf("the messages are out of order: %s", added(request))
	}
}

func TestTheModelCannotReadTheAddressThatIsOpened(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the opener is xdg-open on Linux alone")
	}
	w := newWorld(t)
	bin := t.TempDir()
	opened := filepath.Join(bin, "opened")
	w.must(syscall.Mkfifo(opened, 0o600))
	w.must(os.WriteFile(filepath.Join(bin, "xdg-open"), []byte("#!/bin/sh\nprintf %s \"$1\" >"+opened+"\n"), 0o755))
	p := w.command("web", "--open")
	p.Env = append(p.Env, "PATH="+bin+":"+os.Getenv("PATH"))
	w.must(p.Start())
	path, err := os.ReadFile(opened)
	w.must(err)
	page, err := os.ReadFile(string(path))
	w.must(err)
	w.contains(string(page), "token=")
	w.server.Add(modeltest.Reply{Calls: []modeltest.Call{{Name: "read", Args: fmt.Sprintf(`{"path":%q}`, path)}, {Name: "sh", Args: fmt.Sprintf(`{"command":"cat %s"}`, path)}}}, say("done"))
	w.run(0, "run", "task")
	w.omits(added(w.lastRequest()), "token=")
	w.must(p.Process.Signal(syscall.SIGTERM))
	w.wait(p, 0)
}

func TestALiveRunCanEndAtOnce(t *testing.T) {
	w := newWorld(t, say("Done."))
	w.contains(w.run(0, "run", "--live", "task").stderr.String(), "watch at http://127.0.0.1:")
	w.run(2, "run", "--live", "--resume", "none", "task")
}
