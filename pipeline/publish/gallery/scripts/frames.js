// Documents in frames. A new version loads out of sight, at the reader's place, and then takes the old one's.
import { make } from "./dom.js";

const SILENCE_MS = 500;
const places = new WeakMap(); // by frame: what framed.js last said from inside it

addEventListener("message", ({ source, data }) => {
  const frame = [...document.querySelectorAll("iframe")].find((each) => each.contentWindow === source);
  if (frame && typeof data?.path === "string") places.set(frame, { path: data.path, top: Number(data.top) });
});

// A document may say anything, so it is believed only of a page in its own folder.
function placeIn(frame, url) {
  const place = frame && places.get(frame);
  const folder = new URL(".", new URL(url, location.href)).href;
  return place && URL.canParse(place.path, folder) && new URL(place.path, folder).href.startsWith(folder) ? place : null;
}

export function loadFrame(pane, url, { title, sandboxed, fromStart = false }) {
  pane.querySelector("iframe.loading")?.remove();
  const old = pane.querySelector("iframe");
  const place = fromStart ? null : placeIn(old, url);
  const frame = make("iframe", {
    title,
    sandbox: sandboxed && "allow-scripts",
    src: place?.path ?? url,
    name: place && JSON.stringify(place),
    class: old && "loading",
  });
  const swap = () => {
    const focused = document.activeElement === old;
    old?.remove();
    frame.classList.remove("loading");
    if (focused) frame.focus();
  };
  // A page that is gone says nothing.
  const startOverIfGone = () => frame.isConnected && !places.has(frame) && loadFrame(pane, url, { title, sandboxed, fromStart: true });
  frame.addEventListener("load", swap, { once: true });
  if (place) frame.addEventListener("load", () => setTimeout(startOverIfGone, SILENCE_MS), { once: true });
  if (old) pane.append(frame);
  else pane.replaceChildren(frame);
}
