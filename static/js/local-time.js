// Gives a moment in the reader's own zone as well, beside the server's.

const format = new Intl.DateTimeFormat("en-GB", {
  day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});

for (const note of document.querySelectorAll("[data-local-time]")) {
  note.textContent = `Where you are: ${format.format(new Date(note.dataset.localTime))}`;
  note.hidden = false;
}
