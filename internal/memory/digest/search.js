const box = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const cards = [...document.querySelectorAll("article")].map((card) => ({ card, text: card.textContent.toLowerCase() }));

function filter() {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const { card, text } of cards) card.hidden = !words.every((word) => text.includes(word));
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
