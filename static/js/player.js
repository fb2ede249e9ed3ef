// Keeps an episode's cameras and plots at one moment.

const PLOT_WIDTH = 600;
const videosBeside = (element) => [...(element.closest?.("[data-player]")?.querySelectorAll("video") ?? [])];

// Media events do not bubble, so they are caught on the way down.
for (const name of ["play", "pause", "seeked", "ratechange"]) {
  document.addEventListener(name, ({ target }) => {
    if (target.ended) return;
    for (const other of videosBeside(target)) {
      if (other === target || other.duration <= target.currentTime) continue;
      if (Math.abs(other.currentTime - target.currentTime) > 0.1) other.currentTime = target.currentTime;
      if (other.playbackRate !== target.playbackRate) other.playbackRate = target.playbackRate;
      if (name === "pause") other.pause();
      if (name === "play") other.play().catch(() => {});
    }
  }, true);
}

document.addEventListener("timeupdate", ({ target }) => {
  const plots = target.closest("[data-player]")?.querySelector("[data-seconds]");
  const x = PLOT_WIDTH * Math.min(target.currentTime / plots?.dataset.seconds, 1) || 0;
  for (const line of plots?.querySelectorAll(".limit") ?? []) line.setAttribute("transform", `translate(${x})`);
}, true);

function showFailure(video) {
  if (video.error) video.parentElement.querySelector(".error").hidden = false;
}
document.addEventListener("error", ({ target }) => videosBeside(target).forEach(showFailure), true);
document.querySelectorAll("[data-player] video").forEach(showFailure);

document.addEventListener("click", (event) => {
  const place = event.target.closest("[data-seek], [data-seconds] svg");
  if (!place) return;
  const box = place.getBoundingClientRect();
  const seconds = place.dataset.seek ?? place.closest("[data-seconds]").dataset.seconds * (event.clientX - box.left) / box.width;
  for (const video of videosBeside(place)) video.currentTime = Number(seconds);
});
