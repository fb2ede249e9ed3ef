// Counts the selected episodes, and selects a range on a click with Shift.

const form = document.querySelector("[data-selection]");
const boxes = [...form.querySelectorAll("[name=episode]")];
const everyPage = form.querySelector("[name=all]");
let last;

function show() {
  const number = everyPage?.checked ? Number(everyPage.value) : boxes.filter((box) => box.checked).length;
  form.querySelector("[data-selected]").textContent = `${number.toLocaleString("en-GB")} selected`;
  for (const button of form.querySelectorAll("[name=usable]")) button.disabled = !number;
}

form.addEventListener("click", ({ target, shiftKey }) => {
  const at = boxes.indexOf(target);
  if (at < 0) return;
  if (shiftKey && last !== undefined) {
    for (const box of boxes.slice(Math.min(at, last), Math.max(at, last) + 1)) box.checked = target.checked;
  }
  last = at;
});

form.addEventListener("change", ({ target }) => {
  if (target === everyPage) {
    for (const box of form.querySelectorAll("[type=checkbox]")) {
      Object.assign(box, { checked: target.checked, indeterminate: false });
    }
  } else if (everyPage && !target.checked) {
    everyPage.checked = false;
  }
  show();
});

addEventListener("pageshow", show);
show();
