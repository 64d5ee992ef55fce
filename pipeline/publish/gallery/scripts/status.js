// The line that says what the server is doing, or that it is gone.
import { byId } from "./dom.js";
import { hasFailed, staleSessions } from "./notices.js";
import { count } from "./words.js";

function shareDone({ label, done, total }) {
  if (total > 1000) return `${label}: ${Math.floor((100 * done) / total)}%`;
  return total > 1 ? `${label}: ${done} of ${total} done` : label;
}

function summary({ recipes, notices }, progress) {
  const having = (test) => recipes.filter(test).length;
  const share = progress && shareDone(progress);
  if (having((each) => each.writing)) return ["busy", share || "Writing"];
  if (having((each) => each.making.length)) return ["busy", share || "Building"];
  if (notices.length) return ["error", "Stopped"];
  if (having(hasFailed)) return ["error", `${count(having(hasFailed), "recipe")} failed`];
  if (having((each) => each.asking)) return ["waiting", "Waiting for you"];
  const behind = having((each) => each.failed || staleSessions(each).length);
  return behind ? ["warning", `${count(behind, "recipe")} to run`] : ["good", "Up to date"];
}

export function drawStatus(view, progress, connected) {
  const [tone, text] = connected ? summary(view, progress) : ["error", "Disconnected"];
  const line = byId("status");
  line.className = tone;
  if (line.textContent !== text) line.textContent = text;
  byId("lost").hidden = connected;
}
