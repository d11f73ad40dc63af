/** The naming task: choose the word that best describes a view. */

import { hold, nextFrame } from "/static/frames.js";
import { element, inputOf, pressed, text } from "/static/page.js";

const GAP_MS = 250; // so that one view is not seen to turn into the next

/** @param {import("/static/trials.js").TrialContext} context */
export async function run({ stimulus, setup, viewer, signal }) {
  const words = document.createElement("fieldset");
  words.id = "choices";
  words.setAttribute("aria-labelledby", "prompt");
  const choices = setup.words.map((word) => {
    const choice = Object.assign(document.createElement("input"), { type: "radio", name: "word" });
    words.appendChild(document.createElement("label")).append(choice, word);
    return choice;
  });
  words.disabled = true;
  element("panel").replaceChildren(words);
  element("prompt").textContent = text("naming_question");
  element("trial").dataset.phase = "blank";

  const { end } = await hold(await nextFrame(signal), GAP_MS, signal);
  viewer.show(stimulus.view);
  element("trial").dataset.phase = "respond";
  words.disabled = false;

  const devices = new Set();
  words.onpointerdown = (event) => devices.add(event.pointerType || "mouse");
  words.onchange = () => (element("next").disabled = false);
  const answeredAt = await pressed(element("next"), { enter: true, signal });
  words.disabled = true;
  return {
    word: setup.words[choices.findIndex((choice) => choice.checked)],
    response_ms: Math.max(0, answeredAt - end),
    input: inputOf(devices),
  };
}
