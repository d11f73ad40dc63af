/** The canonical-view task: turn the object to its best or most typical view. */

import { element, text } from "../page.js";
import { turnUntilNext } from "../turning.js";

export const untimed = true;

/** @param {import("../trials.js").TrialContext} context */
export function run({ stimulus, viewer, signal }) {
  element("prompt").textContent = text("canonical_question");
  element("hint").textContent = text("canonical_controls");
  return turnUntilNext(viewer, stimulus.probe, performance.now(), signal);
}
