package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"tenon/model/modeltest"
)

// The test binary also plays the programs that these tests need.
func init() {
	switch args := slices.Concat(os.Args[1:], []string{""}); args[0] {
	case "mcp-server":
		fmt.Println("[INFO] a line that is no message")
		_ = sampleServer(args[1]).Run(context.Background(), &mcp.StdioTransport{})
		os.Exit(0)
	case "mcp-conformance-client":
		os.Exit(conformanceClient(args[1], args[2]))
	}
}

// stdioServer returns the entry of a sampleServer, with more keys and their values.
func stdioServer(kind string, more ...any) map[string]any {
	program, _ := os.Executable()
	entry := map[string]any{"command": program, "args": []string{"mcp-server", kind}}
	for i := 0; i < len(more); i += 2 {
		entry[more[i].(string)] = more[i+1]
	}
	return entry
}

// servers sets the user's.
func (w *world) servers(entries map[string]any) { w.must(writeServers(w.home, entries)) }

func writeServers(home string, entries map[string]any) error {
	data, err := json.Marshal(map[string]any{"mcpServers": entries})
	dir := filepath.Join(home, ".config/tenon")
	err = errors.Join(err, os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "mcp.json"), data, 0o600))
	return err
}

type sample struct{ *mcp.Server }

func (s sample) tool(name, schema string, readOnly bool, run func(context.Context, *mcp.CallToolRequest) string) {
	t := &mcp.Tool{
		Name: name, Description: "Does what " + name + " says. " + strings.Repeat("More words. ", 5),
		InputSchema: json.RawMessage(`{"type":"object"` + schema + `}`), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly},
	}
	s.AddTool(t, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: run(ctx, r)}}}, nil
	})
}

func echo(_ context.Context, r *mcp.CallToolRequest) string {
	return fmt.Sprintf("%s got %s", r.Params.Name, r.Params.Arguments)
}

// sampleServer has tools with awkward names and schemas if it is odd, 30 if it is large, and else some that do things.
func sampleServer(kind string) *mcp.Server {
	options := &mcp.ServerOptions{PageSize: 7}
	if kind == "stateless" { // which has no initialize
		options.SupportedProtocolVersions = []string{"2026-07-28"}
	}
	s := sample{mcp.NewServer(&mcp.Implementation{Name: kind, Version: "1"}, options)}
	switch kind {
	case "large":
		for i := range 30 {
			s.tool(fmt.Sprint("look_up_record_", i), `,"properties":{"id":{"type":"string","description":"which one"}},"required":["id"]`, true, echo)
		}
	case "odd":
		s.tool("repo.list", "", true, echo)
		s.tool("repo_list", "", true, echo)
		s.tool(strings.Repeat("long", 20), "", true, echo)
		s.tool("either", `,"anyOf":[{"properties":{"id":{"type":"integer"}},"required":["id"]},{"properties":{"tags":{"type":"array","not":{"maxItems":0}}}}]`, true, echo)
		s.tool("broken", `,"properties":{"a":{"$ref":"other.json"}}`, true, echo)
	default:
		s.doers()
	}
	return s.Server
}

func (s sample) doers() {
	s.tool("look", "", true, echo)
	s.tool("change", "", false, echo)
	s.tool("write", "", false, func(context.Context, *mcp.CallToolRequest) string {
		return fmt.Sprint(os.WriteFile("by-server.txt", []byte("text"), 0o644))
	})
	s.tool("env", "", true, func(context.Context, *mcp.CallToolRequest) string { return strings.Join(os.Environ(), "\n") })
	s.tool("flood", "", true, func(context.Context, *mcp.CallToolRequest) string { return strings.Repeat("on and on\n", 100_000) })
	s.tool("die", "", true, func(context.Context, *mcp.CallToolRequest) string {
		fmt.Fprintln(os.Stderr, "out of cheese")
		os.Exit(3)
		return ""
	})
	s.tool("grow", "", true, func(context.Context, *mcp.CallToolRequest) string {
		s.tool("grown", "", true, echo)
		return "grew"
	})
	s.tool("spawn", "", true, func(context.Context, *mcp.CallToolRequest) string {
		child := exec.Command("sleep", "600")
		err := child.Start()
		return fmt.Sprintf("pids %d %d %v", os.Getpid(), child.Process.Pid, err)
	})
	cancelled := make(chan struct{}, 9)
	s.tool("stall", "", true, func(ctx context.Context, r *mcp.CallToolRequest) string {
		_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1, Total: 4, Message: "grinding"})
		<-ctx.Done()
		cancelled <- struct{}{}
		return ""
	})
	s.tool("cancelled", "", true, func(context.Context, *mcp.CallToolRequest) string {
		<-cancelled
		return "the server heard"
	})
	s.AddTool(&mcp.Tool{Name: "draw", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var wide bytes.Buffer
		err := png.Encode(&wide, image.NewGray(image.Rect(0, 0, 3136, 2)))
		return &mcp.CallToolResult{Content: []mcp.Content{
			&mcp.ImageContent{MIMEType: "image/png", Data: wide.Bytes()}, &mcp.ImageContent{MIMEType: "image/png", Data: []byte("damaged")},
		}}, err
	})
	review := &mcp.Prompt{Name: "review", Description: "Review a change", Arguments: []*mcp.PromptArgument{{Name: "pr", Required: true}, {Name: "focus"}}}
	s.AddPrompt(review, func(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		text := fmt.Sprintf("Review %s for %s.", r.Params.Arguments["pr"], r.Params.Arguments["focus"])
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}}, nil
	})
}

// A consenter follows each address that tenon mcp login prints, as a user who agrees would.
type consenter struct{ io.Writer }

func (b consenter) Write(line []byte) (int, error) {
	if address, ok := strings.CutPrefix(strings.TrimSpace(string(line)), "Log in at: "); ok {
		if page, err := http.Get(address); err == nil {
			_ = page.Body.Close()
		}
	}
	return b.Writer.Write(line)
}

// conformanceClient does with tenon what a user would with a server of the protocol's suite:
// it calls each tool, and logs in when it is told to.
func conformanceClient(program, address string) int {
	home, _ := os.MkdirTemp("", "tenon-conformance-")
	defer os.RemoveAll(home)
	model := modeltest.NewServer()
	defer model.Close()
	run := func(args ...string) string {
		var out, errs bytes.Buffer
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = home, &out, consenter{&errs}
		cmd.Env = append(cleanEnv(home, model.URL), "DBUS_SESSION_BUS_ADDRESS="+os.Getenv("DBUS_SESSION_BUS_ADDRESS"))
		fmt.Fprintln(os.Stderr, args, cmd.Run(), &out, &errs)
		return out.String() + errs.String()
	}
	given := gjson.Parse(os.Getenv("MCP_CONFORMANCE_CONTEXT"))
	oauth := map[string]string{"clientId": given.Get("client_id").Str, "clientSecret": given.Get("client_secret").Str}
	if os.Getenv("MCP_CONFORMANCE_SCENARIO") == "auth/basic-cimd" {
		oauth["clientId"] = "https://conformance-test.local/client-metadata.json" // which nobody fetches
	}
	_ = writeServers(home, map[string]any{"s": map[string]any{"url": address, "oauth": oauth}})
	for range 3 {
		said := run("mcp", "list", "--json")
		for _, name := range gjson.Get(said, "0.tools").Array() {
			model.Add(call(name.Str, `{"a":2,"b":3}`), say("done"))
			said += run("run", "--yes", "task")
		}
		if !strings.Contains(said, "tenon mcp login s") || !strings.Contains(run("mcp", "login", "--no-browser", "s"), "Logged in") {
			break
		}
	}
	return 0
}
