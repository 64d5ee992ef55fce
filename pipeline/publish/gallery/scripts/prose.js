// A Markdown output, from the tree that the build made of it.
import { make } from "./dom.js";

// The tree is read back from outputs/, which may have come from someone else.
const PROSE_TAG =
  /^(h[1-6]|p|blockquote|pre|code|[uo]l|li|table|t[rhd]|em|strong|del|sup|a|img|[bh]r|div|span)$/;

function fromNode(node) {
  if (typeof node === "string") return node;
  const [tag, attributes, ...nodes] = node;
  if (!PROSE_TAG.test(tag)) return "";
  const children = nodes.map(fromNode);
  if (tag === "img") return make(tag, { ...attributes, alt: make("span", {}, children).textContent });
  if (tag === "table") return make("div", { class: "table" }, make(tag, attributes, children));
  return make(tag, tag === "a" ? { ...attributes, target: "_blank" } : attributes, children);
}

// The address belongs to the gallery, so links within the text only scroll.
function followInside(event) {
  const href = event.target.closest("a")?.getAttribute("href");
  if (!href?.startsWith("#")) return;
  event.preventDefault();
  const anchors = [...event.currentTarget.querySelectorAll("[data-anchor]")];
  anchors
    .find((each) => [each.dataset.anchor, encodeURI(each.dataset.anchor)].includes(href.slice(1)))
    ?.scrollIntoView();
}

export function prose({ nodes, whole }) {
  const rest =
    !whole && make("p", { class: "alert" }, "This is the start of a long file. Download it for the rest.");
  return make("article", { class: "prose", dir: "auto", onclick: followInside }, nodes.map(fromNode), rest);
}
