// <form data-autosave>, a child of <main> that ends in <c-savebar>, posts itself shortly after each
// change, with the header X-Autosave. The view answers with `autosaved` or `not_autosaved`. If the
// form's revision is stale, the page is fetched, merged into the form, and the save is repeated.
// A button with data-final must be pressed again after a merge, so that the person checks first.

import { Merger } from "./form_merge.js";

const PAUSE_MS = 600;
const RETRY_MS = 5000;
const TIMEOUT_MS = 30_000;
const MERGES = 5;
// Browsers finish a request after its page has closed only if it is under 64 KB.
const KEEPALIVE_BYTES = 60_000;

const UNREACHABLE = "Tengate cannot be reached. Keep this page open, and it will be tried again.";
const SIGNED_OUT = "Your session has ended. Sign in again in another tab, and this will be saved.";

class Failure extends Error {
  // `isTemporary`: the same save may work later. `maySubmit`: the server keeps what is submitted.
  constructor(message, { isTemporary = false, maySubmit = false } = {}) {
    super(message);
    Object.assign(this, { isTemporary, maySubmit });
  }
}

function unreachable() {
  throw new Failure(UNREACHABLE, { isTemporary: true });
}

function autosave(form) {
  const merger = new Merger(form);
  const url = form.getAttribute("action") || location.href;
  let timer;
  let saving = null;
  let hasMerged = false;
  let isWaitingToSubmit = false;
  let isSubmitting = false;

  // On Back the browser would put its own, older copy of the fields over the saved ones.
  form.autocomplete = "off";

  function show(text, tone) {
    const state = form.querySelector("[data-save-state]");
    state.textContent = text ?? state.dataset.saved;
    state.className = tone === "bad" ? "error" : `status bare ${tone}`;
  }

  function schedule(delay) {
    clearTimeout(timer);
    timer = setTimeout(save, delay);
  }

  function request(options) {
    return fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(unreachable);
  }

  async function post(values) {
    // Signing in again, in any tab, replaces the token. The form still names its author.
    const cookie = document.cookie.match(/(?:^|; )tengate_csrf=([^;]+)/);
    if (cookie) form.elements.csrfmiddlewaretoken.value = cookie[1];
    const body = new URLSearchParams();
    for (const { type, name, value } of form.elements) if (type === "hidden") body.append(name, value);
    for (const [name, list] of values) for (const value of list) body.append(name, value);
    const keepalive = `${body}`.length < KEEPALIVE_BYTES;
    const reply = await request({ method: "POST", body, keepalive, headers: { "X-Autosave": "1" } });
    const answer = await reply.json().catch(() => null);
    if (answer?.message || [401, 403, 404].includes(reply.status)) return { status: reply.status, ...answer };
    return reply.ok && answer ? answer : unreachable();
  }

  // Returns false if the page no longer has this form, or is now somebody else's.
  async function catchUp() {
    const reply = await request();
    if (reply.status >= 500 || reply.status === 429) unreachable();
    const page = new DOMParser().parseFromString(await reply.text().catch(unreachable), "text/html");
    const fresh = page.querySelector("form[data-autosave]");
    if (!fresh || reply.redirected) return false;
    if (fresh.elements.form_author?.value !== form.elements.form_author?.value) return false;
    if (merger.merge(fresh)) hasMerged = true;
    return true;
  }

  async function send() {
    for (let attempt = 1; ; attempt += 1) {
      const values = merger.toSend();
      const { status, code, message, ...answer } = await post(values);
      if (!status) {
        merger.accepted(values);
        if (answer.revision !== null) form.elements.revision.value = answer.revision;
        form.dispatchEvent(new CustomEvent("autosaved", { bubbles: true, detail: answer }));
        return;
      }
      merger.refused(values);
      if (code === "stale" && attempt === MERGES) unreachable();
      if (code === "stale" && (await catchUp())) continue;
      if (status === 401 && !message) throw new Failure(SIGNED_OUT, { isTemporary: true, maySubmit: true });
      const isTemporary = status !== 400;
      const cause = message ?? "You can no longer change this. Copy what you typed, and reload the page.";
      throw new Failure(cause, { isTemporary, maySubmit: !isTemporary });
    }
  }

  // Resolves to whether the form may be submitted.
  async function attempt(step) {
    clearTimeout(timer);
    try {
      await step();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      show(`Not saved. ${error.message}`, "bad");
      if (error.isTemporary) schedule(RETRY_MS);
      return error.maySubmit && !merger.conflicts.size;
    }
    const { size } = merger.conflicts;
    if (size) show(`Not saved. ${size === 1 ? "A field was" : `${size} fields were`} also changed elsewhere. Choose which to keep.`, "bad");
    else if (merger.hasChanges) schedule(PAUSE_MS);
    else show(null, "good");
    return !size;
  }

  // One request at a time, so that each carries the revision that the last one returned.
  async function save(step = send) {
    while (saving) await saving;
    if (isSubmitting) return false;
    saving = attempt(step).finally(() => (saving = null));
    return saving;
  }

  form.addEventListener("input", () => {
    isSubmitting = false;
    show("Saving…", "busy");
    schedule(PAUSE_MS);
  });

  // Saving first brings the form up to date, and keeps the page if the server is out of reach.
  form.addEventListener("submit", async (event) => {
    if (isSubmitting) return;
    event.preventDefault();
    if (isWaitingToSubmit) return;
    const { submitter } = event;
    isWaitingToSubmit = true;
    const maySubmit = await save().finally(() => (isWaitingToSubmit = false));
    if (!maySubmit) return form.querySelector("[data-conflict]")?.focus();
    if (submitter && (!submitter.isConnected || (submitter.matches("[data-final]") && hasMerged))) {
      hasMerged = false;
      return show("This now includes changes made elsewhere. Check the page, then press the button again.", "bad");
    }
    isSubmitting = true;
    form.requestSubmit(submitter);
  });

  // Following a link waits for the save; if that fails, the browser asks before leaving.
  document.addEventListener("click", async (event) => {
    const link = event.target.closest("a[href]:not([target], [href^='#'])");
    if (!link || !merger.hasChanges || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    await save();
    location.href = link.href;
  });

  addEventListener("beforeunload", (event) => {
    if (isSubmitting) return;
    const hasFiles = [...form.querySelectorAll("[type=file]")].some((input) => input.files.length);
    if (merger.hasChanges || hasFiles) event.preventDefault();
    if (merger.hasChanges) save();
  });

  addEventListener("online", () => merger.hasChanges && save());

  addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    isSubmitting = false;
    save(catchUp);
  });

  // A form that came back with errors shows what was typed, which may not be what is stored.
  if (document.querySelector("[data-error-summary]")) {
    merger.base = new Map();
    save(catchUp);
  }
}

document.querySelectorAll("form[data-autosave]").forEach(autosave);
