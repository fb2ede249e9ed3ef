// Adds up the lines of an invoice as they are typed. The form also works without this.

const form = document.querySelector("[data-invoice]");
const output = form.querySelector("output");

function cents(line) {
  const isTicked = line.closest("[data-group]")?.querySelector("[type=checkbox]").checked ?? true;
  if (!isTicked) return 0;
  const kind = line.dataset.line || line.querySelector("select").value;
  const amount = Math.round(Number(line.querySelector("[name^=line-], [name$=-amount]").value) * 100);
  return kind === "deposit_deduction" ? -Math.abs(amount) : amount;
}

function show() {
  const total = [...form.querySelectorAll("[data-line]")].reduce((sum, line) => sum + cents(line), 0);
  output.value = Number.isFinite(total) ? (total / 100).toLocaleString("en", { minimumFractionDigits: 2 }) : "–";
}

form.addEventListener("input", (event) => {
  // Typing an amount means that the line is wanted.
  const tick = event.target.closest("[data-group]")?.querySelector("[type=checkbox]");
  if (tick && tick !== event.target) tick.checked = true;
  show();
});
addEventListener("pageshow", show);
output.parentElement.hidden = false;
show();
