/** One trial: see a dot, wait, and put it back. */

import { hold, nextFrame } from "/static/frames.js";
import { element, pressed, text } from "/static/page.js";

export async function run({ stimulus, settings, signal }) {
  const shape = Object.assign(document.createElement("div"), { id: "shape", className: settings.shape });
  const dot = Object.assign(document.createElement("div"), { id: "dot" });
  const showDot = ({ x, y }) => {
    Object.assign(dot.style, { left: `${50 + 50 * x}%`, top: `${50 - 50 * y}%` });
    shape.append(dot);
  };
  const enter = (phase, prompt) => {
    element("trial").dataset.phase = phase;
    element("prompt").textContent = text(prompt);
    element("hint").textContent = "";
  };

  element("panel").replaceChildren(shape);
  const start = await nextFrame(signal);
  enter("exposure", "dot_look");
  showDot(stimulus);
  const exposure = await hold(start, settings.exposure_ms, signal);
  dot.remove();
  const blank = await hold(exposure.end, settings.blank_ms, signal);

  enter("respond", "dot_place");
  let answer;
  const place = (event) => {
    const box = shape.getBoundingClientRect();
    const share = (pixels) => Math.min(Math.max(pixels / box.width, 0), 1);
    const x = 2 * share(event.clientX - box.left) - 1;
    const y = 1 - 2 * share(event.clientY - box.top);
    answer = { x, y, input: event.pointerType || "mouse" };
    showDot(answer);
    element("next").disabled = false;
  };
  shape.addEventListener("pointerdown", place, { signal });
  const answeredAt = await pressed(element("next"), { enter: true, signal });
  return { ...answer, response_ms: Math.max(0, answeredAt - blank.end) };
}

export function describe({ hit }) {
  return text(hit ? "dot_close" : "dot_far");
}
