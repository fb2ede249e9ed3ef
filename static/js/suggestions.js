// Accepting a suggested answer puts it in the form as if it were typed, so the draft is saved.

const form = document.querySelector("form[data-autosave]");
const rows = () => [...form.querySelectorAll("[data-suggestions] [data-field]")];
const controls = (name) => [...form.elements].filter((control) => control.name === name);
const suggested = (row) => [...row.querySelectorAll("data")].map((data) => data.value);
const currency = () => form.querySelector("[data-suggestions]").dataset.currency;

function entered(row) {
  const filled = controls(row.dataset.field).filter((c) => (c.type === "checkbox" ? c.checked : c.value));
  return filled.map((control) => control.value);
}

function isInOtherCurrency(row) {
  return "money" in row.dataset && currency() && currency() !== form.elements.currency.value.toUpperCase();
}

function isAccepted(row) {
  return `${entered(row)}` === `${suggested(row)}` && !isInOtherCurrency(row);
}

// A change of currency would also change the meaning of the prices that are already there.
function wouldReplace(row) {
  const hasPrices = [...form.querySelectorAll("[data-price]")].some((input) => input.value);
  return !isAccepted(row) && (entered(row).length > 0 || (isInOtherCurrency(row) && hasPrices));
}

function fill(name, values) {
  for (const control of controls(name)) {
    if (control.type === "checkbox") control.checked = values.includes(control.value);
    else control.value = values[0];
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

function accept(row) {
  if (isInOtherCurrency(row)) fill("currency", [currency()]);
  fill(row.dataset.field, suggested(row));
}

function show() {
  for (const row of rows()) {
    const [isDone, differs] = [isAccepted(row), wouldReplace(row)];
    row.querySelector("[data-verb]").textContent = isDone ? "✓ Accepted" : differs ? "Replace" : "Accept";
    row.querySelector("[data-accept]").classList.toggle("quiet", isDone);
    row.querySelector("[data-differs]")?.toggleAttribute("hidden", !differs);
  }
}

form.addEventListener("click", ({ target }) => {
  if (target.closest("[data-accept]")) accept(target.closest("[data-field]"));
  if (target.closest("[data-accept-all]")) rows().filter((row) => !wouldReplace(row)).forEach(accept);
});
form.addEventListener("input", show);
form.addEventListener("autosaved", show);
show();
