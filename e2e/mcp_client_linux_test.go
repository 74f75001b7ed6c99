package e2e

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"tenon/model/modeltest"
)

// need skips a test that lacks a tool, unless the tools are said to be there.
func need(t *testing.T, check ...string) {
	t.Helper()
	if out, err := exec.Command(check[0], check[1:]...).CombinedOutput(); err != nil && os.Getenv("TENON_TEST_TOOLS") != "" {
		t.Fatalf("%q: %v\n%.500s", check, err, out)
	} else if err != nil {
		t.Skipf("%q: %v", check, err)
	}
}

func protocolTool(t *testing.T, name string) string {
	script, _ := filepath.Abs("../node_modules/@modelcontextprotocol/" + name + "/dist/index.js")
	need(t, "node", "-e", "fs.accessSync(process.argv[1])", script)
	return script
}

// keyring starts a Secret Service on a bus of its own, and returns the variable that leads there.
func keyring(t *testing.T) string {
	need(t, "sh", "-c", "command -v dbus-run-session && command -v gnome-keyring-daemon")
	cmd := exec.Command("dbus-run-session", "--", "sh", "-ec",
		`printf password | gnome-keyring-daemon --unlock --components=secrets >/dev/null; echo "$DBUS_SESSION_BUS_ADDRESS"; read end`)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "XDG_RUNTIME_DIR=" + t.TempDir()}
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = input.Close(), cmd.Wait() })
	address, _ := bufio.NewReader(output).ReadString('\n')
	return "DBUS_SESSION_BUS_ADDRESS=" + strings.TrimSpace(address)
}

func TestMCPServersEndWithTenon(t *testing.T) {
	called := make(chan struct{})
	w := newWorld(t, call("mcp__s__spawn", `{}`), modeltest.Reply{Hang: true, Before: func() { close(called) }})
	w.servers(map[string]any{"s": stdioServer("doer")})
	p := w.start("run", "task")
	<-called
	var ends []unix.PollFd
	for _, word := range strings.Fields(w.result(2))[1:3] {
		pid, err := strconv.Atoi(word)
		w.must(err)
		fd, err := unix.PidfdOpen(pid, 0)
		if err != nil {
			t.Skip(err)
		}
		defer unix.Close(fd)
		ends = append(ends, unix.PollFd{Fd: int32(fd), Events: unix.POLLIN})
	}
	w.must(p.Process.Kill())
	w.wait(p, -1)
	for i := range ends {
		n, err := -1, error(unix.EINTR)
		for errors.Is(err, unix.EINTR) {
			n, err = unix.Poll(ends[i:i+1], 60_000)
		}
		if n != 1 {
			t.Errorf("process %d of %s lives on (%v)", i+1, w.result(2), err)
		}
	}
}

func TestMCPCallsInAChat(t *testing.T) {
	w := newChatWorld(t, call("mcp__s__change", `{"row":7}`), call("mcp__s__stall", `{}`), call("mcp__s__cancelled", `{}`), say("all done"))
	w.servers(map[string]any{"s": stdioServer("doer")})
	w.run(0, "mcp", "list")
	s := w.openChat()
	s.press("/mcp__s")
	s.shows("Review a change")
	s.press("__review 12 speed", keyEnter)
	s.asks("outside the sandbox")
	s.shows(`{"row":7}`)
	s.press(keyEnter)
	s.shows("1/4 grinding")
	s.press(keyEsc)
	s.shows("Interrupted")
	s.press("go on", keyEnter)
	s.shows("all done")
	w.contains(w.lastRequest(), "Review 12 for speed.", "the server heard")
}

func TestAnEditorsMCPServersAreUsed(t *testing.T) {
	w := newWorld(t, call("mcp__notes__get_project_info", `{}`), say("Seen."))
	w.gitInit()
	w.edit("servers")
	w.contains(w.result(2), w.dir)
}

func TestServerEverything(t *testing.T) {
	script := protocolTool(t, "server-everything")
	w := newWorld(t)
	w.run(0, "mcp", "add", "all", "--", "node", script)
	got, _ := w.ask("--yes", use("mcp__all"),
		call("mcp__all__get-sum", `{"a":2,"b":3}`), call("mcp__all__get-sum", `{"a":2}`), call("mcp__all__get-tiny-image", `{}`),
		call("mcp__all__get-structured-content", `{"location":"Chicago"}`), call("mcp__all__get-resource-links", `{"count":1}`),
		call("mcp__all__read_resource", `{}`), call("mcp__all__read_resource", `{"uri":"demo://resource/dynamic/blob/2"}`),
		call("mcp__all__trigger-long-running-operation", `{"duration":0.1,"steps":2}`), call("mcp__all__get-roots-list", `{}`))
	for i, want := range []string{
		"mcp__all__echo {message: string}", "is 5", "mcp__all__get-sum takes {", "data:image/png;base64,", "temperature", "[a resource: demo://",
		"demo://resource/dynamic/text/{resourceId}", "Resource 2", "completed", filepath.Base(w.dir),
	} {
		w.contains(got[i], want)
	}
	w.server.Add(say("done"))
	w.run(0, "run", "/mcp__all__args-prompt Oslo")
	w.contains(added(w.lastRequest()), "weather in Oslo")
}

func TestMCPConformance(t *testing.T) {
	script := protocolTool(t, "conformance")
	need(t, "node", "-e", "fs.globSync.name") // which Node.js has from version 22
	t.Parallel()
	self, _ := os.Executable()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "node", script, "client", "--suite", "all", "--timeout", "240000", "--output-dir", ".", "--command", self+" mcp-conformance-client "+binary)
	cmd.Dir, cmd.Env = t.TempDir(), []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir(), keyring(t)}
	out, _ := cmd.CombinedOutput() // it fails if any scenario does
	all, failed := scenarios(t, os.DirFS(cmd.Dir))
	known := []string{
		"auth/2025-03-26-oauth-metadata-backcompat", // its metadata names another issuer than the one asked, which RFC 8414 has clients refuse
		// Extensions, for logins without a user.
		"auth/client-credentials-basic", "auth/client-credentials-jwt", "auth/cross-app-access-complete-flow",
		"elicitation-sep1034-client-defaults", // Tenon tells servers that it has no elicitation
	}
	if all != 26 || !slices.Equal(failed, known) {
		t.Errorf("of %d scenarios, these fail: %q\n%s", all, failed, out)
	}
}

// scenarios reads the suite's results. To reconnect late is no failure, as on a busy machine any client does.
func scenarios(t *testing.T, results fs.FS) (all int, failed []string) {
	const stamp = len("-2006-01-02T15-04-05-000Z")
	plain, _ := fs.Glob(results, "*/checks.json")
	grouped, _ := fs.Glob(results, "*/*/checks.json")
	for _, file := range slices.Concat(grouped, plain) {
		checks, err := fs.ReadFile(results, file)
		if err != nil {
			t.Fatal(err)
		}
		if folder := filepath.Dir(file); slices.ContainsFunc(gjson.ParseBytes(checks).Array(), func(check gjson.Result) bool {
			status := check.Get("status").Str
			return (status == "FAILURE" || status == "WARNING") && !check.Get("details.slightlyLate").Bool()
		}) {
			failed = append(failed, folder[:len(folder)-stamp])
		}
	}
	return len(plain) + len(grouped), failed
}

// An authority is an OAuth server in front of an MCP server. It takes each refresh token once.
type authority struct {
	*httptest.Server
	mu     sync.Mutex
	issued int
	// revoked is the number of the last access token that no longer works.
	revoked int
}

func newAuthority(t *testing.T) *authority {
	a, mux, server := &authority{}, http.NewServeMux(), sampleServer("doer")
	tools := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		ok := a.issued > a.revoked && r.Header.Get("Authorization") == fmt.Sprint("Bearer made-up-access-", a.issued)
		if a.mu.Unlock(); !ok {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		tools.ServeHTTP(w, r)
	})
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=c&state="+r.FormValue("state"), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		if r.FormValue("resource") != a.URL+"/mcp" || r.FormValue("code") != "c" && r.FormValue("refresh_token") != fmt.Sprint("made-up-refresh-", a.issued) {
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			return
		}
		a.issued++
		fmt.Fprintf(w, `{"access_token":"made-up-access-%d","refresh_token":"made-up-refresh-%[1]d","token_type":"Bearer","expires_in":3600}`, a.issued)
	})
	a.Server = httptest.NewServer(mux)
	t.Cleanup(a.Close)
	return a
}

func TestAnMCPLoginIsKeptAndRenewed(t *testing.T) {
	bus, a, w := keyring(t), newAuthority(t), newWorld(t)
	run := func(code int, args ...string) string {
		p := w.command(args...)
		p.Env, p.Stderr = append(p.Env, bus), consenter{&p.stderr}
		w.must(p.Start())
		return w.wait(p, code).stdout.String() + p.stderr.String()
	}
	run(0, "mcp", "add", "s", a.URL+"/mcp", "--client-id", "tenon")
	w.contains(run(0, "mcp", "list"), "run: tenon mcp login s")
	w.contains(run(0, "mcp", "login", "--no-browser", "s"), "Logged in to s.")
	for range 2 {
		look := call("mcp__s__look", `{"n":1}`)
		look.Before = func() {
			a.mu.Lock()
			defer a.mu.Unlock()
			a.revoked = a.issued
		}
		w.server.Add(use("mcp__s"), look, say("done"))
		run(0, "run", "task")
		w.contains(added(w.lastRequest()), "look got")
	}
	if found, _ := exec.Command("grep", "-rl", "made-up", w.home).Output(); len(found) > 0 {
		t.Errorf("a token is in %s", found)
	}
	run(0, "mcp", "logout", "s")
	w.contains(run(0, "mcp", "list"), "it needs a login")
}
