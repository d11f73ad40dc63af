/** A patch of one hue, and the wheel on which it is chosen. */

import { DEGREE, dialControls, flatDisplay } from "./dial.js";

const GRAY = "#777777"; // CIELAB lightness 50
const PATCH_RADIUS = 0.3;
const WHEEL_RADIUS = 0.84; // to the middle of its band
const WHEEL_WIDTH = 0.2;

export const isSupported = () => true;

/** @type {import("../trials.js").OpenViewer} */
export async function openViewer(canvas, session) {
  const { colors } = session.stimulus;
  const stepDeg = 360 / colors.length;
  const draw = flatDisplay(canvas, GRAY);
  canvas.parentElement.style.background = GRAY; // The usual blue ring would tint the colors.

  const patch = (pen, [hue]) => {
    pen.fillStyle = colors[Math.round(hue / stepDeg) % colors.length];
    pen.beginPath();
    pen.arc(0, 0, PATCH_RADIUS, 0, 2 * Math.PI);
    pen.fill();
  };
  const wheel = (pen, zero) => {
    pen.lineWidth = WHEEL_WIDTH;
    colors.forEach((color, step) => {
      const from = zero + (step - 1) * stepDeg;
      pen.strokeStyle = color;
      pen.beginPath();
      // Each runs under the next, or the gray would show between them.
      pen.arc(0, 0, WHEEL_RADIUS, from * DEGREE, (from + 3 * stepDeg) * DEGREE);
      pen.stroke();
    });
  };
  const marker = (pen, direction) => {
    const x = WHEEL_RADIUS * Math.cos(direction * DEGREE);
    const y = WHEEL_RADIUS * Math.sin(direction * DEGREE);
    Object.assign(pen, { lineWidth: 0.018, strokeStyle: "black" });
    pen.beginPath();
    pen.arc(x, y, 0.06, 0, 2 * Math.PI);
    pen.stroke();
  };

  return {
    canvas,
    show: (view) => draw((pen) => view && patch(pen, view)),
    isLost: () => false,
    startControls(stage, { probe, wheel_deg: zero }, onMove, signal) {
      // No color is in the middle until they choose one, since it would disturb the memory.
      draw((pen) => wheel(pen, zero));
      const choose = (view) => {
        draw((pen) => {
          wheel(pen, zero);
          marker(pen, zero + view[0]);
          patch(pen, view);
        });
        onMove();
      };
      return dialControls(stage, { start: probe[0], period: 360, zero }, choose, signal);
    },
  };
}
