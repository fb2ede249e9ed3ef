// Presents a chosen folder as one tar, for upload.js to send. No file is read until it is sent.

const BLOCK = 512;
const bytes = (text) => new TextEncoder().encode(text);
const padding = (size) => new Uint8Array((BLOCK - (size % BLOCK)) % BLOCK);

function header(type, size) {
  const block = new Uint8Array(BLOCK);
  block.set(bytes("file"), 0);
  block.set(bytes("0000644"), 100);
  block.set(bytes(size.toString(8).padStart(11, "0")), 124);
  block.set(bytes(`        ${type}`), 148);
  block.set(bytes("ustar\u000000"), 257);
  const sum = block.reduce((total, byte) => total + byte, 0);
  block.set(bytes(`${sum.toString(8).padStart(6, "0")}\0`), 148);
  return block;
}

// A pax record starts with its own length.
function record(key, value) {
  const rest = ` ${key}=${value}\n`;
  let length = bytes(rest).length + 1;
  while (`${length}`.length + bytes(rest).length !== length) length++;
  return length + rest;
}

function member(file) {
  // Pax records hold any name and size. A plain header stops at 100 bytes and 8 GB.
  const records = bytes(record("path", file.webkitRelativePath) + record("size", file.size));
  const size = file.size < 8 ** 11 ? file.size : 0;
  return [header("x", records.length), records, padding(records.length), header("0", size), file, padding(file.size)];
}

for (const chooser of document.querySelectorAll("[data-folder-for]")) {
  chooser.addEventListener("change", () => {
    // In a fixed order, so that choosing the folder again resumes the same upload.
    const files = [...chooser.files].sort((a, b) => (a.webkitRelativePath < b.webkitRelativePath ? -1 : 1));
    if (!files.length) return;
    const name = `${files[0].webkitRelativePath.split("/")[0]}.tar`;
    const lastModified = files.reduce((latest, file) => Math.max(latest, file.lastModified), 0);
    const chosen = new DataTransfer();
    chosen.items.add(new File([...files.flatMap(member), new Uint8Array(2 * BLOCK)], name, { lastModified }));
    document.getElementById(chooser.dataset.folderFor).files = chosen.files;
  });
}
