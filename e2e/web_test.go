//go:build unix

package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/modeltest"
)

func TestWebTurnWithAnApproval(t *testing.T) {
	usage := func(cached int) model.Usage { return model.Usage{Input: 2400, CacheRead: cached, Output: 300} }
	tasks := func(status string) modeltest.Call {
		return modeltest.Call{Name: "use", Args: `{"tool":"todo","args":{"items":[{"text":"Find the bug","status":"done"},{"text":"Round once","status":"` + status + `"}]}}`}
	}
	w := newChatWorld(t,
		modeltest.Reply{Usage: usage(0), Calls: []modeltest.Call{tasks("doing"), {Name: "grep", Args: `{"pattern":"sum"}`}, {Name: "read", Args: `{"path":"total.go"}`}}},
		modeltest.Reply{Usage: usage(2700), Calls: []modeltest.Call{{Name: "edit", Args: `{"path":"total.go","old":"return sum","new":"return round(sum)"}`}, tasks("done")}},
		modeltest.Reply{Usage: usage(5400), Text: "The total is now **rounded once**, in `Total`, and no longer for each line of the cart:\n\n" +
			"```go\nreturn round(sum) // to whole cents\n```\n\n| Cart | Before | After |\n|---|--:|--:|\n| 3 × 0.333 | 0.99 | 1.00 |"})
	w.gitInit()
	w.write("total.go", "package shop\n\nfunc Total(sum float64) float64 {\n\treturn sum\n}\n")
	w.run(0, "memory", "add", "--cite", "total.go:1", "The package is called shop")
	b := browse(t, w.serveWeb("--verify", "grep round total.go"))
	b.shows("What shall we do?")
	b.look("welcome")
	b.do(chromedp.KeyEvent("Fix the rounding in @tot"))
	b.until(`document.querySelector("#menu li")?.innerText == "total.go"`)
	b.enter("\t")
	b.shows("Make this change?", "+\treturn round(sum)", "waiting")
	b.look("approval")

	// By keyboard alone.
	for b.eval("document.activeElement.innerText") != "Yes" {
		b.do(chromedp.KeyEvent("\t", chromedp.KeyModifiers(chromedp.ModifierShift)))
	}
	b.enter("")
	b.shows("Verified: grep round total.go", "read 1 file, searched once", "idle")
	b.until(`document.querySelector(".prose strong") && document.querySelector(".prose td") && document.querySelector(".code .keyword")`)
	b.look("verified")

	b.click("Timeline")
	b.shows("step 3", "7.8k in (5.4k cached), 300 out", "edit total.go")
	b.look("timeline")
	b.click("Timeline")
	b.click("Rewind")
	b.shows("Undid turn 1")
	b.send("/redo")
	b.shows("Redid turn 1")
	b.click("Show diff")
	b.until(`document.querySelector(".local .added")`)
	b.eval(`location.assign([...document.links].find(a => a.innerText == "Memory"))`)
	b.do(chromedp.WaitVisible(chromedp.CSS("article")))
	b.shows("The package is called shop", "fresh")
	b.until(`getComputedStyle(document.body).margin == "0px"`)
	b.look("memory")
}

func TestWebAndTerminalShareASession(t *testing.T) {
	streaming := say("Half a **thought**")
	streaming.Hang = true
	w := newChatWorld(t, streaming, call("use", `{"tool":"delegate","args":{"task":"find the total"}}`), say("It is in cart.go."), say("Found it."))
	s := w.openChat("first question")
	s.shows("Half a thought")
	b := browse(t, w.serveWeb())
	b.click("first question")
	b.until(`document.querySelector("#live strong")?.innerText == "thought"`)
	b.click("Interrupt")
	s.shows("Interrupted")
	w.run(0, "note", "--source", "ci", "-m", "main is red", s.session())
	b.send("second question")
	s.shows("second question", "Found it.")
	b.shows("Note from ci: main is red", "Subagent explore", "It is in cart.go.", "Found it.")
	b.look("subagent")
}

// A tunnel forwards a port, as SSH does, and can be cut.
type tunnel struct {
	mu    sync.Mutex
	conns []net.Conn
	down  bool
}

func openTunnel(t *testing.T, address string) (tun *tunnel, through string) {
	to, _ := url.Parse(address)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	tun = &tunnel{}
	t.Cleanup(func() { _ = listener.Close(); tun.set(true) })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", to.Host)
			if tun.mu.Lock(); err != nil || tun.down {
				_ = near.Close()
			} else {
				tun.conns = append(tun.conns, near, far)
				go func() { _, _ = io.Copy(near, far) }()
				go func() { _, _ = io.Copy(far, near) }()
			}
			tun.mu.Unlock()
		}
	}()
	return tun, strings.Replace(address, to.Host, listener.Addr().String(), 1)
}

func (tun *tunnel) set(down bool) {
	tun.mu.Lock()
	defer tun.mu.Unlock()
	for _, conn := range tun.conns {
		_ = conn.Close()
	}
	tun.conns, tun.down = nil, down
}

func TestWebReconnectsWithNothingLostOrDoubled(t *testing.T) {
	w := newChatWorld(t, say("one"), say("two"), say("three"))
	tun, address := openTunnel(t, w.serveWeb())
	b := browse(t, address)
	b.send("1")
	b.shows("Not checked")
	tun.set(true)
	b.shows("Connecting")
	w.run(0, "send", "--wait", "-m", "2", b.eval("location.hash.slice(1)"))
	b.send("3")
	b.shows("nothing was sent")
	tun.set(false)
	b.shows("two")
	b.send("") // the draft has come back
	b.until(`document.querySelectorAll(".end").length == 3`)
	if got := b.eval(`[...document.querySelectorAll(".said, .prose")].map(e => e.innerText)`); got != "1,one,2,two,3,three" {
		t.Error(got)
	}
}

func TestWebKeepsTextAsTextAndTakesPictures(t *testing.T) {
	var fetched atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Store(true) }))
	defer other.Close()
	markup := `<img src="` + other.URL + `" onerror="alert(1)"><b>bold</b>`
	w := newChatWorld(t, modeltest.Reply{
		Text:  markup + "\n\n![leak](" + other.URL + "/x) [run](javascript:alert(1))\n\n<div>\nblock\n</div>",
		Calls: []modeltest.Call{{Name: "sh", Args: `{"command":"cat page.html"}`}},
	}, say("Done."))
	w.write("page.html", markup)
	b := browse(t, w.serveWeb("--mode", "accept-edits"))
	var picture bytes.Buffer
	w.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	give := func(event, bytes string) {
		b.eval(`(() => { const d = new DataTransfer(); d.items.add(new File([` + bytes + `], "shot.png", {type: "image/png"})); input.dispatchEvent(` + event + `) })()`)
	}
	give(`new DragEvent("drop", {dataTransfer: d, bubbles: true})`, "new Uint8Array(22 << 20)")
	b.send("<b>mine</b>")
	b.shows("can have 20 MiB")
	b.click("shot.png")
	give(`new ClipboardEvent("paste", {clipboardData: d})`, fmt.Sprintf("Uint8Array.fromBase64(%q)", base64.StdEncoding.EncodeToString(picture.Bytes())))
	b.send("")
	b.shows("Done.", "<b>mine</b>", markup, "[image] leak", "<div>")
	w.contains(w.lastRequest(), "data:image/png;base64,")
	if found := b.eval(`document.querySelectorAll("body img, body b, a[href^=javascript]").length`); found != "0" || fetched.Load() {
		t.Errorf("%s elements were made; fetched: %v", found, fetched.Load())
	}
}

func TestWebDoesNotFillOutAHugeTable(t *testing.T) {
	w := newChatWorld(t, say(strings.Repeat("|a", 300)+"\n"+strings.Repeat("|-", 300)+strings.Repeat("\nb", 300)+" the-end"))
	id := w.run(0, "run", "--json", "task").lastLine().Get("session").Str
	if page := w.dialWeb(w.serveWeb(), "session="+id).until("the-end"); len(page) > 50_000 {
		t.Errorf("the page has %d bytes", len(page))
	}
}

func socketOf(address, query string) string {
	return strings.Replace(address, "?token=", "", 1) + "/socket?" + query
}

func TestWebRefusals(t *testing.T) {
	w := newWorld(t)
	address := w.serveWeb()
	root, token, _ := strings.Cut(address, "?token=")
	for _, c := range []struct {
		url, header, value string
		want               int
	}{
		{address, "", "", 200}, {address, "Host", "localhost:1", 200}, {root + token + "/static/app.js", "", "", 200},
		{root, "", "", 403}, {address + "x", "", "", 403}, {root + "static/app.js", "", "", 403}, {root + "socket?token=" + token, "", "", 403},
		{address, "Host", "rebound.example", 403}, {address, "Host", "127.0.0.1.example", 403},
		{socketOf(address, ""), "Origin", "http://127.0.0.1:1", 403}, {socketOf(address, ""), "Origin", "null", 403},
	} {
		r, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, c.url, nil)
		if c.header == "Host" {
			r.Host = c.value
		} else if c.header != "" {
			r.Header.Set(c.header, c.value)
		}
		response, err := http.DefaultClient.Do(r)
		w.must(err)
		if _ = response.Body.Close(); response.StatusCode != c.want || !strings.HasPrefix(response.Header.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';") {
			t.Errorf("%+v: %s %v", c, response.Status, response.Header)
		}
	}
	w.server.Add(say("ok"))
	elsewhere := w.run(0, "run", "--json", "--cwd", t.TempDir(), "task").lastLine().Get("session").Str
	w.contains(w.dialWeb(address, "session="+elsewhere).until("ended"), "--scope all")
	w.contains(w.dialWeb(w.serveWeb("--scope", "all"), "session="+elsewhere).until("Not checked"), "task")
}

type webSocket struct {
	w *world
	*websocket.Conn
}

func (w *world) dialWeb(address, query string) webSocket {
	conn, _, err := websocket.Dial(w.Context(), socketOf(address, query), nil) //nolint:bodyclose // the library does
	w.must(err)
	conn.SetReadLimit(-1)
	w.Cleanup(func() { _ = conn.CloseNow() })
	return webSocket{w, conn}
}

// until returns the patches up to the first that holds a text.
func (s webSocket) until(text string) (patches string) {
	for {
		_, patch, err := s.Read(s.w.Context())
		if patches += string(patch) + "\n"; err != nil {
			s.w.Errorf("no %s: %v", text, err)
		}
		if err != nil || bytes.Contains(patch, []byte(text)) {
			return patches
		}
	}
}

func TestARunCanBeWatchedButNotSteered(t *testing.T) {
	reply, letGo := gated(t, say("All done."))
	w := newWorld(t, reply)
	p := w.command("run", "--live", "the task")
	p.Stderr = nil
	progress, err := p.StderrPipe()
	w.must(err)
	w.must(p.Start())
	address := firstAddress(t, progress)
	b, socket := browse(t, address), w.dialWeb(address, "")
	b.shows("the task", "Working")
	w.must(socket.Write(t.Context(), websocket.MessageText, []byte(`{"id":1,"do":"interrupt"}`)))
	socket.until("only watches")
	letGo()
	b.shows("All done.", "Not checked", "stopped serving")
	w.wait(p, 0)
}

// The replies together are more than a socket holds, so the two clients that never read do stall.
func TestAHundredSubscribersGetEverythingWhileOneStalls(t *testing.T) {
	const steps = 12
	w := newWorld(t)
	id, address := w.idleSession(), w.serveWeb()
	first, letGo := gated(t, call("glob", `{"pattern":"*"}`))
	w.server.Add(first)
	for n := range steps {
		w.server.Add(modeltest.Reply{Text: fmt.Sprintf("step-%d-%s", n, strings.Repeat("x", 24<<10)), Calls: []modeltest.Call{{Name: "write", Args: fmt.Sprintf(`{"path":"%d","content":""}`, n)}}})
	}
	w.server.Add(say("the-end"))
	w.run(0, "send", "-m", "go", id)
	stalled := w.follow(id, 0)
	w.dialWeb(address, "session="+id)
	var clients sync.WaitGroup
	got := make([]string, 99)
	for i := range got {
		follower := w.follow(id, 0)
		clients.Go(func() { got[i] = follower.until(`"kind":"result"`) + follower.until(`"kind":"result"`) })
	}
	page := w.dialWeb(address, "session="+id)
	letGo()
	patches := page.until("the-end")
	clients.Wait()
	for i, events := range append(got, stalled.until(`"kind":"result"`)+stalled.until(`"kind":"result"`)) {
		for n, line := range strings.Split(strings.TrimSpace(events), "\n") {
			if gjson.Get(line, "seq").Int() != int64(n+1) || events != got[0] {
				t.Fatalf("client %d has as event %d: %.200s", i, n+1, line)
			}
		}
	}
	for n := range steps {
		w.contains(patches, fmt.Sprintf("step-%d-", n))
	}
}

// BenchmarkWebOpen times a page of 10,000 messages, from its address to its last reply on the screen.
func BenchmarkWebOpen(b *testing.B) {
	home, dir := b.TempDir(), b.TempDir()
	id := record(b, home, dir, 10_000)
	cmd := commandIn(b, home, dir, "web")
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	address, page := firstAddress(b, out), browse(b, "about:blank")
	for b.Loop() {
		page.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address+"#"+id))
		page.shows("part 2500 fail")
	}
}
