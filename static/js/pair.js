// Plays a copy and its original together, from where they match.

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-play-both]");
  if (!button) return;
  const starts = [button.dataset.start, button.dataset.originalStart];
  document.querySelectorAll("[data-player]").forEach((player, side) => {
    for (const video of player.querySelectorAll("video")) {
      video.currentTime = Number(starts[side]);
      video.play().catch(() => {});
    }
  });
});
