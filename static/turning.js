/** The part of a trial in which the participant turns the stimulus. */

import { element, inputOf, pressed } from "./page.js";

/**
 * @param {import("./trials.js").Viewer} viewer
 * @param {{probe: number[]}} stimulus With the view at which turning begins.
 * @param {number} since The time from which the response is timed.
 * @param {AbortSignal} signal
 * @returns {Promise<{view: number[], response_ms: number, input: string}>}
 */
export async function turnUntilNext(viewer, stimulus, since, signal) {
  const allowNext = () => (element("next").disabled = false);
  const controls = viewer.startControls(element("stage"), stimulus, allowNext, signal);
  element("trial").dataset.phase = "respond";
  const answeredAt = await pressed(element("next"), { enter: true, signal });
  return {
    view: controls.view,
    response_ms: Math.max(0, answeredAt - since),
    input: inputOf(controls.devices),
  };
}
