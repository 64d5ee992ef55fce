// Comforts only: a page reads the same without them.
(() => {
  "use strict";
  const all = (selector) => [...document.querySelectorAll(selector)];
  const targetOf = (link) => document.getElementById(link.getAttribute("href").slice(1));

  // In a frame filled by srcdoc, "#name" would load the page around the frame.
  if (location.protocol === "about:") {
    addEventListener("click", (event) => {
      const link = event.target.closest('a[href^="#"]');
      if (!link) return;
      event.preventDefault();
      location.hash = link.getAttribute("href");
    });
  }

  let folded = [];
  addEventListener("beforeprint", () => {
    folded = all("details.callout:not([open])");
    for (const callout of folded) callout.open = true;
  });
  addEventListener("afterprint", () => {
    for (const callout of folded) callout.open = false;
  });

  const entries = all(".contents a");
  let current = null;
  addEventListener("scroll", () => {
    let [low, high] = [0, entries.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (targetOf(entries[middle]).getBoundingClientRect().top < 100) low = middle + 1;
      else high = middle;
    }
    if (current === entries[low - 1]) return;
    current?.removeAttribute("aria-current");
    current = entries[low - 1];
    if (!current) return;
    current.setAttribute("aria-current", "location");
    const list = current.closest("nav");
    const offset = current.offsetTop - list.scrollTop;
    if (offset < 0 || offset > list.clientHeight - 40) list.scrollTop = current.offsetTop - list.clientHeight / 2;
  }, { passive: true });
})();
