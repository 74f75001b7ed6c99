// Completes the /command or @file that is before the caret.

import { byId, element } from "./dom.js";
import { ask } from "./link.js";

const input = /** @type {HTMLTextAreaElement} */ (byId("input"));
const menu = byId("menu");
/** @type {import("./link.js").Suggestion[]} */
let items = [];
let selected = 0;
/** The text that the items are for. */
let typed = "";

const beforeCaret = () => input.value.slice(0, input.selectionStart);

export async function suggest() {
  const before = beforeCaret();
  const { suggestions = [] } = /^\/|@\S*$/.test(before) ? await ask({ do: "complete", text: before }) : {};
  if (before !== beforeCaret()) return;
  [items, selected, typed] = [suggestions, 0, before];
  draw();
}

function draw() {
  menu.replaceChildren(...items.map((item, i) => {
    const row = element("li", item.label, element("small", item.help));
    Object.assign(row, { id: `option-${i}`, role: "option", ariaSelected: String(i === selected) });
    row.addEventListener("mousedown", (event) => {
      event.preventDefault();
      choose(item);
    });
    return row;
  }));
  menu.children[selected]?.scrollIntoView({ block: "nearest" });
  input.setAttribute("aria-activedescendant", menu.children[selected]?.id ?? "");
}

/** @param {import("./link.js").Suggestion} item */
function choose(item) {
  input.setRangeText(item.value, typed.length - item.replaces.length, input.selectionStart, "end");
  items = [];
  draw();
}

/**
 * Reports whether an item fits what has been typed since it came, so that a quick Tab need not wait for the server.
 * @param {import("./link.js").Suggestion} item
 */
function stillFits(item) {
  const before = beforeCaret();
  return before.startsWith(typed) && item.value.includes(item.replaces + before.slice(typed.length));
}

/**
 * Reports whether a key was the menu's.
 * @param {string} key
 */
export function press(key) {
  const item = items[selected];
  if (!item || (typed !== beforeCaret() && !(key === "Tab" && stillFits(item)))) return false;
  if (key === "ArrowDown" || key === "ArrowUp") {
    selected = (selected + items.length + (key === "ArrowDown" ? 1 : -1)) % items.length;
  } else if (key === "Escape") {
    items = [];
  } else if (key === "Tab" || (key === "Enter" && item.value.trim() !== item.replaces && !item.replaces.includes(" "))) {
    choose(item); // Enter adds no argument that nobody chose, such as --delete
  } else {
    return false;
  }
  draw();
  return true;
}
