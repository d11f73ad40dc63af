/** The end of a visit: closing questions, the debrief, and the way back to the recruiter. */

import { config, element, money, pressedAfresh, show, tell, text } from "./page.js";

const FAREWELLS = { completed: "done", left: "done_left", "too fast": "done_too_fast", "kept leaving": "done_kept_leaving" };

/**
 * @param {import("./server.js").Server} server
 * @param {object} session
 * @param {{outcome: string, bonus: string}} progress
 */
export async function finish(server, session, { outcome, bonus }) {
  tell(text("loading"));
  let end = await server.complete();
  const draft = server.draft("closing answers");
  // Without questions, a draft means that another tab has finished first.
  const answers = end.questions ? await ask(end.questions, draft) : draft.recall();
  if (answers) end = await server.complete(answers);
  draft.keep(null);

  const sentences = [text(FAREWELLS[outcome] ?? (session.is_paid ? "done_early" : "done_early_unpaid"))];
  if (Number(bonus)) sentences.push(text("done_bonus", { amount: money(bonus, session.currency) }));
  element("done-text").textContent = sentences.join(" ");
  element("debrief").innerHTML = end.debrief; // made safe by the server
  element("code").textContent = end.code;
  element("with-code").hidden = !end.code;
  element("paid-under").hidden = !session.payment_code || session.payment_code === end.code;
  if (end.url) Object.assign(element("exit"), { href: end.url, hidden: false });
  show("done");
}

/**
 * @param {{name: string, text: string, choices: string[]}[]} questions
 * @param {import("./storage.js").Draft} draft
 */
async function ask(questions, draft) {
  const fields = questions.map(({ name, text: wording, choices }) => {
    const field = document.createElement(choices.length ? "select" : "textarea");
    if (choices.length) field.append(...["", ...choices].map((choice) => new Option(choice, choice)));
    else Object.assign(field, { rows: 3, maxLength: config.longest_answer });
    const label = Object.assign(document.createElement("label"), { className: "question" });
    element("question-list").appendChild(label).append(wording, field);
    return Object.assign(field, { name, value: draft.recall()?.[name] ?? "" });
  });
  // Neither a NUL nor half of an emoji can be stored, and nobody should be stuck for typing one.
  const storable = (answer) => answer.replace(/[\0\p{Surrogate}]/gu, "");
  const answers = () => Object.fromEntries(fields.map((field) => [field.name, storable(field.value)]));
  element("question-list").oninput = () => draft.keep(answers());
  show("questions");
  await pressedAfresh(element("finish"));
  tell(text("loading"));
  return answers();
}
