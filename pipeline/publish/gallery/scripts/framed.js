// Runs inside a live preview, which the gallery cannot look into: tells it the reader's place, and goes back there.
(() => {
  if (parent === self) return;
  const path = location.pathname;
  let top = 0;
  const tell = () => parent.postMessage({ path, top }, "*");
  if (name.startsWith("{")) {
    const place = JSON.parse(name);
    name = "";
    if (place.path === path) top = place.top;
    const restore = () => scrollTo({ top: place.top, behavior: "instant" });
    if (top) for (const event of ["DOMContentLoaded", "load"]) addEventListener(event, restore);
  }
  tell();
  addEventListener("scroll", () => {
    top = scrollY;
    tell();
  }, { passive: true });
})();
