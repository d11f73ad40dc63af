/** Views of a 3D object. */

import { Controls } from "../controls.js";
import { Viewer } from "../viewer.js";

export function isSupported() {
  const gl = document.createElement("canvas").getContext("webgl2");
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return Boolean(gl);
}

/** @type {import("../trials.js").OpenViewer} */
export async function openViewer(canvas, session, server) {
  const viewer = Viewer.create(canvas);
  viewer.load(await server.download(session.mesh), session.display);
  return {
    canvas,
    show: (view) => viewer.show(view),
    isLost: () => viewer.gl.isContextLost(),
    startControls(stage, { probe }, onMove, signal) {
      const draw = (view) => {
        viewer.show(view);
        onMove();
      };
      viewer.show(probe);
      return new Controls(stage, probe, draw, signal);
    },
  };
}
