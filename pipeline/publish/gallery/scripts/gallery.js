// The whole page, from one view of the project.
import { chosen } from "./address.js";
import { drawFacts } from "./facts.js";
import { drawHeading, drawRecipes, drawTabs } from "./navigation.js";
import { drawAlerts } from "./notices.js";
import { drawAbsence, drawArtifact, manner } from "./stage.js";

export const encodePath = (path) => path.split("/").map(encodeURIComponent).join("/");

// `prefix` leads to the outputs. A live page also gives `attachment(artifact)`, `revision(artifact)` and `run(recipe)`.
export function drawGallery({ recipes, notices }, { prefix, attachment, revision, run }) {
  const { recipe, artifact } = chosen(recipes);
  const open = artifact && prefix + encodePath(`${recipe.name}/${artifact.file}`);
  const links = artifact && {
    open,
    download: artifact.files === 1 && (attachment?.(artifact) ?? open),
    shown: ["page", "pdf"].includes(manner(artifact)),
  };
  drawRecipes(recipes, recipe);
  drawHeading(recipe, artifact, links);
  drawTabs(recipe, artifact);
  drawAlerts(notices, recipe, run);
  drawFacts(recipe, artifact);
  if (artifact) drawArtifact(artifact, links, revision?.(artifact));
  else drawAbsence(recipe, run);
  return recipe;
}
