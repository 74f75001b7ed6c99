// The input, with its pictures.

import { byId, element, notify } from "./dom.js";
import { ask } from "./link.js";
import { press, suggest } from "./menu.js";
import { follow } from "./show.js";

const form = /** @type {HTMLFormElement} */ (byId("composer"));
const input = /** @type {HTMLTextAreaElement} */ (byId("input"));
const picker = /** @type {HTMLInputElement} */ (byId("files"));
/** @type {File[]} */
let pictures = [];

/**
 * Sends a line, and reports whether it was taken.
 * @param {string} text
 * @param {File[]} files
 */
export async function submit(text, files = []) {
  notify("");
  const limit = Number(form.dataset.limit);
  if (files.reduce((size, file) => size + (file.size * 4) / 3, new Blob([JSON.stringify(text)]).size) > limit - 4096) {
    notify(`A message with its pictures can have ${Math.floor((limit * 3) / 4 / 2 ** 20) - 1} MiB; send less.`);
    return false;
  }
  const reply = await ask({ do: "submit", text, images: await Promise.all(files.map(encode)) });
  if (reply.copy) void navigator.clipboard.writeText(reply.copy);
  if (reply.theme) document.documentElement.dataset.theme = reply.theme;
  if (reply.leave) location.hash = "";
  follow();
  return !reply.error;
}

/**
 * @param {File} file
 * @returns {Promise<object>}
 */
function encode(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve({ type: file.type.split("/")[1], data: String(reader.result).split(",")[1] });
    reader.readAsDataURL(file);
  });
}

/** @param {File[]} files */
function setPictures(files) {
  pictures = files;
  byId("pictures").replaceChildren(...files.map((file) => {
    const chip = Object.assign(element("button", `${file.name} ×`), { type: "button", className: "chip", title: "Take it out" });
    chip.addEventListener("click", () => setPictures(pictures.filter((other) => other !== file)));
    return chip;
  }));
}

/**
 * @param {Event} event
 * @param {FileList | null | undefined} files
 */
function attach(event, files) {
  if (!files?.length) return;
  event.preventDefault();
  const images = [...files].filter((file) => file.type.startsWith("image/"));
  notify(images.length < files.length ? "Only pictures can be attached. Name a file of the project with @." : "");
  setPictures([...pictures, ...images]);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [text, files] = [input.value, pictures];
  if (text.trim() === "" && files.length === 0) return;
  input.value = "";
  setPictures([]);
  void suggest();
  if (await submit(text, files)) return;
  input.value = [text, input.value].filter(Boolean).join("\n");
  setPictures([...files, ...pictures]);
});

input.addEventListener("keydown", (event) => {
  if (event.isComposing || event.shiftKey) return;
  if (press(event.key)) event.preventDefault();
  else if (event.key === "Escape") void ask({ do: "interrupt" });
  else if (event.key === "Enter" && !matchMedia("(pointer: coarse)").matches) {
    event.preventDefault();
    form.requestSubmit();
  }
});

input.addEventListener("input", suggest);
input.addEventListener("paste", (event) => attach(event, event.clipboardData?.files));
document.addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
document.addEventListener("drop", (event) => attach(event, event.dataTransfer?.files));
byId("attach").addEventListener("click", () => picker.click());
picker.addEventListener("change", (event) => {
  attach(event, picker.files);
  picker.value = "";
});
