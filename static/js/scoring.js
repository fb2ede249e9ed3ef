// Running figures after an autosave, and marking from the keyboard.

document.addEventListener("autosaved", ({ detail }) => {
  for (const element of document.querySelectorAll("[data-figure]")) {
    const text = detail.figures[element.dataset.figure];
    if (text !== undefined && text !== element.textContent) element.textContent = text;
  }
});

const cells = [...document.querySelectorAll("[data-cell]")];

function enter(cell) {
  if (!cell) return;
  (cell.querySelector(":checked") ?? cell.querySelector("[type=radio]")).focus({ preventScroll: true });
  cell.scrollIntoView({ block: "start" });
}

// Before anything has the focus, the first one in sight is meant.
function current() {
  const inSight = cells.find((cell) => cell.getBoundingClientRect().bottom > innerHeight / 3);
  return document.activeElement.closest("[data-cell]") ?? inSight ?? cells.at(-1);
}

document.addEventListener("keydown", (event) => {
  if (!cells.length || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const cell = current();
  const place = cells.indexOf(cell);
  if (event.target.matches("textarea")) {
    if (event.key === "Escape") enter(cell);
  } else if (/^[0-5]$/.test(event.key)) {
    cell.querySelector(`[type=radio][value="${event.key}"]`).click();
    event.preventDefault();
    // data-cell holds the mark under which a note is required.
    if (Number(event.key) < Number(cell.dataset.cell) && !cell.querySelector("textarea").value) {
      cell.querySelector("textarea").focus();
    } else {
      enter(cells[place + 1] ?? cell);
    }
  } else if (event.key === "j" || event.key === "k") {
    enter(cells[place + (event.key === "j" ? 1 : -1)]);
  } else if (event.key === "t") {
    event.preventDefault();
    cell.querySelector("textarea").focus();
  }
});
