// <input data-tick-all="x">, in a hidden label, ticks or clears every <input data-group="x">.

for (const all of document.querySelectorAll("[data-tick-all]")) {
  const boxes = [...document.querySelectorAll(`[data-group="${CSS.escape(all.dataset.tickAll)}"]`)];
  const show = () => {
    all.checked = boxes.every((box) => box.checked);
    all.indeterminate = !all.checked && boxes.some((box) => box.checked);
  };
  all.closest("label").hidden = !boxes.length;
  all.addEventListener("change", () => boxes.forEach((box) => (box.checked = all.checked)));
  for (const box of boxes) box.addEventListener("change", show);
  addEventListener("pageshow", show);
}
