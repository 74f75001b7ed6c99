/**
 * Returns an element that the page is known to have.
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Tells the user something above the input, or clears that with "".
 * @param {string} text
 */
export function notify(text) {
  byId("notice").textContent = text;
}

/**
 * @param {string} tag
 * @param {...(string | Node)} children
 */
export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}
