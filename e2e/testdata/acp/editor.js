// An editor, made of the protocol's own SDK. It starts tenon acp in the working folder.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { appendFileSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

export const cwd = process.cwd();
export const text = (words) => ({ type: "text", text: words });
export const pick = (request, name) => ({ outcome: { outcome: "selected", optionId: request.options.find((o) => o.name === name).optionId } });

// edit runs work with an editor, which keeps the updates that it gets. Its ask and fill answer questions.
export async function edit({ args = [], clientCapabilities = {} }, work) {
  const agent = spawn("tenon", ["acp", ...args]);
  const news = new EventEmitter();
  const e = { updates: [], stderr: "", ask: () => assert.fail("unexpected question") };
  const output = [];
  agent.stderr.on("data", (data) => (e.stderr += data));
  const wire = Readable.toWeb(agent.stdout).pipeThrough(new TransformStream({ transform: (data, next) => (output.push(data), next.enqueue(data)) }));
  e.of = (kind) => e.updates.filter((u) => u.sessionUpdate === kind);
  e.said = (kind = "agent_message_chunk") => e.of(kind).map((u) => u.content.text).join("");
  e.rows = () => e.of("tool_call").map((row) => Object.assign({}, ...e.updates.filter((u) => u.toolCallId === row.toolCallId)));
  e.until = async (done) => {
    while (!done()) await once(news, "update");
  };
  await acp
    .client({ name: "test" })
    .onNotification("session/update", ({ params }) => {
      e.updates.push(params.update);
      news.emit("update");
    })
    .onRequest("session/request_permission", ({ params, signal }) => e.ask(params, signal))
    .onRequest("elicitation/create", ({ params }) => e.fill(params))
    .connectWith(acp.ndJsonStream(Writable.toWeb(agent.stdin), wire), async (link) => {
      e.request = (method, params) => link.request(method, { sessionId: e.id, ...params });
      e.start = async (mcpServers = []) => {
        const session = await link.request("session/new", { cwd, mcpServers });
        e.id = session.sessionId;
        return session;
      };
      e.prompt = async (...blocks) => (await e.request("session/prompt", { prompt: blocks.map((b) => (b.type ? b : text(b))) })).stopReason;
      e.cancel = () => link.notify("session/cancel", { sessionId: e.id });
      e.hello = await link.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities });
      await work(e);
    });
  agent.stdin.end();
  assert.deepEqual(await once(agent, "exit"), [0, null]);
  appendFileSync(process.env.ACP_OUTPUT, Buffer.concat(output));
  return e;
}
