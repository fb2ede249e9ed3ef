// Gives a moment in the reader's own zone as well, beside the server's.

const format = new Intl.DateTimeFormat("en-GB", {
  day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});

for (const note of document.querySelectorAll("[data-local-time]")) {
  const local = format.format(new Date(note.dataset.localTime));
  note.textContent = `Where you are: ${local}`;
  // In the same zone it would only repeat the line above.
  note.hidden = note.previousElementSibling?.textContent.replaceAll("\u00a0", " ").trim() === local;
}
