// Running figures after an autosave, and marking from the keyboard.

document.addEventListener("autosaved", ({ detail }) => {
  for (const element of document.querySelectorAll("[data-figure]")) {
    const text = detail.figures[element.dataset.figure];
    if (text !== undefined && text !== element.textContent) element.textContent = text;
  }
});

const cells = () => [...document.querySelectorAll("[data-cell]")];
const levels = (cell) => cell.querySelector(".choices");

// The cell that was just given a mark that needs a note. `t` goes there.
let lacksNote = null;

function askForNote(cell) {
  lacksNote = cell;
  const name = cell?.querySelector("h2").textContent.trim();
  const prompt = document.querySelector("[data-note-prompt]");
  if (prompt) prompt.textContent = cell ? `${name} needs a note. Press t to type it.` : "";
}

function enter(cell) {
  if (!cell) return;
  (cell.querySelector(":checked") ?? cell.querySelector("[type=radio]")).focus({ preventScroll: true });
  cell.scrollIntoView({ block: "start" });
  levels(cell).scrollIntoView({ block: "nearest" });
}

function middle(cell) {
  const { top, bottom } = levels(cell).getBoundingClientRect();
  return (top + bottom) / 2;
}

function isOnScreen(cell) {
  const edge = (selector) => document.querySelector(selector).getBoundingClientRect();
  return middle(cell) > edge(".topbar").bottom && middle(cell) < edge(".savebar").top;
}

// The one with the focus while it is on screen; else the first on screen, or the nearest.
function current() {
  const focused = document.activeElement.closest("[data-cell]");
  const distance = (cell) => Math.abs(middle(cell) - innerHeight / 2);
  const onScreen = [focused, ...cells()].find((cell) => cell && isOnScreen(cell));
  return onScreen ?? cells().sort((a, b) => distance(a) - distance(b))[0];
}

function mark(cell, digit) {
  cell.querySelector(`[type=radio][value="${digit}"]`).click();
  enter(cells()[cells().indexOf(cell) + 1] ?? cell);
  // data-cell holds the mark under which a note is required.
  askForNote(Number(digit) < Number(cell.dataset.cell) && !cell.querySelector("textarea").value ? cell : null);
}

document.addEventListener("focusin", () => askForNote(null));

document.addEventListener("keydown", (event) => {
  if (!cells().length || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const cell = current();
  if (event.target.matches("textarea")) {
    if (event.key === "Escape") enter(event.target.closest("[data-cell]"));
  } else if (/^[0-5]$/.test(event.key)) {
    event.preventDefault();
    if (isOnScreen(cell)) mark(cell, event.key);
    else enter(cell);
  } else if (event.key === "j" || event.key === "k") {
    enter(cells()[cells().indexOf(cell) + (event.key === "j" ? 1 : -1)]);
  } else if (event.key === "t") {
    event.preventDefault();
    (lacksNote ?? cell).querySelector("textarea").focus();
  }
});
