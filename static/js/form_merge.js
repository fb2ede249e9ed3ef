// Brings what was saved elsewhere into a form, field by field, and keeps what was typed here.
// A control with data-transient is never saved, so it is left alone. One with data-under="name"
// is named by its place on the page, and the field `name` tells whether that place has moved.

import { alike, controls, equal, inWords, label, read, write } from "./form_values.js";

// Hidden fields that differ between two drawings of the same page.
const PER_DRAWING = ["csrfmiddlewaretoken", "idempotency_key", "revision"];

function layout(form) {
  const fields = [...form.elements].filter(({ name, type }) => name && type !== "submit");
  return fields.map(({ name, type, value }) => (type === "hidden" && !PER_DRAWING.includes(name) ? [name, value] : name));
}

export class Merger {
  // What the server last held, by field. A field is missing if that is not known.
  base;
  // Values that were sent without a reply, which the server may or may not hold.
  unanswered = [];
  // For each field that was changed both here and elsewhere, the stored value; null if it is gone.
  conflicts = new Map();

  constructor(form) {
    this.form = form;
    this.base = read(form);
  }

  get hasChanges() {
    const edited = [...read(this.form)].some(([name, value]) => !equal(value, this.base.get(name)));
    return edited || this.unanswered.length > 0 || this.conflicts.size > 0;
  }

  // Until a conflict is settled, its field is sent as it is stored.
  toSend() {
    const values = new Map([...read(this.form), ...this.conflicts].filter(([, value]) => value));
    if (!this.unanswered.some((sent) => equal([...sent], [...values]))) this.unanswered.push(values);
    return values;
  }

  accepted(values) {
    this.base = values;
    this.unanswered = [];
  }

  refused(values) {
    this.unanswered = this.unanswered.filter((sent) => sent !== values);
  }

  // `fresh` is this form as the server draws it now. Returns whether it brought anything new.
  merge(fresh) {
    const { form } = this;
    const mine = read(form);
    const theirs = read(fresh);
    const wasMine = (name) => [this.base, ...this.unanswered].some((it) => alike(it.get(name), theirs.get(name)));
    const isRedrawn = !equal(layout(form), layout(fresh));
    // Once the offer has another revision, the draft that this page saved may be gone.
    if (form.elements.replaces?.value !== fresh.elements.replaces?.value) this.accepted(new Map());
    // At the revision that the page was drawn from, every difference was typed here.
    else if (!this.base.size && form.elements.revision.value === fresh.elements.revision.value) this.base = theirs;

    const merged = new Map(theirs);
    const found = [];
    for (const [name, value] of mine) {
      const { transient, under } = controls(form, name)[0].dataset;
      const stored = theirs.get(name);
      const isEdited = [this.base, ...this.unanswered].some((it) => !equal(it.get(name), value));
      const isGone = !stored || (isRedrawn && under && !wasMine(under));
      if (transient !== undefined || alike(value, stored)) {
        merged.set(name, value);
      } else if (isGone) {
        if (isEdited && value.join("")) found.push([name, null, label(form, name), inWords(form, name, value)]);
      } else if (isEdited || this.conflicts.has(name)) {
        merged.set(name, value);
        if (!wasMine(name) || this.conflicts.has(name)) found.push([name, stored]);
      }
    }

    const gone = form.querySelectorAll("[data-conflict][data-gone]");
    for (const [name, stored] of this.conflicts) if (stored) this.#settle(name);
    form.elements.revision.value = fresh.elements.revision.value;
    const restoreFocus = isRedrawn && redraw(form, fresh);
    for (const [name, value] of merged) write(form, name, value);
    if (isRedrawn) {
      form.prepend(...gone);
      restoreFocus();
    }
    this.accepted(theirs);
    for (const conflict of found) this.#show(...conflict);
    return isRedrawn || !equal([...mine], [...read(form)]);
  }

  #show(name, stored, caption, typed) {
    const { form } = this;
    const kind = stored ? "changed" : "gone";
    const notice = form.querySelector(`template[data-notice=${kind}]`).content.firstElementChild.cloneNode(true);
    // Another field may take the name of one that is gone.
    const key = stored ? name : `${name} ${typed}`;
    notice.dataset.conflict = key;
    notice.querySelector("[data-label]").textContent = caption ?? label(form, name);
    notice.querySelector("[data-text]").textContent = typed ?? inWords(form, name, stored);
    notice.addEventListener("click", ({ target }) => {
      if (!target.matches("button")) return;
      if (target.matches("[data-theirs]")) write(form, name, stored);
      this.#settle(key);
      controls(form, name)[0]?.focus();
      form.dispatchEvent(new Event("input"));
    });
    this.conflicts.set(key, stored);
    if (!stored) return form.prepend(notice);
    const [control] = controls(form, name);
    (control.closest(".field") ?? control).after(notice);
    notice.closest("details")?.setAttribute("open", "");
  }

  #settle(key) {
    this.form.querySelector(`[data-conflict="${CSS.escape(key)}"]`)?.remove();
    this.conflicts.delete(key);
  }
}

// The form element stays, with its listeners and chosen files. Returns a function that refocuses.
function redraw(form, fresh) {
  const { id, selectionStart, selectionEnd } = document.activeElement;
  const main = fresh.closest("main");
  for (const input of form.querySelectorAll("[type=file]")) fresh.elements[input.name]?.replaceWith(input);
  form.replaceChildren(...fresh.childNodes);
  const parts = [...main.childNodes].map((node) => (node === fresh ? form : node));
  form.closest("main").replaceChildren(...parts);
  return () => {
    const control = document.getElementById(id);
    control?.focus();
    if (selectionStart != null) control?.setSelectionRange(selectionStart, selectionEnd);
  };
}
