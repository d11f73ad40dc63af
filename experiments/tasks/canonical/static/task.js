/** The canonical-view task: turn the object to its best or most typical view. */

import { element, text } from "/static/page.js";
import { turnUntilNext } from "/static/turning.js";

export const turnable = true;
export const untimed = true;

/** @param {import("/static/trials.js").TrialContext} context */
export function run({ stimulus, viewer, signal }) {
  element("prompt").textContent = text("canonical_question");
  element("hint").textContent = text("canonical_controls");
  return turnUntilNext(viewer, stimulus, performance.now(), signal);
}
