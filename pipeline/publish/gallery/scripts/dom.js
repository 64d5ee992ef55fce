// Making and replacing elements. Text only ever goes in as text nodes.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(2).filter((child) => child || child === 0);

// An attribute that is false or absent is left out, as is such a child; `onclick` and its kin take functions.
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of present(children)) element.append(child);
  return element;
}

const drawnFrom = new WeakMap();

// Fill an element again only if `inputs` have changed, so that typing, scrolling and selecting go undisturbed.
// The focus, and what was unfolded, pass to the new element with the same `data-key`.
export function redraw(element, inputs, draw) {
  const signature = JSON.stringify(inputs);
  if (drawnFrom.get(element) === signature) return;
  drawnFrom.set(element, signature);
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
  const unfolded = [...element.querySelectorAll("details[open] > summary")].map((each) => each.dataset.key);
  element.replaceChildren(...present([draw()]));
  for (const each of element.querySelectorAll("[data-key]")) {
    if (unfolded.includes(each.dataset.key)) each.parentElement.open = true;
    if (each.dataset.key === focused) each.focus({ preventScroll: true });
  }
}

export const section = (title, ...children) => make("section", {}, make("h2", {}, title), ...children);

export const badge = (tone, text) => make("span", { class: `badge ${tone}` }, text);

let toastTimer;

export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 6000);
}
