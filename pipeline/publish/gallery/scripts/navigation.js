// The list of recipes, and the open one's heading and tabs.
import { addressOf, go } from "./address.js";
import { byId, make, redraw } from "./dom.js";
import { standing } from "./notices.js";
import { kindName } from "./words.js";

byId("skip").addEventListener("click", () => document.querySelector("main").focus());

export function drawRecipes(recipes, open) {
  const entries = recipes.map((recipe) => ({
    name: recipe.name,
    mark: standing(recipe),
    kinds: recipe.artifacts.map((each) => kindName(each.kind)).join(" · ") || "No outputs",
  }));
  const item = ({ name, mark, kinds }) => {
    const link = { href: addressOf(name), "data-key": name, "aria-current": name === open?.name && "page" };
    return make("li", {}, make("a", link, make("strong", {}, name), mark, make("small", {}, kinds)));
  };
  const inputs = entries.map((each) => [each.name, each.kinds, each.mark?.textContent]);
  redraw(
    byId("recipes"),
    [inputs, open?.name],
    () => entries.length > 0 && [make("h2", {}, "Recipes"), make("ul", {}, entries.map(item))],
  );
  reveal(byId("recipes"), open && `${open.name} ${standing(open)?.textContent}`);
}

export function drawHeading(recipe, artifact, links) {
  const title = artifact?.title || recipe?.name || "Nothing here yet";
  document.title = `${title} · wikibake`;
  redraw(byId("heading"), [title, links], () => [
    make("h1", { dir: "auto" }, title),
    links?.shown &&
      make("a", { class: "button", href: links.open, target: "_blank", "data-key": "open" }, "Open"),
    links?.download &&
      make(
        "a",
        { class: "button", href: links.download, download: true, "data-key": "download" },
        "Download",
      ),
  ]);
}

export function drawTabs(recipe, artifact) {
  const kinds = recipe?.artifacts.map((each) => each.kind) ?? [];
  const making = recipe?.making ?? [];
  const step = (event) => {
    const at = kinds.indexOf(event.target.dataset.key);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % kinds.length, Home: 0, End: -1 }[event.key];
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    byId(`tab-${kinds.at(to)}`).focus();
    go(recipe.name, kinds.at(to));
  };
  const tab = (kind) => {
    const selected = kind === artifact.kind;
    const attributes = {
      type: "button",
      role: "tab",
      id: `tab-${kind}`,
      "data-key": kind,
      "aria-controls": "stage",
    };
    const state = { "aria-selected": String(selected), tabindex: selected ? 0 : -1 };
    return make("button", { ...attributes, ...state, onclick: () => go(recipe.name, kind) }, kindName(kind));
  };
  redraw(
    byId("tabs"),
    [recipe?.name, kinds, artifact?.kind],
    () =>
      artifact && make("div", { role: "tablist", "aria-label": "Formats", onkeydown: step }, kinds.map(tab)),
  );
  for (const kind of kinds) byId(`tab-${kind}`).classList.toggle("making", making.includes(kind));
  reveal(byId("tabs"), `${recipe?.name}/${artifact?.kind}`);
}

// Scroll a list to its current entry, once for each, and without moving the page as scrollIntoView would.
function reveal(list, key) {
  const current = list.querySelector('[aria-current], [aria-selected="true"]');
  if (!current || list.dataset.revealed === key) return;
  list.dataset.revealed = key;
  const [outer, inner] = [list, current].map((each) => each.getBoundingClientRect());
  const beyond = (start, end) =>
    Math.min(0, inner[start] - outer[start] - 16) || Math.max(0, inner[end] - outer[end] + 16);
  list.scrollBy(beyond("left", "right"), beyond("top", "bottom"));
}
