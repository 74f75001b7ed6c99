// Puts patches on the page. Their HTML is the server's own, in which all text is escaped.

import { byId } from "./dom.js";

const scroll = byId("scroll");
const blocks = byId("blocks");
/** @type {Map<number, Element>} */
const shown = new Map();
/** Whether the user has opened or closed a fold, by its block and its place there. @type {Map<string, boolean>} */
const folds = new Map();

/** @param {import("./link.js").Patch} patch */
export function show(patch) {
  const below = scroll.scrollHeight - scroll.scrollTop - scroll.clientHeight;
  const top = scroll.scrollTop;
  if (patch.reset) {
    blocks.replaceChildren();
    shown.clear();
  }
  const oldFirst = blocks.firstElementChild;
  for (const [number, html] of Object.entries(patch.blocks ?? {})) place(Number(number), html, oldFirst);
  for (const [id, html] of Object.entries(patch.parts ?? {})) fill(byId(id), html);
  byId("earlier").hidden = patch.first === 0;
  document.title = patch.title;
  if (byId("chat").hidden) return;
  if (below < 40) follow();
  else if (patch.reset) scroll.scrollTop = top;
  else if (oldFirst?.isConnected && oldFirst !== blocks.firstElementChild) scroll.scrollTop = scroll.scrollHeight - scroll.clientHeight - below;
}

export function follow() {
  scroll.scrollTop = scroll.scrollHeight;
}

/** Empties the page, for another session. */
export function forget() {
  folds.clear();
  blocks.replaceChildren();
}

/**
 * @param {number} number
 * @param {string} html
 * @param {Element | null} oldFirst is what earlier blocks go before
 */
function place(number, html, oldFirst) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const block = /** @type {HTMLElement} */ (template.content.firstElementChild);
  block.dataset.number = String(number);
  block.querySelectorAll("details").forEach((fold, i) => {
    fold.open = folds.get(`${number}.${i}`) ?? fold.open;
    fold.querySelector("summary")?.addEventListener("click", () => folds.set(`${number}.${i}`, !fold.open));
  });
  const old = shown.get(number);
  if (old) old.replaceWith(block);
  else blocks.insertBefore(block, oldFirst?.isConnected && number < Number(oldFirst.getAttribute("data-number")) ? oldFirst : null);
  shown.set(number, block);
}

/**
 * Replaces only the children that differ, so that the focus and a click in progress survive.
 * @param {HTMLElement} part
 * @param {string} html
 */
function fill(part, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const wanted = [...template.content.children];
  for (const old of Array.from(part.children)) if (!wanted.some((next) => next.isEqualNode(old))) old.remove();
  wanted.forEach((next, i) => {
    if (!next.isEqualNode(part.children[i] ?? null)) part.insertBefore(next, part.children[i] ?? null);
  });
  while (part.children.length > wanted.length) part.lastElementChild?.remove();
}
