/** One gray mesh, one light and one quaternion, in WebGL 2. */

/**
 * @typedef {object} Display The study's camera and light.
 * @property {number} distance
 * @property {number} focal_length
 * @property {number[]} light
 * @property {number} ambient
 * @property {number} background
 */

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in float gray;
uniform vec4 view;
uniform float range, focalLength;
out vec3 facing;
out float shade;
vec3 turn(vec3 v) { return v + 2.0 * cross(view.xyz, cross(view.xyz, v) + view.w * v); }
void main() {
  vec3 p = turn(position);
  facing = turn(normal);
  shade = gray;
  float depth = range - p.z, near = range - 1.01, far = range + 1.01;
  gl_Position = vec4(focalLength * p.xy, (depth * (far + near) - 2.0 * far * near) / (far - near), depth);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec3 facing;
in float shade;
uniform vec3 light;
uniform float ambient;
out vec4 color;
void main() {
  float lit = max(dot(normalize(gl_FrontFacing ? facing : -facing), normalize(light)), 0.0);
  color = vec4(vec3(shade * pow(mix(lit, 1.0, ambient), 1.0 / 2.2)), 1.0);
}`;

// The layout that experiments/stimuli/mesh.py writes.
const VERTEX_BYTES = 28;
const FACE_BYTES = 13;

export class Viewer {
  /** @type {import("./quaternion.js").View | null} */
  #view = null;
  #indexCount = 0;

  /**
   * @param {HTMLCanvasElement} canvas A square one.
   * @returns {Viewer | null} Null if the browser lacks WebGL 2.
   */
  static create(canvas) {
    const gl = canvas.getContext("webgl2", { alpha: false, antialias: true });
    return gl && new Viewer(canvas, gl);
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {WebGL2RenderingContext} gl
   */
  constructor(canvas, gl) {
    this.canvas = canvas;
    this.gl = gl;
    this.program = link(gl);
    gl.enable(gl.DEPTH_TEST);
    new ResizeObserver(() => this.show(this.#view)).observe(canvas);
  }

  /**
   * @param {ArrayBuffer} ply
   * @param {Display} display
   */
  load(ply, display) {
    const { gl } = this;
    const { vertices, indices } = parse(ply);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, VERTEX_BYTES, 0);
    gl.vertexAttribPointer(1, 3, gl.FLOAT, false, VERTEX_BYTES, 12);
    gl.vertexAttribPointer(2, 1, gl.UNSIGNED_BYTE, true, VERTEX_BYTES, 24);
    for (const attribute of [0, 1, 2]) gl.enableVertexAttribArray(attribute);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
    this.#indexCount = indices.length;

    gl.uniform1f(this.#uniform("range"), display.distance);
    gl.uniform1f(this.#uniform("focalLength"), display.focal_length);
    gl.uniform3fv(this.#uniform("light"), display.light);
    gl.uniform1f(this.#uniform("ambient"), display.ambient);
    gl.clearColor(display.background, display.background, display.background, 1);
    // Drivers finish compiling at the first draw, which must not be a timed one.
    this.show([0, 0, 0, 1]);
    this.show(null);
  }

  /** @param {import("./quaternion.js").View | null} view Null shows the bare background. */
  show(view) {
    const { gl, canvas } = this;
    this.#view = view;
    const size = Math.round(canvas.clientWidth * Math.min(devicePixelRatio, 2)) || 1;
    if (canvas.width !== size || canvas.height !== size) canvas.width = canvas.height = size;
    gl.viewport(0, 0, size, size);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    if (!view) return;
    gl.uniform4fv(this.#uniform("view"), view);
    gl.drawElements(gl.TRIANGLES, this.#indexCount, gl.UNSIGNED_INT, 0);
  }

  /** @param {string} name */
  #uniform(name) {
    return this.gl.getUniformLocation(this.program, name);
  }
}

/** @param {WebGL2RenderingContext} gl */
function link(gl) {
  const program = gl.createProgram();
  for (const [kind, source] of [
    [gl.VERTEX_SHADER, VERTEX_SHADER],
    [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
  ]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    throw new Error(gl.getProgramInfoLog(program));
  }
  gl.useProgram(program);
  return program;
}

/** @param {ArrayBuffer} ply */
function parse(ply) {
  const start = new TextDecoder("latin1").decode(ply.slice(0, 512));
  const [header, vertexCount, faceCount] = start.match(/^.*?vertex (\d+).*?face (\d+).*?end_header\n/s);
  const vertices = new Uint8Array(ply, header.length, vertexCount * VERTEX_BYTES);
  const faces = new DataView(ply, header.length + vertices.length);
  const indices = Uint32Array.from({ length: 3 * faceCount }, (_, corner) =>
    faces.getUint32(Math.floor(corner / 3) * FACE_BYTES + 1 + (corner % 3) * 4, true),
  );
  return { vertices, indices };
}
