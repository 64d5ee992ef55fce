// The preview. Those lately seen stay loaded, out of sight, so that each keeps its place.
import { byId, make, redraw, toast } from "./dom.js";
import { builtAt, factList, sizeOf } from "./facts.js";
import { loadFrame } from "./frames.js";
import { prose } from "./prose.js";
import { kindName } from "./words.js";

const MOST_PANES = 8;
const panes = new Map(); // by artifact, the last seen last
let fillAgain;

// How an artifact can be shown in this browser.
export function manner({ kind, excerpt }) {
  // From disk, a sandboxed page may not load its style sheet or pictures.
  if (kind === "html" || (kind === "site" && location.protocol !== "file:")) return "page";
  if (kind === "pdf" && navigator.pdfViewerEnabled) return "pdf";
  return excerpt ? "prose" : "card";
}

function card(artifact, links) {
  const { kind, title, skill, sources, sourceCount, file } = artifact;
  const source =
    sourceCount > 1 ? `${sources[0]} and ${(sourceCount - 1).toLocaleString("en")} more` : sources[0];
  return make(
    "article",
    { class: "card" },
    make("span", { class: `sheet ${kind}`, "aria-hidden": "true" }, kind),
    make("h2", { dir: "auto" }, title || file),
    factList([
      ["Format", kindName(kind)],
      ["Size", sizeOf(artifact)],
      ["Built", builtAt(artifact)],
      ["Skill", skill || "None"],
      ["Source", source],
    ]),
    links.download
      ? make("a", { class: "button primary", href: links.download, download: true }, `Download ${file}`)
      : make("a", { class: "button primary", href: links.open, target: "_blank" }, "Open the site"),
  );
}

function fill(pane, artifact, links) {
  const how = manner(artifact);
  const title = `${artifact.title}, as ${kindName(artifact.kind)}`;
  if (how === "page") loadFrame(pane, links.open, { title, sandboxed: true });
  // Browsers do not run their PDF viewer in a sandbox; it has its own.
  else if (how === "pdf") loadFrame(pane, `${links.open}#navpanes=0&view=FitH`, { title, sandboxed: false });
  else pane.replaceChildren(how === "prose" ? prose(artifact.excerpt) : card(artifact, links));
  if (how === "prose") pane.tabIndex = 0;
}

function bringForward(key) {
  const pane = panes.get(key) ?? byId("stage").appendChild(make("div", { class: "pane" }));
  panes.delete(key);
  panes.set(key, pane);
  for (const [other, each] of panes) {
    each.inert = each !== pane;
    if (panes.size > MOST_PANES && panes.delete(other)) each.remove();
  }
  return pane;
}

// A frame loads the file itself, so it need not wait for the build to end: `revision` moves as soon as that has changed.
export function drawArtifact(artifact, links, revision) {
  const pane = bringForward(artifact.id);
  const version = links.shown ? `${revision} ${links.open}` : artifact.digest;
  fillAgain = () => fill(pane, artifact, links);
  if (pane.dataset.version !== version) fillAgain();
  pane.dataset.version = version;
}

export function drawAbsence(recipe, run) {
  const command = (text) => make("code", {}, text);
  const content = () => {
    if (!recipe)
      return make(
        "p",
        {},
        run ? "Ask for a document above, or add" : "Add",
        " a recipe to ",
        command("recipes/"),
        ".",
      );
    if (recipe.writing || recipe.queued || recipe.making?.length)
      return [make("span", { class: "spinner" }), make("p", {}, "It will open here when it is ready.")];
    const idle = !recipe.failed && recipe.saved;
    return [
      make("p", {}, "This recipe has no file in outputs/."),
      idle &&
        run &&
        make("button", { type: "button", class: "primary", onclick: () => run(recipe.name) }, "Build it"),
      idle && !run && make("p", {}, command(`wikibake build ${recipe.name}`)),
    ];
  };
  redraw(bringForward(""), recipe ?? null, () => make("div", { class: "absence" }, content()));
}

// The page's policy keeps frames on this machine, and leaves one blank that tries to leave.
addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
  if (effectiveDirective !== "frame-src" || !navigator.userActivation.isActive) return;
  fillAgain();
  toast("That link leads to another site. Press Open, and follow it from there.");
});
