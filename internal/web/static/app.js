// Ties the page together. The address's fragment is the session that it shows.

import { submit } from "./composer.js";
import { byId, notify } from "./dom.js";
import { ask, connect } from "./link.js";
import { follow, forget, show } from "./show.js";

const filter = /** @type {HTMLInputElement} */ (byId("filter"));
let first = "";

const view = () => (byId("chat").hidden ? "timeline" : "");

function join() {
  first = "";
  let session = location.hash.slice(1);
  // The server keeps the settings of a page with no session under this name, which outlasts a reload.
  const page = String(history.state ?? Math.random());
  history.replaceState(page, "");
  forget();
  notify("");
  toggle("nav", false);
  if (location.hash === "") showTimeline(false);
  connect(() => ({ session, page, first, view: view() }), (patch) => {
    first = String(patch.first);
    // Only on a change: it would undo a click on another session, and browsers ration it.
    if (!patch.ended && patch.session !== session) history.replaceState(page, "", `#${(session = patch.session)}`);
    show(patch);
    if (patch.parts?.sessions) filterSessions();
  });
}

function filterSessions() {
  for (const row of byId("sessions").querySelectorAll("a")) row.hidden = !row.textContent.toLowerCase().includes(filter.value.toLowerCase());
}

/**
 * @param {string} pane
 * @param {boolean} [on]
 */
function toggle(pane, on) {
  const shown = document.body.classList.toggle(`with-${pane}`, on);
  byId(`show-${pane}`).ariaPressed = String(shown);
  return shown;
}

for (const [pane, other] of [["nav", "state"], ["state", "nav"]]) {
  byId(`show-${pane}`).addEventListener("click", () => {
    toggle(other, false);
    toggle(pane);
  });
}

/** @param {boolean} [on] */
function showTimeline(on) {
  byId("chat").hidden = toggle("timeline", on);
  byId("timeline").hidden = !byId("chat").hidden;
  if (view() === "") follow();
  else byId("scroll").scrollTop = 0;
}

byId("show-timeline").addEventListener("click", () => {
  showTimeline();
  void ask({ do: "view", text: view() });
});
byId("earlier").addEventListener("click", () => ask({ do: "earlier" }));
byId("nav").addEventListener("click", ({ target }) => {
  if (!(target instanceof Element) || !target.closest("a")) return;
  toggle("nav", false);
  byId("input").focus();
});
filter.addEventListener("input", filterSessions);

document.addEventListener("click", ({ target }) => {
  const { submit: line, do: action, text, copy } = (target instanceof Element && target.closest("button")?.dataset) || {};
  if (line) {
    toggle("state", false);
    void submit(line);
  }
  if (action) void ask({ do: action, text });
  if (copy) void navigator.clipboard.writeText(copy);
});

byId("question").addEventListener("submit", (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  const answer = JSON.parse(form.dataset.answer ?? "");
  answer.instruction ??= form.querySelector("input")?.value;
  void ask({ do: "answer", answer });
  byId("input").focus();
});

addEventListener("hashchange", join);
join();
