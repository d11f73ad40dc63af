/** The memory task: see a view, wait, and turn the object back to it. */

import { Controls } from "../controls.js";
import { hold, nextFrame } from "../frames.js";
import { element, inputOf, pressed, text } from "../page.js";

const LEAD_IN_MS = 500; // for the eyes to return from the button

/** @param {import("../trials.js").TrialContext} context */
export async function run({ stimulus, settings, viewer, signal }) {
  const enter = (phase, view, prompt = "", hint = "") => {
    viewer.show(view);
    element("trial").dataset.phase = phase;
    element("prompt").textContent = prompt;
    element("hint").textContent = hint;
  };

  enter("ready", null, text("memory_look"));
  const ready = await hold(await nextFrame(signal), LEAD_IN_MS, signal);
  enter("exposure", stimulus.view, text("memory_look"));
  const exposure = await hold(ready.end, settings.exposure_ms, signal);
  enter("blank", null);
  const blank = await hold(exposure.end, settings.blank_ms, signal);
  enter("respond", stimulus.probe, text("memory_turn"), text("memory_controls"));

  const draw = (view) => {
    viewer.show(view);
    element("next").disabled = false;
  };
  const controls = new Controls(element("stage"), stimulus.probe, draw, signal);
  const answeredAt = await pressed(element("next"), { enter: true, signal });
  return {
    view: controls.view,
    exposure_ms: exposure.end - ready.end,
    exposure_frames: exposure.frames,
    blank_ms: blank.end - exposure.end,
    response_ms: Math.max(0, answeredAt - blank.end),
    input: inputOf(controls.devices),
  };
}

/** @param {{hit: boolean, error_deg: number}} feedback */
export function describe({ hit, error_deg }) {
  return text(hit ? "memory_close" : "memory_far", { degrees: Math.round(error_deg) });
}
