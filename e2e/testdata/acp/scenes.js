// The editor's side of each test in acp_test.go, which holds the model's side.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { cwd, edit, pick } from "./editor.js";

const tenon = (...args) => execFileSync("tenon", args, { encoding: "utf8" });
const uri = (name) => pathToFileURL(name).href;
const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const scenes = {
  async servers() {
    await edit({}, async (e) => {
      await e.start([{ name: "notes", command: "sh", args: ["-c", "exec tenon mcp $VERB"], env: [{ name: "VERB", value: "serve" }] }]);
      assert.equal(await e.prompt("look"), "end_turn");
      assert.deepEqual(e.rows().map((r) => r.status), ["completed"]);
    });
  },

  async turn() {
    const change = { type: "diff", path: `${cwd}/a.txt`, oldText: "one\nold\n", newText: "one\nnew\n" };
    const first = await edit({ args: ["--verify", "grep -q new a.txt"] }, async (e) => {
      assert.equal(e.hello.protocolVersion, 1);
      await e.start();
      let asked;
      e.ask = (request) => pick((asked = request), "Yes");
      assert.equal(await e.prompt("fix it"), "end_turn");
      assert.deepEqual(asked.toolCall.content[0], change);
      assert.deepEqual([asked.options[0].kind, asked.options.at(-1).kind], ["allow_once", "reject_once"]);
      const [read, edited] = e.rows();
      assert.deepEqual(e.rows().map((r) => `${r.kind} ${r.status} ${r.title}`), ["read completed read a.txt", "edit completed edit a.txt", "execute completed verify grep -q new a.txt"]);
      assert.deepEqual(read.locations, [{ path: change.path }]);
      assert.deepEqual([edited.toolCallId, edited.content, edited.locations], [asked.toolCall.toolCallId, [change], [{ path: change.path, line: 1 }]]);
      assert.deepEqual(e.of("plan").at(-1).entries.map((p) => p.status), ["completed"]);
      assert.equal(e.said("agent_thought_chunk"), "Look first.");
      assert.match(e.said(), /^It is fixed\.\*\*Verified: grep -q new a.txt · 1 file changed/);
      assert.equal(e.said("user_message_chunk"), "");
    });
    assert.equal(first.stderr, "");

    await edit({}, async (e) => {
      const { sessions } = await e.request("session/list", { cwd });
      assert.deepEqual(sessions.map((s) => [s.sessionId, s.title, s.cwd]), [[first.id, "fix it", cwd]]);
      assert.deepEqual((await e.request("session/list", { cwd: process.env.HOME })).sessions, []);
      e.id = first.id;
      await e.request("session/resume", { cwd });
      assert.equal(e.said(), "");
      await e.request("session/load", { cwd, mcpServers: [] });
      assert.deepEqual([e.said("user_message_chunk"), e.said(), e.rows()[1].content], ["fix it", first.said(), [change]]);
      assert.equal(await e.prompt("/undo"), "end_turn");
      assert.equal(readFileSync("a.txt", "utf8"), "one\nold\n");
      await e.request("session/close");
      await assert.rejects(e.prompt("hello"), { code: -32002 });
    });
  },

  attachments: () =>
    edit({}, async (e) => {
      await e.start();
      await assert.rejects(e.prompt("x".repeat(11 << 20)), /over 10 MiB/);
      await assert.rejects(e.prompt({ type: "image", mimeType: "image/png", data: "bm8=" }), /picture|image/);
      await assert.rejects(e.prompt({ type: "audio", mimeType: "audio/wav", data: "" }), /text, pictures and files/);
      await assert.rejects(e.prompt(" "), /empty/);
      const reason = await e.prompt(
        "compare", { type: "resource_link", name: "my notes", uri: uri("my notes.txt") },
        " with ", { type: "resource", resource: { uri: `${uri("a.txt")}#L1:2`, text: "not saved yet" } },
        { type: "resource_link", name: "spec", uri: "zed:///spec" }, { type: "image", mimeType: "image/png", data: pixel },
      );
      assert.equal(reason, "end_turn");
    }),

  stops: () =>
    edit({}, async (e) => {
      await e.start();
      const hanging = e.prompt("think");
      await e.until(() => e.said().includes("So far"));
      await e.cancel();
      assert.equal(await hanging, "cancelled");
      assert.match(e.said(), /^So far so (good)?\n\n\*\*Interrupted/);

      e.ask = async () => (await e.cancel(), { outcome: { outcome: "cancelled" } });
      assert.equal(await e.prompt("write"), "cancelled");
      assert.deepEqual([e.rows().at(-1).status, existsSync("b.txt")], ["failed", false]);

      await assert.rejects(e.prompt("fail"), /no such luck/);
      await e.prompt("/budget 1 steps");
      assert.equal(await e.prompt("look"), "max_turn_requests");
      await e.prompt("/budget off");
      await e.prompt("/budget 20k");
      assert.equal(await e.prompt("spend"), "max_tokens");
    }),

  commands: () =>
    edit({}, async (e) => {
      const { modes } = await e.start();
      assert.deepEqual([modes.currentModeId, ...modes.availableModes.map((m) => m.id)], ["default", "default", "accept-edits", "plan"]);
      await e.until(() => e.of("available_commands_update").length);
      const names = e.of("available_commands_update")[0].availableCommands.map((c) => c.name);
      assert.ok(names.includes("undo") && names.includes("make") && !names.includes("clear"));
      await assert.rejects(e.prompt("/clear"), /for the terminal/);
      await assert.rejects(e.prompt("/udno"), /did you mean \/undo/);
      await assert.rejects(e.request("session/set_mode", { modeId: "yes" }), { code: -32602 });
      await assert.rejects(e.request("session/new", { cwd: "here", mcpServers: [] }), /absolute/);
      await assert.rejects(e.request("session/load", { cwd, mcpServers: [], sessionId: "nosuch" }), /no session/);
      await e.request("session/set_mode", { modeId: "accept-edits" });
      assert.equal(tenon("sessions", "list", "--json").trim(), "[]");

      await e.prompt("/make b.txt");
      assert.match(e.said(), /Written/);
      assert.deepEqual(e.rows()[0].content, [{ type: "diff", path: `${cwd}/b.txt`, newText: "b\n" }]);
      await e.prompt("/mode plan");
      assert.equal(e.of("current_mode_update").at(-1).currentModeId, "plan");
      await e.prompt("!echo '```hi'");
      assert.equal(e.rows().at(-1).content[0].content.text, "````\n```hi\n````");
    }),

  async questions() {
    await edit({}, async (e) => {
      await e.start();
      e.ask = (request) => pick(request, "blue");
      await e.prompt("paint");

      let withdrawn;
      e.ask = (_, signal) => {
        withdrawn = once(signal, "abort");
        tenon("answer", e.id, "yes");
        return withdrawn.then(() => ({ outcome: { outcome: "cancelled" } }));
      };
      assert.equal(await e.prompt("write"), "end_turn");
      await withdrawn;
      assert.ok(existsSync("b.txt"));

      tenon("send", "-m", "from a terminal", e.id);
      await e.until(() => e.said().includes("Heard you."));
      assert.match(e.said("user_message_chunk"), /from a terminal$/);
    });
    await edit({ clientCapabilities: { elicitation: { form: {} } } }, async (e) => {
      await e.start();
      e.fill = (form) => ({ action: "accept", content: { choice: form.requestedSchema.properties.choice.enum[0], words: "but darker" } });
      await e.prompt("paint");
    });
  },

  subagent: () =>
    edit({}, async (e) => {
      await e.start();
      const asked = [];
      e.ask = (request) => (asked.push(request.toolCall), pick(request, "Yes"));
      assert.equal(await e.prompt("hand it over"), "end_turn");
      assert.deepEqual(e.rows().map((r) => `${r.kind} ${r.status}`), ["think completed", "edit completed"]);
      assert.match(e.rows()[0].content[0].content.text, /The file is there/);
      assert.deepEqual([asked.at(-1).toolCallId, asked.at(-1).content[0].path], [e.rows()[1].toolCallId, `${cwd}/b.txt`]);
    }),

  noModel: () =>
    edit({ args: ["--provider", "nosuch"] }, async (e) => {
      await e.start();
      await assert.rejects(e.prompt("hello"), /nosuch/);
      assert.equal(tenon("sessions", "list", "--json").trim(), "[]");
    }),
};

await scenes[process.argv[2]]();
