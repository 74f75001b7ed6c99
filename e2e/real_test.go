package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"tenon/internal/gittest"
	"tenon/model/modeltest"
)

var realTasks = []struct{ name, files, task, verify string }{
	{"create", "", "Use the write tool to create the file hello.txt with the content hello.", "grep -qi hello hello.txt"},
	{"edit", "echo 'debug = false' > app.conf", "In app.conf, replace false with true.", "grep -qx 'debug = true' app.conf"},
	{"fix", `echo 'add() { echo $(($1 - $2)); }' > add.sh`, "add in add.sh subtracts. Make it add.", `. ./add.sh && test "$(add 2 3)" = 5`},
}

// TestRealModel gives small tasks to a real model through every API that its
// servers speak. A weak model may fail them; Tenon must say so, and never break.
//
//	scripts/local-models go test ./e2e -run RealModel -v -timeout 1h
func TestRealModel(t *testing.T) {
	if os.Getenv("LOCAL_MODEL") == "" {
		t.Skip("run it under scripts/local-models")
	}
	for _, server := range []struct{ provider, url, apis string }{
		{"llamacpp", os.Getenv("LOCAL_LLAMACPP_URL"), "chat responses messages"},
		{"ollama", os.Getenv("LOCAL_OLLAMA_URL"), "ollama chat responses messages"},
	} {
		for api := range strings.FieldsSeq(server.apis) {
			for _, task := range realTasks {
				t.Run(server.provider+"/"+api+"/"+task.name, func(t *testing.T) {
					dir := gittest.Folder(t, t.TempDir(), task.files+gittest.Commit)
					cmd := exec.CommandContext(t.Context(), binary, "run", "--json", "--provider", server.provider, "--api", api,
						"--max-steps", "4", "--verify", task.verify, task.task)
					cmd.Dir, cmd.Env = dir, append(cleanEnv(t.TempDir(), server.url), "TENON_HOME="+gittest.Folder(t, t.TempDir(),
						"echo 'models: {local: {max_output: 100}, \"local:latest\": {max_output: 100}}' > config.yaml"))
					events, _ := cmd.Output()
					judgeRealRun(t, string(events), cmd.ProcessState.ExitCode(), gittest.Sh(t, dir, "if ("+task.verify+"); then echo yes; fi") == "yes")
				})
			}
		}
	}
}

func judgeRealRun(t *testing.T, events string, code int, solved bool) {
	lines := strings.Split(strings.TrimSpace(events), "\n")
	result := gjson.Parse(lines[len(lines)-1])
	if result.Get("kind").Str != "result" {
		t.Fatalf("the run broke:\n%s", events)
	}
	if done := code == 0; done != result.Get("finished").Bool() || done && !solved {
		t.Errorf("exit code %d, solved %v:\n%s", code, solved, events)
	}
	t.Logf("solved %v, %d calls, %d steps, stopped %q", solved, strings.Count(events, `{"kind":"call",`), result.Get("steps").Int(), result.Get("stopped").Str)
	if testing.Verbose() && !solved {
		t.Logf("replies: %.600s", gjson.Get(events, `..#(kind=="reply")#.parts`).Raw)
	}
}

// TestRealModelAcrossASummary has a scripted model fill a session, and a real one go on with
// it in a window that it has outgrown. The server's own count must stay inside that window.
func TestRealModelAcrossASummary(t *testing.T) {
	if os.Getenv("LOCAL_MODEL") == "" {
		t.Skip("run it under scripts/local-models")
	}
	const window = 3600
	for _, task := range []struct{ name, text, verify string }{
		{"answer", "Thanks. Now just say hello.", "true"},
		{"create", realTasks[0].task, realTasks[0].verify},
	} {
		t.Run(task.name, func(t *testing.T) {
			dir, home, server := gittest.Folder(t, t.TempDir(), gittest.Commit), t.TempDir(), modeltest.NewServer()
			defer server.Close()
			for n := range 8 {
				args, _ := json.Marshal(map[string]string{"path": fmt.Sprintf("note%d.txt", n), "content": strings.Repeat(fmt.Sprintf("Shelf %d holds jam. ", n), 40)})
				server.Add(call("write", string(args)))
			}
			server.Add(say("I wrote eight notes."))
			run := func(url string, args ...string) (events string, code int) {
				cmd := exec.CommandContext(t.Context(), binary, append([]string{"run", "--json"}, args...)...)
				cmd.Dir, cmd.Env = dir, append(cleanEnv(home, url), "TENON_HOME="+home)
				out, _ := cmd.Output()
				return string(out), cmd.ProcessState.ExitCode()
			}
			run(server.URL, "Write a note on each shelf.")
			gittest.Sh(t, home, `echo 'models: {"local:latest": {max_output: 300}, local: {max_output: 300}}' > config.yaml`)
			events, code := run(os.Getenv("LOCAL_OLLAMA_URL"), "-c", "--provider", "ollama", "--context-window", fmt.Sprint(window),
				"--max-steps", "4", "--verify", task.verify, task.text)
			for line := range strings.Lines(events) {
				e := gjson.Parse(line)
				if counted := e.Get("usage.input").Int() + e.Get("usage.cache_read").Int(); counted > window {
					t.Errorf("a request had %d tokens", counted)
				}
				t.Logf("%.400s", e.Get("[kind,usage,before,after,message,stop,parts.#.text]").Raw)
			}
			judgeRealRun(t, events, code, gittest.Sh(t, dir, "if ("+task.verify+"); then echo yes; fi") == "yes")
		})
	}
}
