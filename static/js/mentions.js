// A button under the comment box puts its name in at the cursor, in place of a half-typed one.
document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-mention]");
  if (!button) return;
  const box = button.form.querySelector("textarea");
  const name = button.textContent.trim();
  const word = box.value.slice(0, box.selectionStart).match(/\S*$/)[0];
  const isBegun = name.toLowerCase().startsWith(word.toLowerCase());
  const start = box.selectionStart - (isBegun ? word.length : 0);
  box.setRangeText(`${isBegun ? "" : " "}${name} `, start, box.selectionEnd, "end");
  box.dispatchEvent(new Event("input", { bubbles: true }));
  box.focus();
});
