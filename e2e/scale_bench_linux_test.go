package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	library "tenon"
	"tenon/internal/gittest"
	"tenon/model/modeltest"
)

const lastWords = "the-end"

// A job scripts one turn at so many times its usual size. It returns the session to take up, if any.
type job func(w *world, times int) (session string)

// A front prepares an interface, and returns what does the turn through it.
type front func(w *world, session string) (turn func())

// BenchmarkScale times each job through each interface, at its usual size and at ten times that.
func BenchmarkScale(b *testing.B) {
	for _, j := range []struct {
		name string
		job
	}{{"steps", manySteps}, {"reply", longReply}, {"history", longHistory}} {
		for _, f := range []struct {
			name string
			front
		}{{"run", throughRun}, {"chat", throughChat}, {"browser", throughBrowser}, {"acp", throughACP}, {"library", throughLibrary}} {
			for _, times := range []int{1, 10} {
				b.Run(fmt.Sprintf("%s/%s/%dx", j.name, f.name, times), func(b *testing.B) {
					if b.N > 1 {
						b.Skip("use -benchtime 1x, and -count for more")
					}
					w := benchWorld(b)
					turn := f.front(w, j.job(w, times))
					measure(b, turn)
				})
			}
		}
	}
}

func benchWorld(b *testing.B) *world {
	w := &world{b, gittest.Folder(b, b.TempDir(), retrySource+gittest.Commit), b.TempDir(), modeltest.NewServer()}
	b.Cleanup(func() { stopWorkers(w.home); w.server.Close() })
	w.writeHome(".config/tenon/config.yaml", "context_window: 10000000\nmax_tokens: 0\nmax_steps: 0\n")
	return w
}

// measure also reports the sum of the peaks of Tenon's processes.
func measure(b *testing.B, work func()) {
	peaks, done := map[string]int{}, make(chan struct{})
	sample := func() {
		all, _ := filepath.Glob("/proc/[0-9]*")
		for _, dir := range all {
			if line, _ := os.ReadFile(dir + "/cmdline"); bytes.HasPrefix(line, []byte(binary+"\x00")) {
				status, _ := os.ReadFile(dir + "/status")
				if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
					peaks[dir] = int(gjson.Parse(strings.Fields(rest)[0]).Int())
				}
			}
		}
	}
	var sampling sync.WaitGroup
	sampling.Go(func() {
		for ticks := time.Tick(15 * time.Millisecond); ; sample() {
			select {
			case <-ticks:
			case <-done:
				sample()
				return
			}
		}
	})
	b.ResetTimer()
	work()
	b.StopTimer()
	close(done)
	sampling.Wait()
	var kib int
	for _, peak := range peaks {
		kib += peak
	}
	b.ReportMetric(float64(kib)/1024, "MiB")
}

func manySteps(w *world, times int) string {
	for n := range 50 * times {
		name := fmt.Sprint(n, ".txt")
		w.write(name, strings.Repeat("a line\n", 10))
		w.server.Add(call("read", `{"path":"`+name+`"}`))
	}
	w.server.Add(say(lastWords))
	return ""
}

// longReply streams 20 kB of Markdown for each time, a word to an event.
func longReply(w *world, times int) string {
	const section = "## A part\n\nThe total is **rounded once**, in `Total`, and no longer for each line of the cart.\n\n" +
		"- one thing\n- another thing\n\n```go\nfunc Total(sum float64) float64 {\n\treturn round(sum)\n}\n```\n\n"
	var body strings.Builder
	for word := range strings.SplitAfterSeq(strings.Repeat(section, 20_000*times/len(section))+lastWords, " ") {
		text, _ := json.Marshal(word)
		fmt.Fprintf(&body, `data: {"choices":[{"delta":{"content":%s}}]}`+"\n\n", text)
	}
	body.WriteString(`data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n")
	w.server.Add(modeltest.Reply{Status: 200, Header: map[string]string{"Content-Type": "text/event-stream"}, Body: body.String()})
	return ""
}

func longHistory(w *world, times int) string {
	w.server.Add(modeltest.Reply{When: "[compact]", Text: "Parts were discussed."}, say(lastWords))
	return record(w, w.home, w.dir, 1000*times)
}

func resuming(session string, args ...string) []string {
	if session == "" {
		return args
	}
	return append(args, "--resume", session)
}

func throughRun(w *world, session string) func() {
	return func() { w.contains(w.run(0, resuming(session, "run", "task")...).stdout.String(), lastWords) }
}

func throughChat(w *world, session string) func() {
	return func() { w.openChat(resuming(session, "the task")...).shows(lastWords) }
}

func throughBrowser(w *world, session string) func() {
	address, page := w.serveWeb(), browse(w, "about:blank")
	return func() {
		page.eval(fmt.Sprintf("location.assign(%q)", address+"#"+session))
		page.arrives("textarea")
		page.send("task")
		page.until(fmt.Sprintf("document.body.textContent.includes(%q)", lastWords))
	}
}

func throughACP(w *world, session string) func() {
	p := w.command("acp")
	p.Stdout = nil
	in, _ := p.StdinPipe()
	out, _ := p.StdoutPipe()
	lines := bufio.NewScanner(out)
	lines.Buffer(nil, 10<<20)
	ask := func(method, params string) gjson.Result {
		fmt.Fprintf(in, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, params)
		for lines.Scan() {
			if answer := gjson.GetManyBytes(lines.Bytes(), "id", "result"); answer[0].Exists() && answer[1].Exists() {
				return answer[1]
			} else if answer[0].Exists() {
				break
			}
		}
		w.Fatalf("%s: %s%s", method, lines.Text(), &p.stderr)
		return gjson.Result{}
	}
	return func() {
		w.must(p.Start())
		w.Cleanup(func() { _, _ = in.Close(), p.Wait() })
		ask("initialize", `{"protocolVersion":1}`)
		if where := fmt.Sprintf(`"cwd":%q,"mcpServers":[]`, w.dir); session == "" {
			session = ask("session/new", "{"+where+"}").Get("sessionId").Str
		} else {
			ask("session/load", fmt.Sprintf(`{%s,"sessionId":%q}`, where, session))
		}
		w.contains(ask("session/prompt", fmt.Sprintf(`{"sessionId":%q,"prompt":[{"type":"text","text":"task"}]}`, session)).Raw, "end_turn")
	}
}

func throughLibrary(w *world, session string) func() {
	return func() {
		s, err := library.Open(w.Context(), library.Options{Dir: w.dir, Env: cleanEnv(w.home, w.server.URL), Resume: session})
		w.must(err)
		result, err := s.Run(w.Context(), "task")
		w.must(err)
		w.contains(result.Text, lastWords)
		w.must(s.Close())
	}
}

// BenchmarkServer times the calls of a running MCP server, with the usual number of records and with ten times that.
func BenchmarkServer(b *testing.B) {
	for _, records := range []int{500, 5000} {
		b.Run(fmt.Sprint(records), func(b *testing.B) {
			w := benchWorld(b)
			w.run(0, "memory", "add", "--name", "first", "--cite", "retry.go:3", "Retries stop at topic0")
			first, err := os.ReadFile(filepath.Join(w.dir, ".tenon/memory/first.md"))
			w.must(err)
			for n := 1; n < records; n++ {
				w.write(fmt.Sprintf(".tenon/memory/r%d.md", n), strings.Replace(string(first), "topic0", fmt.Sprint("topic", n), 1))
			}
			client, n := w.connect(launch{dir: w.dir}), 0
			client.gives("recall", `{"query":"topic7"}`, "fresh") // builds the index
			for _, c := range [][2]string{
				{"recall", `{"query":"topic7"}`}, {"get_overview", `{}`}, {"list_records", `{}`}, {"check_memory", `{}`}, {"read_file", `{"path":"retry.go"}`},
				{"search_code", `{"pattern":"tries"}`}, {"remember", `{"text":"Fact NUMBER is about wordNUMBER","cites":[{"at":"retry.go:1"}]}`},
			} {
				b.Run(c[0], func(b *testing.B) {
					measure(b, func() {
						for range b.N {
							n++
							client.gives(c[0], strings.ReplaceAll(c[1], "NUMBER", fmt.Sprint(n)))
						}
					})
				})
			}
		})
	}
}
