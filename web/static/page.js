// Conveniences only: every page works without them.
"use strict";

function enhancePasteBox(form) {
  const { text, file } = form.elements;
  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
  form.querySelector(".hint").hidden = false;

  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  // The server prefers a file, and Back restores the one chosen before.
  text.addEventListener("input", () => (file.value = ""));
  file.addEventListener("change", () => file.files.length && form.requestSubmit());

  document.addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    form.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => form.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    form.classList.remove("dropping");
    file.files = event.dataTransfer.files;
    form.requestSubmit();
  });
}

async function copy(source) {
  // Browsers withhold the clipboard from a site served over plain HTTP.
  if (navigator.clipboard) return navigator.clipboard.writeText(source.value ?? source.textContent);
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  if (!document.execCommand("copy")) throw new Error("The browser refused to copy");
}

function addCopyButton(source) {
  const frame = Object.assign(document.createElement("div"), { className: "copyable" });
  const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
  button.ariaLive = "polite";
  button.addEventListener("click", async () => {
    button.textContent = await copy(source).then(() => "Copied", () => "Not copied");
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  source.replaceWith(frame);
  frame.append(source, button);
}

document.querySelectorAll("form.paste").forEach(enhancePasteBox);
document.querySelectorAll("[data-copy], .card .words > pre").forEach(addCopyButton);
