// Sends an archive in pieces. After a break it asks the server where to go on from.

const PATIENCE = 8;

class Refusal extends Error {}

for (const form of document.querySelectorAll("form[data-upload]")) {
  const bar = form.querySelector("progress");
  const status = form.querySelector("[role=status]");
  const problem = form.querySelector("[role=alert]");
  const warn = (event) => event.preventDefault();

  async function call(url, method, body, type) {
    const token = form.elements.csrfmiddlewaretoken.value;
    const headers = { "X-CSRFToken": token, "Content-Type": type };
    const response = await fetch(url, { method, body, headers });
    if (response.status === 507) throw new Refusal("The server's disk is full. Once there is room, press Upload to go on from where it stopped.");
    // A conflict means that the server has more, or less, than we thought.
    if (response.status >= 500 || [409, 429].includes(response.status)) throw new Error();
    const reply = await response.json().catch(() => null);
    if (response.ok && reply) return reply;
    throw new Refusal(reply?.error?.message ?? `The server refused the upload (${response.status}). Reload the page and choose the file again.`);
  }

  async function send(file) {
    const chosen = [...form.querySelectorAll("[data-announce]")].filter((field) => field.value);
    const more = Object.fromEntries(chosen.map((field) => [field.dataset.announce, field.value]));
    const announcement = JSON.stringify({ ...more, name: file.name, size: file.size, resume_key: `${file.lastModified}` });
    let batch, unsure = false;
    for (let failures = 0; ; ) {
      try {
        if (!batch) batch = await call(form.action, "POST", announcement, "application/json");
        else if (unsure) batch = await call(batch.url, "GET", undefined, "application/json");
        unsure = false;
        bar.value = batch.received / file.size;
        status.textContent = `${Math.floor(100 * bar.value)}% sent. Keep this page open.`;
        if (batch.received === file.size) return batch;
        const piece = file.slice(batch.received, batch.received + batch.piece_bytes);
        batch = await call(`${batch.upload_url}?offset=${batch.received}`, "PUT", piece, "application/octet-stream");
        failures = 0;
      } catch (error) {
        if (error instanceof Refusal) throw error;
        if (++failures > PATIENCE) throw new Refusal("The connection is lost. Press Upload to go on from where it stopped.");
        unsure = true;
        status.textContent = "The connection broke. Trying again…";
        await new Promise((resolve) => setTimeout(resolve, 250 * 2 ** failures));
      }
    }
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = form.querySelector("button");
    const [file] = form.querySelector("[type=file]").files;
    problem.textContent = file ? "" : "Choose a zip or tar archive.";
    if (!file) return;
    button.disabled = true;
    bar.hidden = false;
    addEventListener("beforeunload", warn);
    try {
      const sent = await send(file);
      removeEventListener("beforeunload", warn);
      location.assign(form.dataset.upload || sent.page_url);
    } catch (error) {
      removeEventListener("beforeunload", warn);
      problem.textContent = error.message;
      status.textContent = "";
      button.disabled = false;
    }
  });
}
