/** The end of a visit: closing questions, the debrief, and the way back to the recruiter. */

import { config, element, money, pressed, show, tell, text } from "./page.js";

const FAREWELLS = { completed: "done", left: "done_left", "too fast": "done_too_fast", "kept leaving": "done_kept_leaving" };

/**
 * @param {import("./server.js").Server} server
 * @param {object} session
 * @param {{outcome: string, bonus: string}} progress
 */
export async function finish(server, session, { outcome, bonus }) {
  tell(text("loading"));
  let end = await server.complete();
  if (end.questions) end = await server.complete(await ask(end.questions));

  const sentences = [text(FAREWELLS[outcome] ?? "done_early")];
  if (Number(bonus)) sentences.push(text("done_bonus", { amount: money(bonus, session.currency) }));
  element("done-text").textContent = sentences.join(" ");
  element("debrief").innerHTML = end.debrief; // made safe by the server
  element("code").textContent = end.code;
  element("with-code").hidden = !end.code;
  element("paid-under").hidden = !session.payment_code || session.payment_code === end.code;
  if (end.url) Object.assign(element("exit"), { href: end.url, hidden: false });
  show("done");
}

/** @param {{name: string, text: string, choices: string[]}[]} questions */
async function ask(questions) {
  const fields = questions.map(({ name, text: wording, choices }) => {
    const field = document.createElement(choices.length ? "select" : "textarea");
    if (choices.length) field.append(...["", ...choices].map((choice) => new Option(choice, choice)));
    else Object.assign(field, { rows: 3, maxLength: config.longest_answer });
    const label = Object.assign(document.createElement("label"), { className: "question" });
    element("question-list").appendChild(label).append(wording, field);
    return Object.assign(field, { name });
  });
  show("questions");
  await pressed(element("finish"));
  tell(text("loading"));
  // Neither a NUL nor half of an emoji can be stored, and nobody should be stuck for typing one.
  const storable = (answer) => answer.replace(/[\0\p{Surrogate}]/gu, "");
  return Object.fromEntries(fields.map((field) => [field.name, storable(field.value)]));
}
