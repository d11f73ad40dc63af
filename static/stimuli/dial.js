/** What hues and orientations share: a flat picture, and setting one angle. */

import { turnByKeys } from "../keys.js";

export const DEGREE = Math.PI / 180;
const KEYS = { arrowleft: 1, arrowup: 1, arrowright: -1, arrowdown: -1 };
const DEAD_CENTRE = 0.08; // of the stage's radius. There, a pointer has no clear direction.

/**
 * Returns a function that draws a picture, and draws it again whenever the canvas changes size.
 * A picture's coordinates run from -1 to 1, with y up, so its angles go anticlockwise.
 * @param {HTMLCanvasElement} canvas
 * @param {string} background
 * @returns {(picture?: (pen: CanvasRenderingContext2D) => void) => void}
 */
export function flatDisplay(canvas, background) {
  const pen = canvas.getContext("2d", { alpha: false, colorSpace: "srgb" });
  let shown;
  const draw = (picture) => {
    shown = picture;
    const size = Math.round(canvas.clientWidth * Math.min(devicePixelRatio, 2)) || 1;
    if (canvas.width !== size || canvas.height !== size) canvas.width = canvas.height = size;
    pen.setTransform(size / 2, 0, 0, -size / 2, size / 2, size / 2);
    pen.fillStyle = background;
    pen.fillRect(-1, -1, 2, 2);
    picture?.(pen);
  };
  new ResizeObserver(() => draw(shown)).observe(canvas);
  return draw;
}

/**
 * Let the participant set an angle: by pointing, with a mouse or a finger, or by the arrow keys.
 * @param {HTMLElement} stage
 * @param {object} dial
 * @param {number} dial.start The angle at which the keys begin, in degrees.
 * @param {number} dial.period
 * @param {number} dial.zero The direction on screen, in degrees, that stands for the angle 0.
 * @param {(view: number[]) => void} onMove
 * @param {AbortSignal} signal
 * @returns {import("../trials.js").Controls}
 */
export function dialControls(stage, { start, period, zero }, onMove, signal) {
  const controls = { view: [start], devices: new Set() };
  const set = (angle, device) => {
    controls.view = [((angle % period) + period) % period];
    controls.devices.add(device);
    onMove(controls.view);
  };

  const point = (event) => {
    const { left, top, width } = stage.getBoundingClientRect();
    const x = (2 * (event.clientX - left)) / width - 1;
    const y = 1 - (2 * (event.clientY - top)) / width;
    if (Math.hypot(x, y) > DEAD_CENTRE) set(Math.atan2(y, x) / DEGREE - zero, event.pointerType || "mouse");
  };
  const press = (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    stage.setPointerCapture(event.pointerId);
    point(event);
  };
  const drag = (event) => event.isPrimary && stage.hasPointerCapture(event.pointerId) && point(event);
  stage.classList.add("dial");
  stage.addEventListener("pointerdown", press, { signal });
  stage.addEventListener("pointermove", drag, { signal });

  // One angle can be set more finely than three, so the keys take smaller steps than in 3D.
  const step = (sign, degrees) => set(controls.view[0] + (sign * degrees) / 2, "keyboard");
  turnByKeys(window, KEYS, step, signal);
  return controls;
}
