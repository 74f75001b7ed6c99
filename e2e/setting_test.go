//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"tenon/model/modeltest"
)

// writeOnce is a model that tries to write made.txt.
func writeOnce() []modeltest.Reply {
	return []modeltest.Reply{call("write", `{"path":"made.txt","content":"x"}`), say("Tried it.")}
}

func (w *world) onlyPlanned() {
	w.Helper()
	if w.contains(added(w.lastRequest()), "plan mode"); w.has("made.txt") {
		w.Error("the file was written")
	}
}

func (w *world) pipe(input string, args ...string) {
	w.Helper()
	p := w.command(args...)
	p.Stdin = strings.NewReader(input)
	w.must(p.Start())
	w.wait(p, 0)
}

func TestASettingIsKeptWithNoWorker(t *testing.T) {
	for name, plan := range map[string]func(w *world, id string){
		"terminal": func(w *world, id string) { w.pipe("/mode plan\n", "--plain", "--resume", id) },
		"editor": func(w *world, id string) {
			p := w.command("acp")
			in, err := p.StdinPipe()
			w.must(err)
			requests := []string{
				`"method":"session/load","params":{"sessionId":"` + id + `","cwd":"` + w.dir + `","mcpServers":[]}`,
				`"method":"session/set_mode","params":{"sessionId":"` + id + `","modeId":"plan"}`,
			}
			next := func() {
				if len(requests) == 0 {
					_ = in.Close()
					return
				}
				_, _ = in.Write([]byte(`{"jsonrpc":"2.0","id":7,` + requests[0] + "}\n"))
				requests = requests[1:]
			}
			p.Stdout = writerFunc(func(text []byte) {
				if strings.Contains(string(text), `"id":7`) {
					next()
				}
			})
			next()
			w.must(p.Start())
			w.wait(p, 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			id := w.idleSession()
			plan(w, id)
			w.omits(w.run(0, "sessions", "list", "--live").stdout.String(), id)
			w.server.Add(writeOnce()...)
			w.run(0, "send", "--wait", "-m", "go", id)
			w.onlyPlanned()
		})
	}
}

func TestAFlagDoesNotUndoALaterSetting(t *testing.T) {
	w := newWorld(t, say("ready"))
	w.pipe("get ready\n/detach\n", "--plain")
	w.server.Add(writeOnce()...)
	w.pipe("/mode plan\ngo\n", "--plain", "-c", "--mode", "accept-edits")
	w.onlyPlanned()
}

func TestWebKeepsASettingOverABreak(t *testing.T) {
	for _, name := range []string{"new", "idle", "cleared"} {
		t.Run(name, func(t *testing.T) {
			w := newChatWorld(t)
			tun, address := openTunnel(t, w.serveWeb("--yes"))
			if name != "new" {
				address += "#" + w.idleSession()
			}
			w.server.Add(writeOnce()...)
			b := browse(t, address)
			b.send("/mode plan")
			b.shows("mode: plan")
			if name == "cleared" {
				b.send("/clear")
				b.until(`location.hash == ""`)
			}
			tun.set(true)
			b.shows("Connecting")
			tun.set(false)
			b.until(`!document.body.innerText.includes("onnecting")`)
			b.do(chromedp.Reload())
			b.send("go")
			b.shows("Tried it.")
			w.onlyPlanned()
		})
	}
}
