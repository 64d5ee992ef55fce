// Which recipe and tab are open. That is kept in the address, so it survives a reload and can be sent on.

const lastKinds = new Map();

export const addressOf = (name, kind) => `#${encodeURIComponent(name)}${kind ? `/${kind}` : ""}`;

export function go(name, kind) {
  location.replace(addressOf(name, kind));
}

export function chosen(recipes) {
  const [name, kind] = location.hash.slice(1).split("/");
  const recipe =
    recipes.find((each) => addressOf(each.name) === `#${name}`) ??
    recipes.find((each) => each.artifacts.length || each.failed) ??
    recipes[0];
  if (!recipe) return {};
  const wanted = kind ?? lastKinds.get(recipe.name);
  const artifact = recipe.artifacts.find((each) => each.kind === wanted) ?? recipe.artifacts[0];
  if (artifact) lastKinds.set(recipe.name, artifact.kind);
  // Or a recipe that is built later, and sorts earlier, would take the reader's place.
  if (artifact && !name) history.replaceState(null, "", addressOf(recipe.name, artifact.kind));
  return { recipe, artifact };
}
