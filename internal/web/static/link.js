// The socket to this page's chat. It connects again by itself.

import { notify } from "./dom.js";

/**
 * @typedef {{label: string, help: string, replaces: string, value: string}} Suggestion
 * @typedef {{id?: number, error?: string, copy?: string, theme?: string, leave?: boolean, suggestions?: Suggestion[]}} Reply
 * @typedef {{reset?: boolean, session: string, title: string, first: number, blocks?: Record<string, string>,
 *   parts?: Record<string, string>, reply?: Reply, ended?: string}} Patch
 */

/** @type {WebSocket | undefined} */
let socket;
/** @type {Map<number | undefined, (reply: Reply) => void>} */
const waiting = new Map();
let lastID = 0;
let retry = 0;

/**
 * Drops any earlier connection.
 * @param {() => Record<string, string>} place says what the page shows now
 * @param {(patch: Patch) => void} show
 */
export function connect(place, show, failures = 0) {
  clearTimeout(retry);
  socket?.close();
  for (const settle of waiting.values()) settle({}); // the server still carries these out
  const own = new WebSocket(new URL(`../socket?${new URLSearchParams(place())}`, import.meta.url.replace(/^http/, "ws")));
  let ended = false;
  socket = own;
  own.onmessage = ({ data }) => {
    /** @type {Patch} */
    const patch = JSON.parse(data);
    if (failures > 0 || patch.ended) notify(patch.ended ?? "");
    [failures, ended] = [0, Boolean(patch.ended)];
    show(patch);
    if (patch.reply) waiting.get(patch.reply.id)?.(patch.reply);
  };
  own.onclose = () => {
    if (socket !== own) return;
    for (const settle of waiting.values()) settle({ error: "The connection broke, so this may not have been sent." });
    if (ended) return;
    notify(failures < 5 ? "Connecting…" : "Still connecting. If tenon web was started anew, open the address that it printed.");
    retry = setTimeout(() => connect(place, show, failures + 1), Math.min(100 * 2 ** failures, 3000));
  };
}

/**
 * Sends a request, and shows its error if it has one.
 * @param {{do: string, text?: string, images?: object[], answer?: object}} request
 * @returns {Promise<Reply>}
 */
export async function ask(request) {
  const id = ++lastID;
  /** @type {Reply} */
  const reply = await new Promise((settle) => {
    if (socket?.readyState !== WebSocket.OPEN) return settle({ error: "There is no connection, so nothing was sent." });
    waiting.set(id, settle);
    socket.send(JSON.stringify({ id, ...request }));
  });
  waiting.delete(id);
  if (reply.error) notify(reply.error);
  return reply;
}
