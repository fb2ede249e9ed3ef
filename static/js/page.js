// Small behaviours for every page. Each page also works without them.

document.querySelector("[data-error-summary]")?.focus();

// On a narrow screen the stages scroll sideways, and the current one may be out of sight.
for (const current of document.querySelectorAll(":is(.sidebar, .tabs) [aria-current]")) {
  const strip = current.closest(".sidebar > div, .tabs");
  strip.scrollLeft = current.offsetLeft - (strip.clientWidth - current.offsetWidth) / 2;
}

document.addEventListener("click", async (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(event.target)) menu.open = false;
  }
  const button = event.target.closest("[data-copy]");
  if (button) {
    const input = button.parentElement.querySelector("input, textarea");
    input.select();
    // The clipboard API exists only on HTTPS and loopback.
    if (navigator.clipboard) await navigator.clipboard.writeText(input.value);
    else document.execCommand("copy");
    button.textContent = "Copied";
  }
});

// data-key="n" presses a link or button from the keyboard, except while typing.
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
  const typing = event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (target) {
    event.preventDefault();
    target.click();
  }
});

// The server would refuse these files by hanging up, and what was typed would go with them.
document.addEventListener("submit", (event) => {
  event.target.querySelector("#too-large")?.remove();
  const inputs = [...event.target.querySelectorAll("[data-max-bytes]")];
  const chosen = inputs.filter((input) => input.files.length);
  const size = chosen.flatMap((input) => [...input.files]).reduce((sum, file) => sum + file.size, 0);
  const input = chosen.at(-1);
  if (!input || size <= Number(input.dataset.maxBytes)) return;
  event.preventDefault();
  const words = { id: "too-large", className: "error", role: "alert", textContent: input.dataset.tooLarge };
  (input.closest(".control") ?? input).before(Object.assign(document.createElement("p"), words));
  input.focus();
});

// Pages are not stored, so Back to one that answered a form would be a browser error.
// Rewriting its history entry on the way out makes Back fetch it afresh.
function forgetPost() {
  history.replaceState(history.state, "");
}
document.addEventListener("submit", forgetPost);
document.addEventListener("click", (event) => event.target.closest("a[href]") && forgetPost());

// If the session has ended, the form is kept under this name.
document.addEventListener("formdata", ({ formData }) => {
  if (formData.has("form_author")) formData.set("form_title", document.title.replace(/^Error: | · [^·]*$/g, ""));
});

// A double click sends a form once. The pause is short, since a download leaves the page as it is.
const sentAt = new WeakMap();
document.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  if (event.timeStamp - (sentAt.get(event.target) ?? -Infinity) < 1500) event.preventDefault();
  else sentAt.set(event.target, event.timeStamp);
});
