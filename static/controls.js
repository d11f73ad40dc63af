/**
 * Turning the object on all three axes, by mouse, touch or keyboard.
 *
 * Every turn is about an axis of the screen, and there is no inertia or snapping, so that the
 * controls favour no view of the object.
 */

import { turnByKeys } from "./keys.js";
import { turned } from "./quaternion.js";

const RING_FROM = 0.86; // of the stage's radius, as style.css draws it
const RADIANS_PER_RADIUS = 1.9;
const RADIANS_PER_WHEEL_PIXEL = 0.0012;
const DEGREE = Math.PI / 180;
const KEYS = {
  arrowup: [-1, 0, 0],
  arrowdown: [1, 0, 0],
  arrowleft: [0, -1, 0],
  arrowright: [0, 1, 0],
  q: [0, 0, 1],
  e: [0, 0, -1],
};

export class Controls {
  /** The kinds of input that have moved the object. @type {Set<string>} */
  devices = new Set();
  /** @type {Map<number, {x: number, y: number, spins: boolean}>} */
  #pointers = new Map();
  #moved = false;

  /**
   * @param {HTMLElement} stage
   * @param {import("./quaternion.js").View} view Where turning begins.
   * @param {(view: import("./quaternion.js").View) => void} draw Called at most once a frame.
   * @param {AbortSignal} signal Ends the controls.
   * @param {{inPage?: boolean}} options `inPage`: leave the wheel, and keys pressed elsewhere, alone.
   */
  constructor(stage, view, draw, signal, { inPage = false } = {}) {
    this.stage = stage;
    this.view = view;
    const on = (target, type, handler) =>
      target.addEventListener(type, handler.bind(this), { signal, passive: false });
    on(stage, "pointerdown", this.#press);
    on(stage, "pointermove", this.#drag);
    for (const type of ["pointerup", "pointercancel"]) {
      on(stage, type, (event) => this.#pointers.delete(event.pointerId));
    }
    if (!inPage) on(stage, "wheel", this.#wheel);
    const byKey = (axis, degrees) => this.#turn(axis.map((part) => part * degrees * DEGREE), "keyboard");
    turnByKeys(inPage ? stage : window, KEYS, byKey, signal);

    const frame = () => {
      if (signal.aborted) return;
      if (this.#moved) draw(this.view);
      this.#moved = false;
      requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
  }

  /**
   * @param {number[]} turn
   * @param {string} device
   */
  #turn(turn, device) {
    if (!turn.some(Boolean)) return;
    this.view = turned(this.view, turn);
    this.devices.add(device);
    this.#moved = true;
  }

  /** A pointer's place from the stage's centre, in radii, with y up. @param {PointerEvent} event */
  #place(event) {
    const { left, top, width } = this.stage.getBoundingClientRect();
    return { x: (2 * (event.clientX - left)) / width - 1, y: 1 - (2 * (event.clientY - top)) / width };
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button !== 0) return;
    const { x, y } = this.#place(event);
    this.stage.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, { x, y, spins: Math.hypot(x, y) > RING_FROM });
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const from = this.#pointers.get(event.pointerId);
    const to = this.#place(event);
    this.stage.classList.toggle("on-ring", from?.spins ?? Math.hypot(to.x, to.y) > RING_FROM);
    if (!from) return;
    const otherFinger = [...this.#pointers.values()].find((pointer) => pointer !== from);
    const device = event.pointerType || "mouse";
    if (otherFinger || from.spins) {
      this.#turn([0, 0, swept(otherFinger ?? { x: 0, y: 0 }, from, to)], device);
    } else {
      this.#turn([from.y - to.y, to.x - from.x, 0].map((d) => d * RADIANS_PER_RADIUS), device);
    }
    Object.assign(from, to);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20);
    this.#turn([0, 0, -Math.max(-60, Math.min(60, pixels)) * RADIANS_PER_WHEEL_PIXEL], "mouse");
  }
}

/** The anticlockwise angle, seen from a centre, between two places. */
function swept(centre, from, to) {
  const [ax, ay, bx, by] = [from.x - centre.x, from.y - centre.y, to.x - centre.x, to.y - centre.y];
  return Math.atan2(ax * by - ay * bx, ax * bx + ay * by);
}
