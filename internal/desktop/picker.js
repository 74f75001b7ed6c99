addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) document.querySelector("form")?.requestSubmit();
});

// A second click would ask for a page that is no longer served.
let sending = false;
addEventListener("submit", (event) => {
  if (sending) event.preventDefault();
  sending = true;
});
addEventListener("pageshow", () => (sending = false));
