/** The word-list task: type words that describe views. */

import { element, pressed, text } from "/static/page.js";

export const untimed = true;

// A comma between two digits is part of a number, as in "1,5 turns".
const WORD = /(\d,(?=\d)|[^\x00-\x1f,;，、；])+/g;

/** @param {import("/static/trials.js").TrialContext} context */
export async function run({ stimulus, settings, draft, signal }) {
  const list = Object.assign(document.createElement("textarea"), { id: "list", rows: 10 });
  list.value = draft.recall() ?? "";
  list.setAttribute("aria-labelledby", "prompt");
  list.setAttribute("aria-describedby", "hint");
  list.setAttribute("autocapitalize", "off");
  element("panel").replaceChildren(list);
  element("prompt").textContent = text("words_question");
  element("trial").dataset.phase = "respond";

  const typed = () => {
    // Half an emoji would not be valid JSON.
    const whole = new TextDecoder().decode(new TextEncoder().encode(list.value));
    return (whole.match(WORD) ?? [])
      .map((word) => word.replace(/[\s\x85]+/g, " ").trim())
      .filter((word) => /[\p{L}\p{N}]/u.test(word));
  };
  list.oninput = () => {
    draft.keep(list.value);
    const words = typed();
    const count = new Set(words.map((word) => word.toLowerCase())).size;
    const tooLong =
      words.length > stimulus.most_words ||
      words.some((word) => word.length > stimulus.most_characters);
    element("hint").textContent = tooLong
      ? text("words_too_long", stimulus)
      : text("words_count", { count, least: settings.min_words });
    element("trial").classList.toggle("too-long", tooLong);
    element("next").disabled = tooLong || count < settings.min_words;
  };
  list.oninput();
  list.focus();

  const since = performance.now();
  const answeredAt = await pressed(element("next"), { signal });
  list.disabled = true;
  return { words: typed(), response_ms: Math.max(0, answeredAt - since), input: "keyboard" };
}
