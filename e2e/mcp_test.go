package e2e

import (
	"bufio"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"tenon/internal/gittest"
)

const retrySource = "mkdir sub; printf 'package a\\n\\nconst tries = 3\\n' > retry.go; echo text > sub/notes.txt"

// repository returns a new one, with a file to cite.
func (w *world) repository() string { return gittest.Folder(w, w.dir, retrySource+gittest.Commit) }

// An mcpClient talks to a tenon mcp serve of its own.
type mcpClient struct {
	*world
	*mcp.Client
	session *mcp.ClientSession
}

// A launch says how a client starts the server.
type launch struct {
	dir, protocol    string
	args, env, roots []string
}

func fileURI(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

func (w *world) connect(l launch) *mcpClient {
	cmd := w.command(append([]string{"mcp", "serve"}, l.args...)...).Cmd
	cmd.Dir, cmd.Env, cmd.Stdout = l.dir, append(cmd.Env, l.env...), nil
	c := &mcpClient{world: w, Client: mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)}
	c.moveRoots(nil, l.roots...)
	var err error
	c.session, err = c.Connect(w.Context(), &mcp.CommandTransport{Command: cmd}, &mcp.ClientSessionOptions{ProtocolVersion: l.protocol})
	w.must(err)
	w.Cleanup(func() { _ = c.session.Close() })
	return c
}

//nolint:staticcheck // roots are deprecated, and still in use
func (c *mcpClient) moveRoots(from []string, to ...string) {
	for _, folder := range from {
		c.RemoveRoots(fileURI(folder))
	}
	for _, folder := range to {
		c.AddRoots(&mcp.Root{URI: fileURI(folder)})
	}
}

func (c *mcpClient) ask(fails bool, name, args string, parts []string) string {
	c.Helper()
	result, err := c.session.CallTool(c.Context(), &mcp.CallToolParams{Name: name, Arguments: gjson.Parse(args).Value()})
	c.must(err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError != fails {
		c.Fatalf("%s %s: failed is %t: %s", name, args, result.IsError, text)
	}
	c.contains(text, parts...)
	return text
}

// gives calls a tool, which must answer with all the parts.
func (c *mcpClient) gives(name, args string, parts ...string) string {
	c.Helper()
	return c.ask(false, name, args, parts)
}

func (c *mcpClient) refuses(name, args string, parts ...string) {
	c.Helper()
	c.ask(true, name, args, parts)
}

func (c *mcpClient) isBound(root, source string) {
	c.Helper()
	if info := gjson.Parse(c.gives("get_project_info", "")); info.Get("root").Str != root || info.Get("bound_by").Str != source {
		c.Errorf("want %s by %s: %s", root, source, info.Raw)
	}
}

func (w *world) lacks(text, part string) {
	w.Helper()
	if strings.Contains(text, part) {
		w.Errorf("%q is in:\n%.3000s", part, text)
	}
}

const retryClaim = `{"name": "retries", "text": "Requests get three tries", "kind": "claim", "cites": [{"at": "retry.go", "quote": "tries = 3"}]}`

func TestMCPMemory(t *testing.T) {
	w := newWorld(t)
	root := w.repository()
	c := w.connect(launch{dir: filepath.Join(root, "sub")})
	c.refuses("remember", `{"text": "x", "cites": [{"at": "retry.go:1-1", "quote": "tries"}]}`, "not in lines 1-1")
	c.refuses("remember", `{"text": "x", "command": "touch ran"}`, `"command" is not an argument`)
	c.gives("remember", retryClaim, "Created retries", "fresh")
	c.gives("recall", `{"query": "requests"}`, "three tries", "retry.go:3-3")
	c.gives("list_records", `{"kind": "claim"}`, "1 record", "three tries")
	c.gives("get_overview", "", "retries")
	c.refuses("list_records", `{"status": "old"}`, "fresh, stale or asserted")
	w.contains(w.run(0, "memory", "list", "--cwd", root).stdout.String(), "three tries")

	gittest.Sh(t, root, `printf 'package a\n\nconst tries = 5\n' > retry.go`)
	c.gives("check_memory", `{"since": "HEAD"}`, "1 stale", "+const tries = 5")
	for _, call := range [][2]string{
		{"recall", `{"query": "requests"}`}, {"recall", `{"path": "retry.go"}`}, {"list_records", ""}, {"check_memory", ""},
		{"get_overview", ""}, {"read_file", `{"path": "retry.go"}`}, {"search_code", `{"pattern": "Requests"}`},
	} {
		w.lacks(c.gives(call[0], call[1]), "three")
	}
	c.refuses("read_file", `{"path": ".tenon/memory/retries.md"}`, "use recall")
	c.gives("remember", strings.NewReplacer("three", "five", "3", "5").Replace(retryClaim), "Replaced retries", "fresh")
	c.gives("get_history", `{"name": "retries"}`, "not to be relied on", "> Requests get three tries")
}

func TestMCPCoverage(t *testing.T) {
	w := newWorld(t)
	root := w.repository()
	c := w.connect(launch{dir: root})
	c.gives("get_survey_method", "", "`read_file`", "Disprove")
	c.gives("list_files", `{"pattern": "*.txt"}`, "sub/notes.txt")
	c.gives("read_file", `{"path": "sub/notes.txt"}`, "1|text")
	c.gives("get_coverage", "", "0 of 2 files read", "In no subsystem:\nretry.go")
	c.gives("remember", `{"name": "core", "kind": "subsystem", "text": "The code", "files": ["*.go", "sub"]}`)
	c.gives("read_file", `{"path": "retry.go", "limit": 2}`, "offset 3")
	c.gives("get_coverage", `{"subsystem": "core"}`, "1 of 2 files read", "Unread:\nretry.go")
	c.gives("read_file", `{"path": "retry.go", "offset": 3}`, "3|const")
	w.connect(launch{dir: root}).gives("get_coverage", "", "core: 2 of 2 files read")

	gittest.Sh(t, root, "echo more >> retry.go")
	c.gives("remember", `{"name": "core", "text": "The code"}`)
	c.gives("get_coverage", `{"subsystem": "core"}`, "Unread:\nretry.go")
	c.refuses("get_coverage", `{"subsystem": "other"}`, "no subsystem")
}

func TestMCPStartCreatesNothing(t *testing.T) {
	w := newWorld(t)
	root := w.repository()
	gittest.Sh(t, root, "mkdir -p .tenon/memory; echo 'A note' > .tenon/memory/note.md")
	everything := func() string { return gittest.Sh(t, w.dir, fmt.Sprintf("find . %q | sort", w.home)) }
	before := everything()
	for _, env := range [][]string{nil, {"TENON_STORAGE_ROOT=" + filepath.Join(w.dir, "shared")}} {
		c := w.connect(launch{dir: root, env: env})
		var writers []string
		for tool, err := range c.session.Tools(t.Context(), nil) {
			w.must(err)
			if a := tool.Annotations; *a.DestructiveHint || *a.OpenWorldHint || tool.Description == "" {
				t.Errorf("%+v", tool)
			} else if !a.ReadOnlyHint {
				writers = append(writers, tool.Name)
			}
		}
		if !slices.Equal(writers, []string{"read_file", "remember"}) {
			t.Errorf("these write: %q", writers)
		}
		c.isBound(root, "working folder")
		w.must(c.session.Close())
	}
	if after := everything(); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestMCPAnswersEveryLine(t *testing.T) {
	w := newWorld(t)
	p := w.command("mcp", "serve", "--dir", w.repository())
	p.Stdin = strings.NewReader("\ufeff" + strings.Join([]string{
		`{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}}`,
		`{"jsonrpc": "2.0", "method": "notifications/initialized"}`, "", "no JSON", `{"a": 1}`,
		`[]`, `[{"jsonrpc": "2.0", "id": 3, "method": "ping"}]`, strings.Repeat("a", 17<<20),
		`{"jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": {"name": "forget"}}`,
		`{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "remember", "arguments": ` + retryClaim + `}}`,
	}, "\r\n"))
	w.must(p.Start())
	w.contains(w.wait(p, 0).stdout.String(), "-32700", "-32600", "has no batches", "longer than 16 MiB", "unknown tool", "Created retries")
}

func TestMCPTakesBatchesFromAnOlderClient(t *testing.T) {
	w := newWorld(t)
	p := w.command("mcp", "serve", "--dir", w.repository())
	p.Stdin, p.Stdout = nil, nil
	in, err := p.StdinPipe()
	w.must(err)
	out, err := p.StdoutPipe()
	w.must(err)
	w.must(p.Start())
	answers := bufio.NewReader(out)
	const ping = `{"jsonrpc": "2.0", "id": 2, "method": "ping"}`
	for _, step := range [][2]string{
		{`{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}}`, "2025-03-26"},
		{`[]`, "-32600"}, {`[1]`, "-32600"}, {"[" + ping + "," + ping + "]", "-32600"},
		{"[" + ping + "]", `[{"jsonrpc":"2.0","id":2,"result"`}, {ping, `"id":2,"result"`},
	} {
		fmt.Fprintln(in, step[0])
		answer, _ := answers.ReadString('\n')
		w.contains(answer, step[1])
	}
	w.must(in.Close())
	w.wait(p, 0)
}

func TestMCPBinding(t *testing.T) {
	for _, protocol := range []string{"2025-06-18", "2026-07-28"} {
		t.Run(protocol, func(t *testing.T) {
			w := newWorld(t)
			a, b := w.repository(), w.repository()
			start := func(l launch) *mcpClient {
				l.protocol = protocol
				return w.connect(l)
			}
			start(launch{dir: a, roots: []string{a}, args: []string{"--dir", filepath.Join(b, "sub")}}).isBound(b, "--dir")
			start(launch{dir: a, roots: []string{filepath.Join(b, "sub")}}).isBound(b, "roots")
			start(launch{dir: b, roots: []string{a, b}}).isBound(b, "roots")
			start(launch{dir: w.home, roots: []string{a, b}}).refuses("get_project_info", "", "several repositories", "--dir")
			start(launch{dir: a, roots: []string{w.dir}}).refuses("remember", `{"text": "x"}`, "no git repository")

			c := start(launch{dir: w.home})
			c.refuses("remember", `{"text": "x"}`, "no git repository")
			c.moveRoots(nil, a)
			c.isBound(a, "roots")
			c.moveRoots([]string{a}, b)
			c.refuses("remember", `{"text": "x"}`, "now works in", "restart")
			c.moveRoots([]string{b}, a)
			c.isBound(a, "roots")
			gittest.Sh(t, a, "mv .git ../old.git"+gittest.Commit)
			c.refuses("remember", `{"text": "x"}`, "moved or replaced")
			if written := gittest.Sh(t, w.dir, fmt.Sprintf("find . %q -name .tenon", w.home)); written != "" {
				t.Error(written)
			}
			w.contains(w.run(2, "mcp", "serve", "--dir", "missing").stderr.String(), "not a folder")
		})
	}
}

func TestMCPStaysInside(t *testing.T) {
	w := newWorld(t)
	root := w.repository()
	gittest.Sh(t, root, `mkdir ../out; echo elsewhere > ../out/file; ln -s ../out link; ln -s ../out/file file; echo 'API_TOKEN=s3cr3t-valu3-0f-th1s' > .env; cut -d= -f2 .env > copy`)
	c := w.connect(launch{dir: root})
	for _, path := range []string{"../out/file", "link/file", "file", ".git/config"} {
		c.refuses("read_file", fmt.Sprintf(`{"path": %q}`, path), "outside")
		c.refuses("search_code", fmt.Sprintf(`{"pattern": ".", "path": %q}`, path), "outside")
		c.refuses("remember", fmt.Sprintf(`{"text": "x", "cites": [{"at": %q}]}`, path), "outside")
	}
	c.refuses("list_files", `{"pattern": "../out/*"}`, "outside")
	c.refuses("read_file", `{"path": ".env"}`, "may not be read")
	w.lacks(c.gives("search_code", `{"pattern": "."}`, "tries"), "elsewhere")
	w.lacks(c.gives("read_file", `{"path": "copy"}`), "s3cr3t")
	c.refuses("remember", `{"text": "x", "name": "../x"}`, "cannot be a name")
	w.run(0, "memory", "add", "--cwd", root, "--private", "--name", "own", "Mine")
	c.refuses("remember", `{"text": "x", "name": "own"}`, "the user's own")

	for _, link := range []string{"ln -s ../out .tenon", "rm .tenon; mkdir .tenon; ln -s ../../out .tenon/memory"} {
		gittest.Sh(t, root, link)
		c.refuses("remember", `{"text": "x"}`, "a link")
		c.gives("get_project_info", "", "a link")
	}
	if entries, _ := os.ReadDir(filepath.Join(w.dir, "out")); len(entries) != 1 {
		t.Errorf("written outside: %v", entries)
	}
}
