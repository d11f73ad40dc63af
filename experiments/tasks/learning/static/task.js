/** The learning task: study some of the last person's words, then name the whole domain. */

import { element, inputOf, text } from "/static/page.js";

export const untimed = true;

const GAP_MS = 200; // so that one item is not seen to turn into the next
const LOOK_MS = 300; // Nobody names a picture sooner, so such a press was meant for the one before.
const SVG = "http://www.w3.org/2000/svg";

const make = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);

/** @param {import("/static/trials.js").TrialContext} context */
export async function run({ stimulus, settings, setup, draft, signal }) {
  const { words, examples, training, order } = stimulus;
  let work = draft.recall() ?? { steps: 0, labels: [], label_ms: [], ms: 0, devices: [] };

  const picture = (item) => (settings.domain === "color" ? chip(settings.colors[item]) : circle(...setup.circles[item]));
  const shown = make("div", { id: "item" });
  const buttons = words.map((word) => make("button", { textContent: word, className: "quiet" }));
  const choices = make("div", { id: "labels" });
  choices.append(...stimulus.word_order.map((word) => buttons[word]));
  element("panel").replaceChildren(shown, choices);
  element("trial").classList.add(settings.domain);
  if (settings.examples_in_view) element("panel").append(gallery(stimulus, picture));

  while (work.steps < training.length + order.length) {
    const studying = work.steps < training.length;
    const [done, total] = studying ? [work.steps, training.length] : [work.steps - training.length, order.length];
    const [item, taught] = studying ? examples[training[done]] : [order[done], null];
    element("count").textContent = text(studying ? "learning_example" : "learning_item", { number: done + 1, total });
    Object.assign(element("progress"), { max: training.length + order.length, value: work.steps });
    element("trial").dataset.phase = "blank";
    shown.replaceChildren();
    await new Promise((resolve) => setTimeout(resolve, GAP_MS));

    shown.append(picture(item));
    element("prompt").textContent = studying ? text("learning_taught", { word: words[taught] }) : text("learning_question");
    element("hint").textContent = text(studying ? "learning_copy" : "learning_choose");
    const since = performance.now();
    await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
    element("trial").dataset.phase = studying ? "study" : "respond";
    const { word, device } = await choice(buttons, taught, signal);
    const ms = Math.round(performance.now() - since);
    const latest = draft.recall();
    if (latest?.steps > work.steps) {
      work = latest; // Another tab has gone further.
      continue;
    }
    if (!studying) [work.labels[item], work.label_ms[item]] = [word, ms];
    Object.assign(work, { steps: work.steps + 1, ms: work.ms + ms, devices: [...new Set([...work.devices, device])] });
    draft.keep(work);
  }
  shown.replaceChildren();
  return { labels: work.labels, label_ms: work.label_ms, response_ms: work.ms, input: inputOf(new Set(work.devices)) };
}

/**
 * Wait for a word's button, or its first letter if no other word has that.
 * @param {HTMLButtonElement[]} buttons
 * @param {number | null} only The one word that will do.
 * @param {AbortSignal} signal
 */
function choice(buttons, only, signal) {
  const over = new AbortController();
  const options = { signal: over.signal };
  return new Promise((resolve, reject) => {
    const choose = (word, device) => (only ?? word) === word && resolve({ word, device });
    signal.addEventListener("abort", () => reject(signal.reason), options);
    buttons.forEach((button, word) => {
      button.addEventListener("click", (event) => choose(word, event.detail ? event.pointerType || "mouse" : "keyboard"), options);
    });
    const onKey = (event) => {
      if (event.repeat) return event.preventDefault();
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const begun = buttons.filter((button) => [...button.textContent][0].toLowerCase() === event.key.toLowerCase());
      if (begun.length === 1) choose(buttons.indexOf(begun[0]), "keyboard");
    };
    addEventListener("keydown", onKey, options);
  }).finally(() => over.abort());
}

/** The examples, under their words. */
function gallery({ words, word_order, examples }, picture) {
  const list = make("dl", { id: "examples" });
  for (const word of word_order) {
    const items = examples.filter((example) => example[1] === word).map(([item]) => picture(item));
    list.appendChild(make("dt")).append(words[word]);
    list.appendChild(make("dd")).append(...items);
  }
  return list;
}

const chip = (color) => drawing({ d: "M-.6-.6H.6V.6H-.6Z", fill: color, class: "chip" });

function circle(radius, angle) {
  const [x, y] = [radius * Math.cos(angle), radius * Math.sin(angle)];
  const half = `A${radius} ${radius} 0 0 0`;
  return drawing({ d: `M0 0L${x} ${y}${half} ${-x} ${-y}${half} ${x} ${y}`, class: "outline" });
}

function drawing(attributes) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "-1 -1 2 2");
  const path = svg.appendChild(document.createElementNS(SVG, "path"));
  for (const [name, value] of Object.entries(attributes)) path.setAttribute(name, value);
  return svg;
}
