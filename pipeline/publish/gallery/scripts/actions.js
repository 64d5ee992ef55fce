// What can be done to the open recipe: saving it, and asking for a change to its text.
import { call, serverForm } from "./api.js";
import { byId, make, redraw, section, toast } from "./dom.js";
import { sessionName } from "./words.js";

const drafts = new Map(); // by recipe

function saving(name, yaml) {
  const save = async () => toast(`Saved as ${(await call("recipes", { recipe: name })).path}`);
  const text = make(
    "details",
    {},
    make("summary", { "data-key": "yaml" }, "Show the recipe"),
    make("pre", { tabindex: 0 }, yaml),
  );
  const why = make("p", { class: "muted" }, "Save it in recipes/, to edit it or build it again later.");
  return section("Recipe", serverForm({}, save, why, text, make("button", {}, "Save recipe")));
}

function revising(name, written) {
  const which = make(
    "select",
    { "aria-label": "Section", "data-key": "section" },
    written.map((each) => make("option", {}, sessionName(each))),
  );
  const oninput = () => drafts.set(name, wish.value);
  const onkeydown = (event) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && wish.form.requestSubmit();
  const box = {
    "aria-label": "The change",
    placeholder: "Shorter, and lead with the cost",
    rows: 2,
    required: true,
    dir: "auto",
    "data-key": "wish",
  };
  const wish = make("textarea", { ...box, oninput, onkeydown }, drafts.get(name));
  const send = async () => {
    const { id, item } = written[which.selectedIndex];
    await call("revise", { recipe: name, session: id, item, message: wish.value });
    drafts.delete(name);
    wish.value = "";
  };
  return section(
    "Ask for a change",
    serverForm(
      {},
      send,
      written.length > 1 && which,
      wish,
      make("button", { "data-key": "revise" }, "Rewrite"),
    ),
  );
}

export function drawActions(recipe, unsaved) {
  const yaml = unsaved.find((each) => each.recipe === recipe?.name)?.yaml;
  const changeable = recipe && (recipe.saved || yaml) ? recipe.sessions : [];
  const written = changeable
    .filter((each) => ["written", "stale"].includes(each.state))
    .map(({ id, item }) => ({ id, item }));
  redraw(byId("actions"), [recipe?.name, yaml, written], () => [
    yaml && saving(recipe.name, yaml),
    written.length > 0 && revising(recipe.name, written),
  ]);
}
