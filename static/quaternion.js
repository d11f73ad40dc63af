/** @typedef {number[]} View A unit quaternion (x, y, z, w). */

/**
 * Turn a view further about an axis of the screen.
 * @param {View} view
 * @param {number[]} turn The axis (right, up, toward the viewer) times the angle in radians.
 * @returns {View}
 */
export function turned(view, turn) {
  const angle = Math.hypot(...turn);
  if (angle === 0) return view;
  const [a, b, c] = turn.map((part) => (part / angle) * Math.sin(angle / 2));
  const d = Math.cos(angle / 2);
  const [x, y, z, w] = view;
  const product = [
    d * x + a * w + b * z - c * y,
    d * y - a * z + b * w + c * x,
    d * z + a * y - b * x + c * w,
    d * w - a * x - b * y - c * z,
  ];
  const length = Math.hypot(...product);
  return product.map((part) => part / length);
}
