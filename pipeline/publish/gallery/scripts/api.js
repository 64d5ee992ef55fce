// Calls to the server that `watch` runs.
import { make } from "./dom.js";

// With a body, a POST. A refusal is thrown, in the server's words.
export async function call(route, body) {
  const request = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const reply = await fetch(`/api/${route}`, request)
    .then((response) => response.json())
    .catch(() => ({
      ok: false,
      error: "wikibake watch does not answer",
      hint: "start it again, and this page will reconnect",
    }));
  if (reply.ok === false) throw Object.assign(new Error(reply.error), reply);
  return reply;
}

const sending = new WeakSet();

// Do a form's work, once however often it is pressed, and put any refusal in its `.refusal`.
export async function submitting(form, work) {
  if (sending.has(form)) return;
  const refusal = form.querySelector(".refusal");
  sending.add(form);
  refusal.replaceChildren();
  try {
    await work();
  } catch (error) {
    refusal.append(error.message, error.hint ? make("span", { class: "muted" }, error.hint) : "");
  } finally {
    sending.delete(form);
  }
}

export function serverForm(attributes, work, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submitting(event.target, work);
  };
  return make(
    "form",
    { ...attributes, onsubmit },
    ...children,
    make("p", { class: "refusal", role: "alert" }),
  );
}
