/** The memory task: see a view, wait, and turn the stimulus back to it. */

import { hold, nextFrame } from "/static/frames.js";
import { element, text } from "/static/page.js";
import { turnUntilNext } from "/static/turning.js";

export const turnable = true;

const LEAD_IN_MS = 500; // for the eyes to return from the button

/** @param {import("/static/trials.js").TrialContext} context */
export async function run({ stimulus, settings, viewer, signal }) {
  const enter = (phase, view, prompt = "") => {
    viewer.show(view);
    element("trial").dataset.phase = phase;
    element("prompt").textContent = prompt;
    element("hint").textContent = "";
  };

  let timing = { exposure_ms: 0, exposure_frames: 0, blank_ms: 0 };
  enter("ready", null, settings.matching ? "" : text("memory_look"));
  if (settings.matching) showTarget(viewer);
  let { end } = await hold(await nextFrame(signal), LEAD_IN_MS, signal);
  if (settings.matching) {
    viewer.show(stimulus.view);
    showTarget(viewer);
  } else {
    enter("exposure", stimulus.view, text("memory_look"));
    const exposure = await hold(end, settings.exposure_ms, signal);
    enter("blank", null);
    const blank = await hold(exposure.end, settings.blank_ms, signal);
    timing = {
      exposure_ms: exposure.end - end,
      exposure_frames: exposure.frames,
      blank_ms: blank.end - exposure.end,
    };
    end = blank.end;
  }
  element("prompt").textContent = text(settings.matching ? "memory_match" : "memory_turn");
  element("hint").textContent = text("memory_controls");
  return { ...(await turnUntilNext(viewer, stimulus, end, signal)), ...timing };
}

/**
 * For the matching control: keep a copy, beside the stage, of what the viewer has just drawn.
 * @param {import("/static/trials.js").Viewer} viewer
 */
function showTarget(viewer) {
  const { width, height } = viewer.canvas;
  const copy = Object.assign(document.createElement("canvas"), { id: "target", width, height });
  copy.getContext("2d").drawImage(viewer.canvas, 0, 0);
  element("panel").replaceChildren(copy);
  element("trial").classList.add("matching");
}

/** @param {{hit: boolean, error_deg: number}} feedback */
export function describe({ hit, error_deg }) {
  // A miss is rounded up, so that it never reads as the margin itself.
  const degrees = hit ? Math.round(error_deg) : Math.ceil(error_deg);
  return text(hit ? "memory_close" : "memory_far", { degrees });
}
