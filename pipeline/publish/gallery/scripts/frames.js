// Documents in frames. A new version loads out of sight, at the reader's place, and then takes the old one's.
import { make } from "./dom.js";

const SILENCE_MS = 500;
const places = new WeakMap(); // by frame: what framed.js last said from inside it

// A document may say anything, so it is believed only of a page in its own folder.
addEventListener("message", ({ source, data }) => {
  const frame = [...document.querySelectorAll("iframe")].find((each) => each.contentWindow === source);
  if (!frame || !URL.canParse(data?.path, location.href)) return;
  const { folder } = frame.dataset;
  const { href } = new URL(data.path, location.href);
  if (href.startsWith(folder)) places.set(frame, { page: href.slice(folder.length), top: Number(data.top) });
});

export function loadFrame(pane, url, { title, sandboxed, fromStart = false }) {
  pane.querySelector("iframe.loading")?.remove();
  const old = pane.querySelector("iframe");
  const place = !fromStart && places.get(old);
  const folder = new URL(".", new URL(url, location.href)).href;
  const frame = make("iframe", {
    title,
    sandbox: sandboxed && "allow-scripts",
    src: place ? folder + place.page : url,
    name: place && `scroll:${place.top}`,
    "data-folder": folder,
    class: old && "loading",
  });
  const swap = () => {
    const focused = document.activeElement === old;
    old?.remove();
    frame.classList.remove("loading");
    if (focused) frame.focus();
  };
  // A page that is gone says nothing.
  const startOverIfGone = () =>
    frame.isConnected && !places.has(frame) && loadFrame(pane, url, { title, sandboxed, fromStart: true });
  frame.addEventListener("load", swap, { once: true });
  if (place) frame.addEventListener("load", () => setTimeout(startOverIfGone, SILENCE_MS), { once: true });
  if (old) pane.append(frame);
  else pane.replaceChildren(frame);
}
