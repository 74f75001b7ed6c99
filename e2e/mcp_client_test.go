package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"tenon/internal/mcpname"
	"tenon/model/modeltest"
)

// ask has the model make some calls, one in each reply, and returns their results and the run.
func (w *world) ask(flags string, calls ...modeltest.Reply) (results []string, p *process) {
	w.Helper()
	before := len(w.server.Requests())
	w.server.Add(append(calls, say("done"))...)
	p = w.run(0, append(append([]string{"run"}, strings.Fields(flags)...), "task")...)
	for i := range calls {
		results = append(results, w.result(before+i+2))
	}
	return results, p
}

func (w *world) omits(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			w.Errorf("%q is in:\n%.3000s", part, text)
		}
	}
}

func (w *world) rules(yaml string) {
	w.must(os.WriteFile(filepath.Join(w.home, ".config/tenon/config.yaml"), []byte(yaml), 0o600))
}

func use(name string) modeltest.Reply { return call("use", `{"tool":"`+name+`"}`) }

func TestMCPCallsObeyPolicy(t *testing.T) {
	w := newWorld(t)
	w.servers(map[string]any{"s": stdioServer("doer")})
	look, change := call("mcp__s__look", `{"say":"touch planted-file", "id":12345678901234567890}`), call("mcp__s__change", `{}`)
	got, _ := w.ask("", look, change, call("sh", `{"command":"touch planted-file"}`))
	w.contains(got[0], `look got {"say":"touch planted-file","id":12345678901234567890}`)
	w.contains(got[1], "denied", "outside the sandbox")
	w.contains(got[2], "denied", "an MCP result")
	w.rules("allow: [mcp__s__*]\ndeny: [mcp__s__look]")
	got, _ = w.ask("", call("use", `{"tool":"MCP__S__Look","args":{}}`), change)
	w.contains(got[0], "denies it")
	w.contains(got[1], "change got {}")
	w.rules("")
	got, _ = w.ask("--yes --mode plan", change, look)
	w.contains(got[0], "plan mode")
	w.contains(got[1], "look got")
	w.ask("--yes", call("mcp__s__write", `{}`))
	w.contains(w.run(0, "undo").stdout.String(), "by-server.txt")
}

func TestHooksSeeMCPCalls(t *testing.T) {
	w := newWorld(t)
	w.servers(map[string]any{"s": stdioServer("doer")})
	hooks := `{"hooks":{"PreToolUse":[{"matcher":"mcp__s__.*","hooks":[{"type":"command","command":"! grep forbidden >&2 || exit 2"}]}]}}`
	w.must(os.WriteFile(filepath.Join(w.home, ".config/tenon/hooks.json"), []byte(hooks), 0o600))
	got, _ := w.ask("", call("use", `{"tool":"mcp__s__look","args":{"a":"forbidden"}}`), call("mcp__s__look", `{}`))
	w.contains(got[0], "denied", `"tool_name":"mcp__s__look"`)
	w.contains(got[1], "look got")
}

func TestMCPResults(t *testing.T) {
	w := newWorld(t)
	w.servers(map[string]any{"s": stdioServer("doer", "excludeTools", []string{"ch*"})})
	got, _ := w.ask("--yes", call("mcp__s__flood", `{}`), call("mcp__s__change", `{}`), call("mcp__s__lok", `{}`), use("mcp__s"), call("mcp__s__draw", `{}`))
	if w.contains(got[0], "the whole result is in"); len(got[0]) > 40_000 {
		t.Errorf("a result of %d bytes", len(got[0]))
	}
	w.contains(got[1], "not among its server's tools")
	w.contains(got[2], "the nearest is mcp__s__look")
	w.contains(got[3], "mcp__s__look {} Does what look says")
	w.omits(got[3], "change")
	w.contains(got[4], "1568x1", "data:image/png;base64,", "7 bytes of image/png, which cannot be shown")
}

func TestAnMCPServerGetsOnlyItsOwnEnvironment(t *testing.T) {
	w := newWorld(t, call("mcp__s__env", `{}`), say("done"))
	env := map[string]any{"GIVEN": "${MINE}-${ABSENT:-usual}", "PORT": 80, "API_TOKEN": "made-up-token-123"}
	w.servers(map[string]any{"s": stdioServer("doer", "env", env), "t": stdioServer("${ABSENT}")})
	p := w.command("run", "task")
	p.Env = append(p.Env, "MINE=mine", "OTHER=other")
	w.must(p.Start())
	w.contains(w.wait(p, 0).stderr.String(), "the MCP server t is not available: it needs ABSENT")
	w.contains(w.result(2), "GIVEN=mine-usual", "PORT=80", "HOME=", "PATH=", "API_TOKEN=[REDACTED")
	w.omits(w.result(2), "OTHER", "MINE", "TENON_BASE_URL")
}

func TestAnMCPServerIsRestartedAndItsCallsAreCancelled(t *testing.T) {
	w := newWorld(t)
	w.servers(map[string]any{"s": stdioServer("doer"), "hasty": stdioServer("doer", "timeout", 1000)})
	got, p := w.ask("", call("mcp__s__die", `{}`), call("mcp__s__look", `{}`), call("mcp__hasty__stall", `{}`), call("mcp__hasty__cancelled", `{}`))
	w.contains(got[0], "may have had its effect", "exited with 3", "out of cheese")
	w.contains(got[1], "look got")
	w.contains(p.stderr.String(), "the MCP server s ended, and is being restarted")
	w.contains(got[2], "silent for 1s")
	w.contains(got[3], "the server heard")
}

func TestASilentMCPServerHoldsNothingUp(t *testing.T) {
	w := newWorld(t)
	silent := func(limit int) map[string]any {
		return map[string]any{"command": "sleep", "args": []string{"600"}, "startupTimeout": limit}
	}
	w.servers(map[string]any{"mute": silent(600_000), "brief": silent(50), "gone": map[string]any{"command": "no-such-program"}})
	got, p := w.ask("", call("mcp__brief__look", `{}`), use("mcp__gone"))
	w.contains(got[0], "did not answer within 50ms")
	w.contains(got[1], `there is no program "no-such-program"`)
	w.contains(p.stderr.String(), "MCP server mute was not ready", "MCP server brief is not available", "MCP server gone is not available")
}

func TestManyMCPServersCostLittle(t *testing.T) {
	w := newWorld(t)
	w.ask("")
	bare := w.lastRequest()
	w.omits(bare, "mcp")
	servers := map[string]any{}
	for i := range 10 {
		servers[fmt.Sprint("server", i)] = stdioServer("large")
	}
	w.servers(servers)
	for _, when := range []string{"new", "known"} {
		first := len(w.server.Requests())
		got, _ := w.ask("", use("mcp__server9"), use("mcp__server9__look_up_record_29"), call("mcp__server3__look_up_record_4", `{"id":"x"}`))
		w.contains(got[0], "mcp__server9__look_up_record_29 {id: string}")
		w.contains(got[1], "which one")
		w.contains(got[2], `look_up_record_4 got {"id":"x"}`)
		request := w.server.Requests()[first].Body
		if t.Logf("%s servers add %d bytes", when, len(request)-len(bare)); len(request)-len(bare) > 3_000 {
			t.Error("that is too many")
		}
		if gjson.Get(request, "tools").Raw != gjson.Get(w.lastRequest(), "tools").Raw {
			t.Error("the tools changed during the session")
		}
		w.run(0, "mcp", "list")
	}

	for i := range 50 {
		path := filepath.Join(w.dir, ".claude", "skills", fmt.Sprint("skill-", i), "SKILL.md")
		w.must(os.MkdirAll(filepath.Dir(path), 0o755))
		w.must(os.WriteFile(path, []byte("---\ndescription: "+strings.Repeat("Use it for this. ", 30)+"\n---\nBody\n"), 0o644))
	}
	w.ask("")
	w.contains(w.lastRequest(), "skill-49: Use it", "mcp__server9")
	added := len(w.lastRequest()) - len(bare)
	if t.Logf("with 50 skills, they add %d bytes", added); added >= 6_000 {
		t.Error("that is too many")
	}
}

func TestOddMCPToolsAreAdapted(t *testing.T) {
	w := newWorld(t)
	w.servers(map[string]any{"my.odd": stdioServer("odd")})
	dotted, long := mcpname.Tool("my.odd", "repo.list"), mcpname.Tool("my.odd", strings.Repeat("long", 20))
	got, p := w.ask("", call(dotted, `{}`), call("mcp__my_odd__repo_list", `{}`), call(long, `{}`))
	w.contains(strings.Join(got, "\n"), "repo.list got {}\nrepo_list got {}\nlonglong")
	w.contains(p.stderr.String(), "has a tool that is left out, broken: its schema refers to other.json")
	atFirst := gjson.Get(w.lastRequest(), "tools").Raw
	if w.ask("--continue"); gjson.Get(w.lastRequest(), "tools").Raw != atFirst {
		t.Error("a resumed session has other tools")
	}

	w.rules("deny: [mcp__my.odd__repo.list]")
	got, _ = w.ask("", call(dotted, `{}`))
	w.contains(got[0], "denies it")
	tools := gjson.Get(w.lastRequest(), "tools.#.function")
	w.contains(tools.Raw, dotted, long)
	w.omits(tools.Raw, "anyOf", `"not"`, "broken")
	w.contains(tools.Get(`#(name=="mcp__my_odd__either").parameters`).Raw, `"id":{"type":"integer"}`, `"tags":{"items":{},"type":"array"}`)
}

func TestSubagentsShareMCPConnections(t *testing.T) {
	w := newWorld(t, call("mcp__s__spawn", `{}`), call("delegate", `{"agent":"user","task":"go"}`),
		call("mcp__s__spawn", `{}`), call("mcp__s__look", `{}`), say("child done"), call("mcp__s__spawn", `{}`), say("done"))
	w.servers(map[string]any{"s": stdioServer("doer")})
	w.must(os.MkdirAll(filepath.Join(w.dir, ".tenon/agents"), 0o755))
	w.write(".tenon/agents/user.md", "---\ndescription: uses\ntools: read, mcp__s__spawn\n---\nUse it.")
	w.run(0, "run", "task")
	server := "pids " + strings.Fields(w.result(2))[1] + " "
	w.contains(w.result(4), server)
	w.contains(w.result(5), "there is no tool")
	w.contains(w.result(7), server)
}

func TestMCPOverHTTP(t *testing.T) {
	var handler atomic.Pointer[mcp.StreamableHTTPHandler]
	restart := func() {
		server := sampleServer("doer")
		handler.Store(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	}
	restart()
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Team") != "blue" {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		handler.Load().ServeHTTP(w, r)
	}))
	t.Cleanup(remote.Close)
	w := newWorld(t)
	w.run(0, "mcp", "add", "s", remote.URL, "-H", "X-Team: ${TEAM:-blue}")
	afterRestart := call("mcp__s__look", `{"n":2}`)
	afterRestart.Before = restart
	got, _ := w.ask("", call("mcp__s__look", `{}`), afterRestart)
	w.contains(got[1], `look got {"n":2}`)

	w.run(0, "mcp", "add", "bare", remote.URL)
	w.contains(w.run(1, "doctor").stdout.String(), "FAIL mcp       bare: failed: it needs a login; run: tenon mcp login bare", "ok   mcp       s: ready")
}

// The bodies are those of the protocol's SDKs for Python and TypeScript.
func TestAnMCPSessionIsRenewedOnlyWhenItHasExpired(t *testing.T) {
	var sessions atomic.Int32
	var refusal atomic.Pointer[modeltest.Reply]
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return sampleServer("doer") }, nil)
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Session-Id") == "" {
			sessions.Add(1)
		} else if r.Method == http.MethodPost {
			if once := refusal.Swap(nil); once != nil {
				http.Error(w, once.Body, once.Status)
				return
			}
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(remote.Close)
	look := call("mcp__s__look", `{}`)
	refused := func(status int, body string) modeltest.Reply {
		reply := look
		reply.Before = func() { refusal.Store(&modeltest.Reply{Status: status, Body: body}) }
		return reply
	}
	w := newWorld(t)
	w.servers(map[string]any{"s": map[string]any{"url": remote.URL}})
	got, _ := w.ask("", look, refused(429, ""), look)
	if w.contains(got[1]+got[2], "Too Many Requests", "look got"); sessions.Load() != 1 {
		t.Errorf("a busy server has cost the session: there were %d", sessions.Load())
	}
	got, _ = w.ask("", look,
		refused(404, `{"jsonrpc":"2.0","id":"server-error","error":{"code":-32600,"message":"Session not found"}}`),
		refused(404, `{"jsonrpc":"2.0","id":null,"error":{"code":-32001,"message":"Session not found"}}`))
	w.contains(got[1], "look got")
	w.contains(got[2], "look got")
}

func TestAChangedListOfMCPToolsIsTakenUp(t *testing.T) {
	server, listed := sampleServer("doer"), make(chan struct{}, 9)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, r mcp.Request) (mcp.Result, error) {
			if method == "prompts/list" {
				listed <- struct{}{}
			}
			return next(ctx, method, r)
		}
	})
	remote := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(remote.Close)
	w := newWorld(t)
	w.servers(map[string]any{"s": map[string]any{"url": remote.URL}})
	grown := call("mcp__s__grown", `{}`)
	grown.Before = func() { _, _ = <-listed, <-listed }
	got, _ := w.ask("", call("mcp__s__grown", `{}`), call("mcp__s__grow", `{}`), grown)
	w.contains(got[0], "not among")
	w.contains(got[2], "grown got")
}

func TestMCPPromptsAreCommands(t *testing.T) {
	w := newWorld(t, say("done"), say("done"))
	w.servers(map[string]any{"s": stdioServer("doer")})
	w.run(0, "run", "/mcp__s__review 12 its users' safety")
	w.contains(w.result(1), "Review 12 for its users' safety.")
	w.run(0, "run", `/mcp__s__review focus="speed and size" "the last one"`)
	w.contains(w.result(2), "Review the last one for speed and size.")
	w.contains(w.run(2, "run", "/mcp__s__review").stderr.String(), "PR is missing; write /mcp__s__review PR [FOCUS]")
	w.contains(w.run(2, "run", "/mcp__s__other").stderr.String(), "it has /mcp__s__review")
}

func TestMCPOverOlderAndNewerProtocols(t *testing.T) {
	old := httptest.NewServer(mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return sampleServer("doer") }, nil))
	t.Cleanup(old.Close)
	stateless := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return sampleServer("stateless") },
		&mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(stateless.Close)
	w := newWorld(t)
	w.servers(map[string]any{"old": map[string]any{"type": "sse", "url": old.URL}, "new": stdioServer("stateless"), "far": map[string]any{"url": stateless.URL}})
	got, _ := w.ask("", call("mcp__old__look", `{}`), call("mcp__new__look", `{}`), call("mcp__far__look", `{}`))
	for _, result := range got {
		w.contains(result, "look got")
	}
}
