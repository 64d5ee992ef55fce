// Beside the preview: why it was built, from what, with which warnings, and at what cost.
import { badge, byId, make, redraw, section } from "./dom.js";
import { noticeList, remarks } from "./notices.js";
import { checked, cost, count, moment, size } from "./words.js";

const SESSIONS_UNFOLDED = 5;
const STATES = { stale: ["warning", "Stale"], failed: ["error", "Failed"], waiting: ["waiting", "Waiting"] };

export function factList(rows) {
  const given = rows.filter(([, value]) => value);
  return make(
    "dl",
    {},
    given.map(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]),
  );
}

export const builtAt = (artifact) =>
  make("time", { datetime: artifact.createdAt }, moment(artifact.createdAt));

export const sizeOf = ({ sizeBytes, files }) =>
  size(sizeBytes) + (files > 1 ? ` in ${count(files, "file")}` : "");

export function drawFacts(recipe, artifact) {
  const inputs = [artifact && { ...artifact, excerpt: null }, recipe?.notices, recipe?.sessions];
  redraw(
    byId("facts"),
    inputs,
    () =>
      recipe && [
        artifact && lastBuild(artifact),
        warnings(recipe),
        sessions(recipe),
        artifact && sources(artifact),
      ],
  );
}

function lastBuild(artifact) {
  const rows = [
    ["Why", artifact.reason],
    ["When", builtAt(artifact)],
    ["Size", sizeOf(artifact)],
    ["Skill", artifact.skill],
  ];
  return section("Last built", factList(rows));
}

function warnings(recipe) {
  const notices = remarks(recipe);
  return (
    notices.length > 0 &&
    section(notices.some((each) => each.severity === "warning") ? "Warnings" : "Notes", noticeList(notices))
  );
}

function sessions(recipe) {
  if (!recipe.sessions.length) return null;
  const item = (each) =>
    make(
      "li",
      {},
      make("p", {}, make("strong", {}, each.id), STATES[each.state] && badge(...STATES[each.state])),
      each.item && make("p", {}, each.item),
      make("p", { class: "muted" }, [each.model, cost([each])].filter(Boolean).join(" · ")),
      make("p", { class: "muted" }, checked(each.checks)),
      each.reason && make("p", { class: "muted" }, `Why: ${each.reason}`),
    );
  const totals = {};
  for (const [key, number] of recipe.sessions.flatMap((each) => Object.entries(each.checks)))
    totals[key] = (totals[key] ?? 0) + number;
  const list = make("ul", { class: "sessions" }, recipe.sessions.map(item));
  const many = recipe.sessions.length;
  return section(
    "Sessions",
    many > 1 &&
      factList([
        ["Cost", cost(recipe.sessions)],
        ["Checks", checked(totals)],
      ]),
    many > SESSIONS_UNFOLDED
      ? make("details", {}, make("summary", { "data-key": "sessions" }, count(many, "session")), list)
      : list,
  );
}

function sources({ sources: paths, sourceCount }) {
  const more = sourceCount - paths.length;
  const items = [...paths, ...(more ? [`and ${more.toLocaleString("en")} more`] : [])];
  return (
    items.length > 0 &&
    section(
      "Sources",
      make(
        "ul",
        { class: "paths" },
        items.map((path) => make("li", {}, path)),
      ),
    )
  );
}
