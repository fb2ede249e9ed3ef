// Reading and writing a form's fields by name. A field's value is a list, as a form sends it.

const EDITABLE = "textarea, select, input:not([type=hidden], [type=file])";
const CHOICE = "[type=radio], [type=checkbox]";

export function controls(form, name) {
  return [...form.elements].filter((control) => control.name === name && control.matches(EDITABLE));
}

export function read(form) {
  const values = new Map();
  for (const control of form.elements) {
    if (!control.name || !control.matches(EDITABLE)) continue;
    if (!values.has(control.name)) values.set(control.name, []);
    if (!control.matches(CHOICE) || control.checked) values.get(control.name).push(control.value);
  }
  return values;
}

export function write(form, name, value) {
  for (const control of controls(form, name)) {
    if (control.matches(CHOICE)) control.checked = value.includes(control.value);
    else if (control.value !== value[0]) control.value = value[0];
  }
}

export function equal(a, b) {
  return JSON.stringify(a) === JSON.stringify(b);
}

// The server tidies what it stores: " 10.50" comes back as "10.5", and "a,b," as "a, b".
export function alike(a, b) {
  const tidy = (text) =>
    /^\s*-?(\d+\.?\d*|\.\d+)\s*$/.test(text) ? Number(text) : text.trim().split(/ *, */).filter(Boolean);
  return equal(a?.map(tidy), b?.map(tidy));
}

export function label(form, name) {
  const [control] = controls(form, name);
  const caption = control.closest("fieldset")?.querySelector("legend") ?? control.labels[0];
  return caption?.textContent.trim() ?? control.ariaLabel;
}

// A value as a person would read it: the words of a choice, not its key.
export function inWords(form, name, value) {
  const all = controls(form, name);
  const [first] = all;
  if (first.type === "checkbox" && all.length === 1) return value.length ? "Ticked" : "Not ticked";
  const options = first.options ?? all.filter((control) => control.matches(CHOICE));
  const chosen = [...options].filter((option) => value.includes(option.value));
  const words = options.length ? chosen.map((it) => (it.labels?.[0] ?? it).textContent.trim()) : value;
  return words.join(", ") || "(blank)";
}
