const box = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const cards = [...document.querySelectorAll("article")].map((card) => ({ card, text: `${card.dataset.kind ?? ""} ${card.textContent}`.toLowerCase() }));

function filter() {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const { card, text } of cards) card.hidden = !words.every((word) => text.includes(word));
  // What was found may be in code that is folded away.
  for (const fold of document.querySelectorAll("details")) {
    fold.open ||= words.some((word) => word.length > 2 && fold.lastElementChild?.textContent.toLowerCase().includes(word));
  }
  for (const section of document.querySelectorAll("section")) {
    section.hidden = words.length > 0 && !section.querySelector("article:not([hidden])");
  }
  const found = cards.filter(({ card }) => !card.hidden).length;
  document.getElementById("found")?.replaceChildren(words.length > 0 ? `${found} found` : "");
}

box.addEventListener("input", filter);

// A link may lead to a record that the search has hidden.
document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")) {
    box.value = "";
    filter();
  }
});
