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

function showTime(player, seconds) {
  const plots = player?.querySelector("[data-seconds]");
  if (!plots) return;
  plots.dataset.now = seconds;
  const x = PLOT_WIDTH * Math.min(seconds / plots.dataset.seconds, 1) || 0;
  for (const line of plots.querySelectorAll(".limit")) line.setAttribute("transform", `translate(${x})`);
}
document.addEventListener("timeupdate", ({ target }) => showTime(target.closest("[data-player]"), target.currentTime), true);

function showFailure(video) {
  if (video.error) video.parentElement.querySelector(".error").hidden = false;
}
document.addEventListener("error", ({ target }) => videosBeside(target).forEach(showFailure), true);
document.querySelectorAll("[data-player] video").forEach(showFailure);

function seek(place, seconds) {
  showTime(place.closest("[data-player]"), seconds);
  for (const video of videosBeside(place)) video.currentTime = seconds;
}

// After the last mark comes the first. A video may land a little before the time that it was given.
function seekNextMark(lane) {
  const now = Number(lane.closest("[data-seconds]").dataset.now ?? -1);
  const starts = [...lane.querySelectorAll("rect")].map((mark) => Number(mark.dataset.seek));
  seek(lane, starts.find((start) => start > now + 0.005) ?? starts[0]);
}

const laneOf = (button) => document.querySelector(`[data-lane="${CSS.escape(button.dataset.showFault)}"]`);

document.addEventListener("click", ({ target, clientX }) => {
  const place = target.closest("[data-seek], [data-seconds] svg, [data-next-mark], [data-show-fault]");
  if (!place) return;
  if (place.matches("[data-seek]")) {
    seek(place, Number(place.dataset.seek));
  } else if (place.matches("[data-next-mark]")) {
    seekNextMark(place.closest("[data-lane]"));
  } else if (place.matches("[data-show-fault]")) {
    const lane = laneOf(place);
    lane.querySelector("button").click();
    lane.querySelector("button").focus({ preventScroll: true });
    lane.closest("[data-player]").scrollIntoView();
  } else {
    const box = place.getBoundingClientRect();
    seek(place, place.closest("[data-seconds]").dataset.seconds * (clientX - box.left) / box.width);
  }
});

// The list of checks is drawn before the timeline, which may fail to load.
function offerFaults() {
  for (const button of document.querySelectorAll("[data-show-fault]")) button.hidden = !laneOf(button);
}
document.addEventListener("htmx:afterSwap", offerFaults);
offerFaults();
