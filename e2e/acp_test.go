package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/modeltest"
)

const acpSDK = "../node_modules/@agentclientprotocol/sdk"

// edit plays a scene of testdata/acp/scenes.js, and holds all that Tenon sent against the protocol's schema.
func (w *world) edit(scene string) {
	w.Helper()
	schema, err := os.ReadFile(acpSDK + "/schema/v1/schema.json")
	if err != nil && os.Getenv("TENON_TEST_TOOLS") == "" {
		w.Skip("run npm ci for the protocol's SDK")
	}
	w.must(err)
	script, err := filepath.Abs("testdata/acp/scenes.js")
	w.must(err)
	output := filepath.Join(w.TempDir(), "output")
	p := w.command(script, scene)
	p.Path, err = exec.LookPath("node")
	w.must(err)
	p.Env = append(p.Env, "ACP_OUTPUT="+output)
	w.must(p.Start())
	w.wait(p, 0)
	sent, err := os.ReadFile(output)
	w.must(err)
	w.conforms(string(sent), gjson.GetBytes(schema, "$defs").Raw)
}

// conforms is stricter than the SDK, which drops what it cannot read.
func (w *world) conforms(sent, definitions string) {
	for method, name := range map[string]string{
		"session/update": "SessionNotification", "session/request_permission": "RequestPermissionRequest", "elicitation/create": "CreateElicitationRequest",
	} {
		var schema jsonschema.Schema
		w.must(json.Unmarshal([]byte(`{"$ref": "#/$defs/`+name+`", "$defs": `+definitions+`}`), &schema))
		resolved, err := schema.Resolve(nil)
		w.must(err)
		for line := range strings.Lines(sent) {
			if message := gjson.Parse(line); message.Get("method").Str == method {
				if err := resolved.Validate(message.Get("params").Value()); err != nil {
					w.Errorf("%.500v\n%s", err, line)
				}
			}
		}
	}
}

func TestACPTurnIsShownAndLoadedAgain(t *testing.T) {
	look := call("read", `{"path": "a.txt"}`)
	look.Reasoning = "Look first."
	w := newWorld(t, look, call("edit", `{"path": "a.txt", "old": "old", "new": "new"}`),
		call("todo", `{"items": [{"text": "fix", "status": "done"}, {"text": "more", "status": "dropped"}]}`), say("It is fixed."))
	w.write("a.txt", "one\nold\n")
	w.edit("turn")
}

func TestACPAttachments(t *testing.T) {
	w := newWorld(t, say("Alike."))
	w.write("a.txt", "on the disk")
	w.write("my notes.txt", "my own notes")
	w.edit("attachments")
	w.contains(w.lastRequest(), `compare @\"my notes.txt\" with @a.txt#L1:2 zed:///spec`, "my own notes", "not saved yet", "image/png")
	if strings.Contains(w.lastRequest(), "on the disk") {
		t.Error("the saved file was attached beside the editor's text")
	}
}

func TestACPStopReasons(t *testing.T) {
	costly := call("glob", `{"pattern": "*.go"}`)
	costly.Usage = model.Usage{Input: 50_000, Output: 10}
	newWorld(t, modeltest.Reply{Text: "So far so good", Hang: true}, call("write", `{"path": "b.txt", "content": "b"}`),
		modeltest.Reply{Status: 400, Body: `{"error": {"message": "no such luck"}}`},
		call("glob", `{"pattern": "*"}`), say("Out of steps."), costly, say("Out of tokens.")).edit("stops")
}

func TestACPModesAndCommands(t *testing.T) {
	w := newWorld(t, call("write", `{"path": "b.txt", "content": "b\n"}`), say("Written."))
	w.writeHome(".config/tenon/commands/make.md", "Write $1 now.")
	w.edit("commands")
	w.contains(w.lastRequest(), "Write b.txt now.")
}

func TestACPQuestions(t *testing.T) {
	ask := call("ask", `{"question": "Which colour?", "options": ["red", "blue"]}`)
	w := newWorld(t, ask, say("Painted."), call("write", `{"path": "b.txt", "content": "b"}`), say("Written."), say("Heard you."), ask, say("Painted."))
	w.edit("questions")
	w.contains(w.server.Requests()[1].Body, "The user says: blue")
	w.contains(w.lastRequest(), `The user says: red\nbut darker`)
}

func TestACPSubagentAsks(t *testing.T) {
	w := newWorld(t, call("delegate", `{"agent": "scribe", "task": "write b.txt"}`), call("write", `{"path": "b.txt", "content": "b"}`),
		say("The file is there."), say("Done."))
	w.writeHome(".config/tenon/agents/scribe.md", "---\ndescription: writes\ntools: write\n---\nWrite.")
	w.edit("subagent")
}

func TestACPLeavesNoSessionThatCouldNotStart(t *testing.T) { newWorld(t).edit("noModel") }

func TestACPAnswersEveryLineOfAPipe(t *testing.T) {
	w := newWorld(t)
	p := w.command("acp")
	p.Stdin = strings.NewReader("nonsense\r\n\n[]\n" + `{"jsonrpc": "2.0", "id": 7, "method": "initialize", "params": {"protocolVersion": 99}}`)
	w.must(p.Start())
	w.contains(w.wait(p, 0).stdout.String(), `"id":null,"error":{"code":-32700`, `"code":-32600`, `"id":7,"result"`, `"protocolVersion":1}`)
}
