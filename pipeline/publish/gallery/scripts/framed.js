// Runs inside a live preview, which the gallery cannot look into: tells it the reader's place, and goes back there.
(() => {
  if (parent === self) return;
  const top = Number(/^scroll:(.*)/.exec(name)?.[1] ?? 0);
  name = ""; // it would outlast this page
  const tell = (top) => parent.postMessage({ path: location.pathname, top }, "*");
  const restore = () => scrollTo({ top, behavior: "instant" });
  if (top) for (const event of ["DOMContentLoaded", "load"]) addEventListener(event, restore);
  addEventListener("scroll", () => tell(scrollY), { passive: true });
  tell(top);
})();
