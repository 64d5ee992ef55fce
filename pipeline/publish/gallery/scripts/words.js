// Figures and names as people say them.

const KINDS = {
  pdf: "PDF",
  docx: "Word",
  pptx: "PowerPoint",
  xlsx: "Excel",
  html: "HTML",
  site: "Site",
  wiki: "Wiki pages",
  md: "Markdown",
};

// By their names in the lock: what is counted, and what became of it.
const CHECKS = {
  citations: ["citation", "checked"],
  repairs: ["draft", "sent back"],
  left_out: ["claim", "left out"],
  marked: ["claim", "marked as unverified"],
  read_in_pictures: ["claim", "read in a picture"],
  sentences_removed: ["sentence", "removed"],
};

export const kindName = (kind) => KINDS[kind] ?? kind;

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const sessionName = ({ id, item }) => (item ? `${id} (${item})` : id);

export function size(bytes) {
  if (bytes < 1000) return count(bytes, "byte");
  return bytes < 999_500 ? `${Math.round(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export const moment = (iso) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function cost(sessions) {
  const total = (key) => sessions.reduce((sum, each) => sum + (each[key] ?? 0), 0);
  const tokens = count(total("tokens"), "token");
  if (sessions.every((each) => each.dollars === null)) return tokens;
  const dollars = total("dollars");
  const partly = sessions.some((each) => each.dollars === null && each.tokens) ? "at least " : "";
  return `${tokens}, ${partly}$${dollars.toFixed(dollars >= 0.1 || !dollars ? 2 : 4)}`;
}

export function checked(checks) {
  const done = Object.entries(CHECKS).filter(([key]) => checks[key]);
  return done.map(([key, [noun, fate]]) => `${count(checks[key], noun)} ${fate}`).join(", ");
}
