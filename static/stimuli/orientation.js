/** A tilted line, on a round ground that suggests no direction. */

import { DEGREE, dialControls, flatDisplay } from "./dial.js";

const HALF_LENGTH = 0.6;

export const isSupported = () => true;

/** @type {import("../trials.js").OpenViewer} */
export async function openViewer(canvas) {
  const draw = flatDisplay(canvas, "white");
  const line = (pen, [tilt]) => {
    const x = HALF_LENGTH * Math.cos(tilt * DEGREE);
    const y = HALF_LENGTH * Math.sin(tilt * DEGREE);
    Object.assign(pen, { lineWidth: 0.035, lineCap: "round", strokeStyle: "#222222" });
    pen.beginPath();
    pen.moveTo(-x, -y);
    pen.lineTo(x, y);
    pen.stroke();
  };
  const show = (view) => draw((pen) => view && line(pen, view));

  return {
    canvas,
    show,
    isLost: () => false,
    startControls(stage, { probe }, onMove, signal) {
      const turn = (view) => {
        show(view);
        onMove();
      };
      show(probe);
      return dialControls(stage, { start: probe[0], period: 180, zero: 0 }, turn, signal);
    },
  };
}
