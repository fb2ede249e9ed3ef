// Fetches the thumbnails that have yet to be made, one at a time, so that a page never holds more
// than one of the server's threads. Each request names those that follow, for the same decoder.

const waiting = [...document.querySelectorAll("img[data-thumbnail]")];

// Pictures that are asked for earlier would keep the page loading until the last is made.
if (document.readyState !== "complete") await new Promise((resolve) => addEventListener("load", resolve));

while (waiting.length) {
  const inView = waiting.findIndex((image) => image.parentElement.getBoundingClientRect().bottom > 0);
  const at = Math.max(inView, 0);
  const [image] = waiting.splice(at, 1);
  const following = waiting.slice(at).filter((other) => other.dataset.batch === image.dataset.batch);
  const isShown = await new Promise((resolve) => {
    image.onload = () => resolve(true);
    image.onerror = () => resolve(false);
    image.src = `${image.dataset.thumbnail}?following=${following.map((other) => other.dataset.index)}`;
  });
  (isShown ? image : image.nextElementSibling).hidden = false;
}
