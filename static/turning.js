/** The part of a trial in which the participant turns the object. */

import { Controls } from "./controls.js";
import { element, inputOf, pressed } from "./page.js";

/**
 * @param {import("./viewer.js").Viewer} viewer
 * @param {import("./quaternion.js").View} probe Where turning begins.
 * @param {number} since The time from which the response is timed.
 * @param {AbortSignal} signal
 * @returns {Promise<{view: number[], response_ms: number, input: string}>}
 */
export async function turnUntilNext(viewer, probe, since, signal) {
  viewer.show(probe);
  element("trial").dataset.phase = "respond";
  const draw = (view) => {
    viewer.show(view);
    element("next").disabled = false;
  };
  const controls = new Controls(element("stage"), probe, draw, signal);
  const answeredAt = await pressed(element("next"), { enter: true, signal });
  return {
    view: controls.view,
    response_ms: Math.max(0, answeredAt - since),
    input: inputOf(controls.devices),
  };
}
