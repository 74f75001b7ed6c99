// Puts patches on the page. Their HTML is the server's own, in which all text is escaped.

import { byId } from "./dom.js";

const scroll = byId("scroll");
const blocks = byId("blocks");
/** @type {Map<number, Element>} */
const shown = new Map();
/** Whether the user has opened or closed a fold, by its block and its place there. @type {Map<string, boolean>} */
const folds = new Map();

/** The height from the top of the view to the end, when that was last in view. A taller input or a phone's keyboard leaves it as it is. */
let atEnd = 0;
let session = "";

/** @param {import("./link.js").Patch} patch */
export function show(patch) {
  const rest = scroll.scrollHeight - scroll.scrollTop;
  const following = rest < Math.max(atEnd, scroll.clientHeight) + 2;
  const top = scroll.scrollTop;
  if (patch.session !== session) folds.clear();
  session = patch.session;
  if (patch.reset) {
    blocks.replaceChildren();
    shown.clear();
  }
  const oldFirst = blocks.firstElementChild;
  for (const [number, html] of Object.entries(patch.blocks ?? {})) place(Number(number), html, oldFirst);
  for (const [id, html] of Object.entries(patch.parts ?? {})) fill(byId(id), parse(html));
  byId("earlier").hidden = patch.first === 0;
  document.title = patch.title;
  if (byId("chat").hidden) return;
  if (oldFirst?.isConnected && oldFirst !== blocks.firstElementChild) scroll.scrollTop = scroll.scrollHeight - rest;
  else if (following) follow();
  else if (patch.reset) scroll.scrollTop = top;
}

export function follow() {
  if (byId("chat").hidden) return;
  scroll.scrollTop = scroll.scrollHeight;
  atEnd = scroll.clientHeight;
}

/** Empties the page, for another session. */
export function forget() {
  for (const id of ["blocks", "live", "question", "heading", "state", "timeline"]) byId(id).replaceChildren();
}

/** @param {string} html */
function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/**
 * @param {number} number
 * @param {string} html
 * @param {Element | null} oldFirst is what earlier blocks go before
 */
function place(number, html, oldFirst) {
  const block = /** @type {HTMLElement} */ (parse(html).firstElementChild);
  block.dataset.number = String(number);
  block.querySelectorAll("details").forEach((fold, i) => {
    fold.open = folds.get(`${number}.${i}`) ?? fold.open;
    fold.querySelector("summary")?.addEventListener("click", () => folds.set(`${number}.${i}`, !fold.open));
  });
  const old = shown.get(number);
  if (old && shape(old) === shape(block)) return fill(old, block);
  if (old) old.replaceWith(block);
  else blocks.insertBefore(block, oldFirst?.isConnected && number < Number(oldFirst.getAttribute("data-number")) ? oldFirst : null);
  shown.set(number, block);
}

/**
 * Spells a node without its content.
 * @param {Node} node
 */
function shape(node) {
  return node instanceof Element ? JSON.stringify([node.tagName, ...[...node.attributes].map((a) => [a.name, a.value]).toSorted()]) : "";
}

/**
 * Gives a node the content of another. It keeps what it can, so that the focus, a selection and a click in progress survive.
 * @param {Node} node
 * @param {Node} model
 */
function fill(node, model) {
  if (node.isEqualNode(model)) return;
  if (node instanceof Text && model instanceof Text) {
    const same = model.data.startsWith(node.data) ? node.length : 0;
    return node.replaceData(same, node.length, model.data.slice(same));
  }
  const spare = Map.groupBy(node.childNodes, shape);
  const pairs = [...model.childNodes].map((wanted) => ({ wanted, kept: spare.get(shape(wanted))?.shift() }));
  for (const unused of [...spare.values()].flat()) unused.remove();
  let next = node.firstChild;
  for (const { wanted, kept } of pairs) {
    if (kept) fill(kept, wanted);
    if (kept === next) next = kept.nextSibling;
    else node.insertBefore(kept ?? wanted, next);
  }
}
