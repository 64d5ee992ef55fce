// A text box with a list of suggestions, worked by keyboard or pointer.
import { byId, make } from "./dom.js";

// `suggest(text)` gives `{options, note}`, each option with a `label`, a `detail` and a `tag`; or null for no list.
// Returns a function that brings an open list up to date.
export function combobox(input, suggest, pick) {
  const list = byId(input.getAttribute("aria-controls"));
  const popup = list.parentElement;
  let options = [];
  let active = 0;

  function expand(open) {
    popup.hidden = !open;
    input.setAttribute("aria-expanded", open);
    if (!open) input.removeAttribute("aria-activedescendant");
  }

  function activate(index) {
    list.children[active]?.setAttribute("aria-selected", false);
    active = (index + options.length) % options.length || 0;
    const option = list.children[active];
    if (!option) return;
    option.setAttribute("aria-selected", true);
    input.setAttribute("aria-activedescendant", option.id);
    option.scrollIntoView({ block: "nearest" });
  }

  function choose(option) {
    expand(false);
    pick(option);
  }

  function offer() {
    const found = suggest(input.value);
    options = found?.options ?? [];
    const row = (option, index) =>
      make(
        "li",
        { role: "option", id: `${list.id}-${index}`, onclick: () => choose(option) },
        make("strong", { dir: "auto" }, option.label),
        make("small", {}, option.tag),
        make("span", {}, option.detail),
      );
    list.replaceChildren(...options.map(row));
    popup.querySelector("p").textContent = found?.note ?? "";
    expand(Boolean(found));
    activate(0);
  }

  input.addEventListener("input", offer);
  input.addEventListener("click", offer);
  input.addEventListener("blur", () => expand(false));
  popup.addEventListener("mousedown", (event) => event.preventDefault()); // or the box would lose the focus
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const accepts = event.key === "Enter" || (event.key === "Tab" && !event.shiftKey && input.value);
    if (step && popup.hidden) offer();
    else if (step) activate(active + step);
    else if (popup.hidden) return;
    else if (event.key === "Escape") expand(false);
    else if (accepts && options.length) choose(options[active]);
    else return;
    event.preventDefault();
  });
  return () => popup.hidden || offer();
}
