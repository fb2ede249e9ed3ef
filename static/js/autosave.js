// <form data-autosave> posts itself shortly after each change, with the header X-Autosave.
// The view answers with `autosaved` or `not_autosaved`; [data-save-state] shows the outcome.

const PAUSE_MS = 600;
const RETRY_MS = 5000;

function autosave(form) {
  const state = form.querySelector("[data-save-state]");
  let timer;
  let unsaved = false;
  let saving = null;
  let submitting = false;

  function show(text, tone) {
    state.textContent = text;
    state.className = tone === "bad" ? "error" : `status bare ${tone}`;
  }

  function schedule(delay) {
    clearTimeout(timer);
    timer = setTimeout(save, delay);
  }

  // Signing in again, in any tab, replaces the token.
  function renewToken() {
    const cookie = document.cookie.match(/(?:^|; )tengate_csrf=([^;]+)/);
    if (cookie) form.elements.csrfmiddlewaretoken.value = cookie[1];
  }

  async function send() {
    renewToken();
    const body = new URLSearchParams([...new FormData(form)].filter(([, v]) => typeof v === "string"));
    const url = form.getAttribute("action") || location.href;
    const reply = await fetch(url, { method: "POST", body, headers: { "X-Autosave": "1" } }).catch(() => null);
    const answer = await reply?.json().catch(() => null);
    if (reply?.ok && answer) {
      if (answer.revision !== null) form.elements.revision.value = answer.revision;
      if (!unsaved) show("Saved", "good");
      form.dispatchEvent(new CustomEvent("autosaved", { bubbles: true, detail: answer }));
      return;
    }
    unsaved = true;
    if (answer?.message) return show(`Not saved. ${answer.message}`, "bad");
    const cause = reply?.status === 401
      ? "Your session has ended. Sign in again in another tab, and this will be saved."
      : "Tengate did not take it. Keep this page open; it will be tried again.";
    show(`Not saved. ${cause}`, "bad");
    schedule(RETRY_MS);
  }

  // One request at a time, so that each carries the revision that the last one returned.
  async function save() {
    while (saving) await saving;
    if (!unsaved || submitting) return;
    unsaved = false;
    saving = send().finally(() => (saving = null));
    await saving;
  }

  form.addEventListener("input", () => {
    unsaved = true;
    submitting = false;
    show("Saving…", "busy");
    schedule(PAUSE_MS);
  });

  form.addEventListener("submit", async (event) => {
    submitting = true;
    renewToken();
    if (!saving) return;
    event.preventDefault();
    await saving;
    form.requestSubmit(event.submitter);
  });

  // Following a link waits for the save; if that fails, the browser asks before leaving.
  document.addEventListener("click", async (event) => {
    const link = event.target.closest("a[href]:not([target], [href^='#'])");
    if (!link || !(unsaved || saving) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    await save();
    location.href = link.href;
  });

  addEventListener("beforeunload", (event) => {
    if ((unsaved || saving) && !submitting) event.preventDefault();
  });
}

document.querySelectorAll("form[data-autosave]").forEach(autosave);
