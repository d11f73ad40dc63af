/** Turning by keyboard: a tap is one small step, and a held key gathers speed. */

const TAP_DEG = 2;
const HOLD_AFTER_MS = 180;
const TOP_SPEED = 0.12; // degrees a millisecond
const RAMP_MS = 600;

/**
 * @template Direction
 * @param {EventTarget} target Where keys are listened for.
 * @param {Record<string, Direction>} keys By the key's name, in lower case.
 * @param {(direction: Direction, degrees: number) => void} turn
 * @param {AbortSignal} signal Ends it.
 */
export function turnByKeys(target, keys, turn, signal) {
  /** When each held key went down. @type {Map<Direction, number>} */
  const held = new Map();
  // By the key's letter or, on a keyboard with another alphabet, its place.
  const directionOf = (event) => keys[event.key.toLowerCase()] ?? keys[event.code.replace("Key", "").toLowerCase()];

  const press = (event) => {
    const direction = directionOf(event);
    if (!direction || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (held.has(direction)) return;
    held.set(direction, performance.now());
    turn(direction, TAP_DEG);
  };
  target.addEventListener("keydown", press, { signal });
  addEventListener("keyup", (event) => held.delete(directionOf(event)), { signal });
  addEventListener("blur", () => held.clear(), { signal });

  let before = performance.now();
  const frame = (now) => {
    if (signal.aborted) return;
    const elapsed = Math.min(now - before, 50);
    before = now;
    for (const [direction, since] of held) {
      const ramp = Math.min(1, (now - since - HOLD_AFTER_MS) / RAMP_MS);
      if (ramp > 0) turn(direction, ramp * TOP_SPEED * elapsed);
    }
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
}
