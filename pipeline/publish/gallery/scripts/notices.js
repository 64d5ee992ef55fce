// What needs the reader's attention: above the preview if it holds a recipe up, else beside it.
import { badge, byId, make, redraw } from "./dom.js";
import { count, sessionName } from "./words.js";

const MOST_NOTICES = 50;

export const staleSessions = (recipe) => recipe.sessions.filter((each) => each.state === "stale");

const withSeverity = (notices, ...severities) => notices.filter((each) => severities.includes(each.severity));

// That a session is stale has a banner of its own.
export const remarks = (recipe) =>
  withSeverity(recipe.notices, "warning", "note").filter((each) => !/ is stale: /.test(each.message));

const isWaiting = (notice) => notice.severity === "waiting";

// A recipe that only waits, for an answer or a model, is held up too, but by no mistake.
export const hasFailed = (recipe) =>
  recipe.failed && (withSeverity(recipe.notices, "error").length > 0 || !recipe.notices.some(isWaiting));

// The one thing most worth knowing of a recipe.
export function standing(recipe) {
  const warnings = withSeverity(remarks(recipe), "warning").length;
  if (recipe.asking) return badge("waiting", "Question");
  if (recipe.writing) return badge("busy", "Writing");
  if (hasFailed(recipe)) return badge("error", "Failed");
  if (recipe.failed) return badge("waiting", "Waiting");
  if (staleSessions(recipe).length) return badge("warning", "Stale");
  return warnings ? badge("warning", count(warnings, "warning")) : null;
}

// Messages put commands and keys in backticks.
const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? make("code", {}, part) : part));

export function noticeList(notices) {
  const item = ({ severity, path, line, message, hint }) =>
    make(
      "li",
      { class: severity },
      path && make("code", { class: "where" }, line ? `${path}:${line}` : path),
      make("p", {}, withCode(message)),
      hint && make("p", { class: "muted" }, withCode(hint)),
    );
  const more = notices.length - MOST_NOTICES;
  return make(
    "ul",
    { class: "notices" },
    notices.slice(0, MOST_NOTICES).map(item),
    more > 0 && make("li", {}, `and ${more} more`),
  );
}

function banner(tone, title, body, button) {
  return make("div", { class: `alert ${tone}` }, make("div", {}, make("h2", {}, title), body), button);
}

// `run(recipe, download)` is given only where a server can run sessions.
export function drawAlerts(general, recipe, run) {
  const inputs = recipe && { ...recipe, artifacts: recipe.artifacts.length, making: null };
  redraw(byId("alerts"), [general, inputs], () => {
    const stopped = general.length > 0 && banner("error", "The build stopped", noticeList(general));
    return [stopped, recipe && !recipe.writing && recipeAlerts(recipe, run)];
  });
}

function recipeAlerts(recipe, run) {
  const button = (label, download = false) =>
    run &&
    make("button", { type: "button", "data-key": label, onclick: () => run(recipe.name, download) }, label);
  const kept = recipe.artifacts.length ? " This is the last good one." : "";
  if (hasFailed(recipe)) {
    const errors = withSeverity(recipe.notices, "error");
    const retry = recipe.sessions.some((each) => each.state === "failed") && button("Try again");
    return banner(
      "error",
      `The build failed.${kept}`,
      noticeList(errors.length ? errors : remarks(recipe)),
      retry,
    );
  }
  if (recipe.asking) return null;
  if (recipe.failed) {
    const waits = recipe.notices.filter(isWaiting);
    const absent = waits.some((each) => each.message.includes("not downloaded"));
    return banner(
      "waiting",
      "Waiting to be written",
      noticeList(waits),
      absent ? button("Download the model and run", true) : button("Run sessions"),
    );
  }
  const stale = staleSessions(recipe);
  if (!stale.length) return null;
  const more = stale.length > 1 ? ` (and ${stale.length - 1} more)` : "";
  const why = make("p", {}, `${sessionName(stale[0])}: ${stale[0].reason}${more}`);
  const title = `${count(stale.length, "stale session")}. This is the text as last written.`;
  return banner("warning", title, why, button(stale.length > 1 ? "Run sessions" : "Run session"));
}
