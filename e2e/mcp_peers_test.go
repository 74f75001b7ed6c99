package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"tenon/internal/gittest"
	"tenon/model/modeltest"
)

// peer returns a real client's program. TENON_TEST_PEERS names the folder that
// bench/race/install-peers has filled.
func peer(t *testing.T, pattern string) string {
	folder := os.Getenv("TENON_TEST_PEERS")
	if folder == "" {
		t.Skip("set TENON_TEST_PEERS; see docs/mcp-server.md")
	}
	found, _ := filepath.Glob(filepath.Join(folder, pattern))
	if len(found) != 1 || !filepath.IsAbs(folder) {
		t.Fatalf("there is no %s in %s, or that is not an absolute path", pattern, folder)
	}
	return found[0]
}

// runPeer gives a client nothing of the user's but the PATH.
func (w *world) runPeer(dir string, env []string, program string, args ...string) string {
	w.Helper()
	ctx, cancel := context.WithTimeout(w.Context(), 2*time.Minute)
	defer cancel()
	w.server.AcceptAnyHistory()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, append(cleanEnv(w.home, w.server.URL), append(env, "TMPDIR="+w.TempDir())...)
	out, err := cmd.Output()
	if err != nil {
		w.Fatalf("%v\n%s\n%s", err, out, &stderr)
	}
	return string(out)
}

func (w *world) writeHome(name, content string) {
	path := filepath.Join(w.home, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(content), 0o600))
}

// usedMemory checks what a client's model was shown, and that its record is in the repository.
func (w *world) usedMemory(root string) {
	w.Helper()
	w.contains(w.lastRequest(), "tenon-survey", "get_coverage", "bound_by", "Created retries", "Code: retry.go:3-3")
	w.contains(w.run(0, "memory", "list", "--cwd", root).stdout.String(), "fresh     retries")
}

func TestPeerInspector(t *testing.T) {
	program, w := peer(t, "inspector/node_modules/.bin/mcp-inspector"), newWorld(t)
	root := w.repository()
	w.writeHome("mcp.json", w.run(0, "mcp", "install", "--client", "generic").stdout.String())
	inspect := func(args ...string) gjson.Result {
		return gjson.Parse(w.runPeer(root, nil, program, append([]string{"--cli", "--config", filepath.Join(w.home, "mcp.json"), "--server", "tenon", "--method"}, args...)...))
	}
	w.contains(inspect("tools/list").Get("tools.#.name").Raw, "get_project_info", "remember", "recall")
	w.contains(inspect("tools/call", "--tool-name", "get_project_info").Get("content.0.text").Str, root)
	w.contains(inspect("tools/call", "--tool-name", "remember", "--tool-arg", "text=Three tries", `cites=[{"at": "retry.go:3"}]`).Raw, "Created three-tries")
	w.contains(inspect("tools/call", "--tool-name", "recall", "--tool-arg", "path=retry.go").Raw, "Three tries", "fresh")
}

const codexSettings = `model = 'gpt-6.3-astra'
model_provider = 'scripted'
approval_policy = 'never'
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = 'none'
features.daemon_updates = false
features.plugins = false

[model_providers.scripted]
name = 'scripted'
base_url = '%s/v1'
wire_api = 'responses'

[projects.'%s']
trust_level = 'trusted'
`

func codexReply(item string) modeltest.Reply {
	return modeltest.Reply{Body: `data: {"type": "response.output_item.done", "item": ` + item + "}\n\n" +
		`data: {"type": "response.completed", "response": {"id": "r"}}` + "\n\n"}
}

// codexScript is a reply that calls exec, the tool in which Codex's model reaches all others.
func codexScript(code string) modeltest.Reply {
	input, _ := json.Marshal(code)
	return codexReply(fmt.Sprintf(`{"type": "custom_tool_call", "call_id": "c", "name": "exec", "input": %s}`, input))
}

func TestPeerCodex(t *testing.T) {
	program := peer(t, "codex/node_modules/@openai/codex-*/vendor/*/bin/codex")
	for _, scope := range []string{"user", "project"} {
		t.Run(scope, func(t *testing.T) {
			w := newWorld(t, codexScript(`text(ALL_TOOLS.map(t => t.name).join(" "));
				text(await tools.mcp__tenon__get_project_info({}));
				text(await tools.mcp__tenon__remember(`+retryClaim+`));
				text(await tools.mcp__tenon__recall({query: "requests"}))`),
				codexReply(`{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}`))
			root, started := w.repository(), w.repository()
			w.writeHome(".codex/config.toml", fmt.Sprintf(codexSettings, w.server.URL, root))
			w.run(0, "mcp", "install", "--scope", scope, "--dir", root)
			w.run(0, "doctor", "--client", "codex", "--dir", root)
			state := filepath.Join(w.home, "tenon-home")
			w.runPeer(started, []string{"TENON_HOME=" + state}, program, "exec", "--cd", filepath.Join(root, "sub"), "Go on.")
			w.usedMemory(root)
			gittest.Sh(t, started, fmt.Sprintf("test ! -e .tenon; test -d %q/indexes", state))
		})
	}
}

func TestPeerClaude(t *testing.T) {
	program := peer(t, "claude/node_modules/.bin/claude")
	for _, scope := range []string{"user", "project"} {
		t.Run(scope, func(t *testing.T) {
			w := newWorld(t, call("mcp__tenon__get_project_info", "{}"), call("mcp__tenon__remember", retryClaim),
				call("mcp__tenon__recall", `{"query": "requests"}`), say("Done."))
			root := w.repository()
			w.writeHome(".claude.json", fmt.Sprintf(`{"hasCompletedOnboarding": true, "projects": {%q: {"hasTrustDialogAccepted": true}}}`, root))
			w.run(0, "mcp", "install", "--client", "claude", "--scope", scope, "--dir", root)
			w.runPeer(filepath.Join(root, "sub"), []string{
				"ANTHROPIC_BASE_URL=" + w.server.URL, "ANTHROPIC_AUTH_TOKEN=dummy", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_TELEMETRY=1",
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1",
			}, program, "-p", "Go on.", "--model", "claude-sonnet-5-6", "--permission-mode", "dontAsk", "--allowedTools", "mcp__tenon")
			w.usedMemory(root)
			w.contains(w.lastRequest(), `\"bound_by\":\"roots\"`)
			w.run(0, "doctor", "--client", "claude", "--dir", root)
		})
	}
}
