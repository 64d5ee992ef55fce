// What the open recipe's sessions are doing, step by step.
import { byId, make, redraw, section } from "./dom.js";
import { count } from "./words.js";

const STEPS_SHOWN = 40;
const ENDINGS = ["written", "failed", "waiting"];
const STEP_WORDS = {
  started: () => "Started",
  calling: (model) => `Asking ${model}`,
  "failed try": (model) => `${model} failed`,
  tool: (name) => make("code", {}, name),
  written: () => "Written",
  failed: () => "Failed",
  waiting: () => "Waiting",
};

// A tool's arguments come as JSON.
function plainly({ kind, detail }) {
  if (kind !== "tool") return detail;
  try {
    return Object.values(JSON.parse(detail))
      .map((value) => (typeof value === "string" ? value : JSON.stringify(value)))
      .join(", ");
  } catch {
    return detail;
  }
}

function latestRun(name, all, writing) {
  const steps = all.slice(
    Math.max(
      0,
      all.findLastIndex((each) => each.kind === "started"),
    ),
  );
  const { kind, tokens } = steps.at(-1);
  const running = writing && !ENDINGS.includes(kind);
  const row = (step) =>
    make(
      "li",
      { "data-kind": step.kind },
      STEP_WORDS[step.kind](step.subject),
      make("span", { class: "muted" }, plainly(step).slice(0, 300)),
    );
  const title = [
    running && make("span", { class: "spinner" }),
    make("strong", {}, name),
    make("small", {}, tokens ? count(tokens, "token") : ""),
  ];
  const list = make(
    "ol",
    { class: "steps" },
    steps
      .filter((each) => each.kind in STEP_WORDS)
      .slice(-STEPS_SHOWN)
      .map(row),
  );
  // A session that has ended folds away, so that the rest stay in view.
  if (running) return make("div", { class: "run" }, make("p", {}, title), list);
  return make("details", { class: "run" }, make("summary", { "data-key": name }, title), list);
}

export function drawActivity(activity, recipe) {
  const steps = activity.filter((each) => each.session.startsWith(`${recipe?.name}/`));
  redraw(byId("activity"), [steps, recipe?.writing], () => {
    const runs = [...Map.groupBy(steps, (each) => each.session.slice(recipe.name.length + 1))];
    return (
      runs.length > 0 &&
      section(
        "Activity",
        runs.map(([name, all]) => latestRun(name, all, recipe.writing)),
      )
    );
  });
}
