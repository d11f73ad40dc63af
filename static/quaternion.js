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

/**
 * Where a view puts a point of the object.
 * @param {View} view
 * @param {number[]} point
 * @returns {number[]}
 */
export function rotate([x, y, z, w], [a, b, c]) {
  const [p, q, r] = [y * c - z * b + w * a, z * a - x * c + w * b, x * b - y * a + w * c];
  return [a + 2 * (y * r - z * q), b + 2 * (z * p - x * r), c + 2 * (x * q - y * p)];
}
