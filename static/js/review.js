// Reviewing without the mouse. page.js presses the choices; this plays the episode and saves.

const form = document.querySelector("[data-review]");
const video = document.querySelector("[data-player] video");
const SPEEDS = [1, 2, 4];

function play() {
  video.defaultPlaybackRate = video.playbackRate = Number(sessionStorage.reviewSpeed ?? 1);
  video.play().catch(() => {});
}
if (video && !matchMedia("(prefers-reduced-motion: reduce)").matches) play();

const playerKeys = {
  k: () => (video.paused ? play() : video.pause()),
  j: () => (video.currentTime -= 1),
  l: () => (video.currentTime += 1),
  x: () => {
    sessionStorage.reviewSpeed = SPEEDS[(SPEEDS.indexOf(video.playbackRate) + 1) % SPEEDS.length];
    play();
  },
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const typing = target.matches("textarea");
  if (key === "Enter" && (typing ? event.ctrlKey || event.metaKey : !target.matches("a, button, summary"))) {
    event.preventDefault();
    // A key that is held down must not run through the queue.
    if (!event.repeat) form.requestSubmit();
  } else if (typing) {
    if (key === "Escape") target.blur();
  } else if (event.ctrlKey || event.metaKey || event.altKey) {
    return;
  } else if (key === "n") {
    event.preventDefault();
    form.querySelector("textarea").focus();
  } else if (video) {
    playerKeys[key]?.();
  }
});

// Enter presses the button that has the focus, so a fault must not keep it after a click or an answer.
document.addEventListener("click", ({ detail, target }) => {
  if (detail) target.closest("[data-player] :is(a, button, summary)")?.blur();
});
form.addEventListener("change", ({ target }) => {
  if (target.matches("[type=radio]")) target.focus({ preventScroll: true });
});
