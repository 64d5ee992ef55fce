// A session's questions, as a form.
import { call, serverForm } from "./api.js";
import { byId, make } from "./dom.js";

const forms = new Map(); // by session, kept with what has been typed for as long as the questions stand

function choices({ type, options, other }, name) {
  const control = (value) => make("input", { type: type === "single" ? "radio" : "checkbox", name, value });
  const rows = options.map((option) => make("label", { dir: "auto" }, control(option), option));
  if (!other) return rows;
  const tick = control("");
  const oninput = ({ target }) => {
    tick.value = target.value;
    tick.checked = Boolean(target.value.trim());
  };
  const own = make("input", { type: "text", "aria-label": "Your own answer", dir: "auto", oninput });
  return [...rows, make("div", { class: "other" }, make("label", {}, tick, "Other:"), own)];
}

function field(question, index) {
  const name = `q${index}`;
  const text =
    question.type === "text" &&
    make("textarea", { name, rows: 2, dir: "auto", "aria-label": question.question });
  const any = question.type === "multiple" && make("small", {}, " Choose any");
  return make(
    "fieldset",
    {},
    make("legend", { dir: "auto" }, question.question, any),
    text || choices(question, name),
  );
}

function questionForm(questions) {
  const send = async () => {
    const data = new FormData(form);
    const answers = questions.map(({ path, key }, index) => ({
      path,
      key,
      answer: data.getAll(`q${index}`).filter((each) => each.trim()),
    }));
    const open = answers.findIndex((each) => !each.answer.length);
    if (open >= 0) {
      form.querySelector(`[name=q${open}]`).focus();
      throw new Error(`This needs an answer: ${questions[open].question}`);
    }
    await call("answers", { answers });
  };
  const title = make("h2", {}, `${questions[0].session} asks`);
  const form = serverForm(
    { class: "questions" },
    send,
    title,
    questions.map(field),
    make("button", { class: "primary" }, "Answer and continue"),
  );
  return form;
}

export function drawQuestions(questions, recipe) {
  const asked = new Map(
    [...Map.groupBy(questions, (each) => each.path).values()].map((group) => [JSON.stringify(group), group]),
  );
  for (const [key, form] of forms) if (!asked.has(key) && forms.delete(key)) form.remove();
  for (const [key, group] of asked) {
    if (!forms.has(key)) forms.set(key, byId("forms").appendChild(questionForm(group)));
    forms.get(key).hidden = group[0].recipe !== recipe?.name;
  }
}
