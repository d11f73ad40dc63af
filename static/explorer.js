/**
 * A report's sphere of views, with the object inside it.
 *
 * A report is one file, so simulations/views/explorer.py joins this module to those that it imports.
 */

import { Controls } from "./controls.js";
import { rotate } from "./quaternion.js";
import { Viewer } from "./viewer.js";

const VEIL_PIXELS = 240;
const VEIL_COLOR = [208, 70, 10];
const MOST_OPAQUE = 225;

const byId = (id) => document.getElementById(id);
const layerNames = (object) => object.layers.map(({ name }) => name);
const data = JSON.parse(byId("explorer-data").textContent);
const ALL_LAYERS = new Set(data.objects.flatMap(layerNames));
const viewer = Viewer.create(byId("inside"));
const controls = new Controls(byId("globe"), data.start, draw, new AbortController().signal, {
  inPage: true,
});
const veil = new OffscreenCanvas(VEIL_PIXELS, VEIL_PIXELS).getContext("2d");
/** The chosen object, and the pixels of each of its layers. */
let shown = null;

async function choose() {
  const object = data.objects[byId("object").selectedIndex];
  const layers = await Promise.all(object.layers.map(readPixels));
  const ply = viewer && object.mesh && (await unzip(object.mesh));
  if (object !== data.objects[byId("object").selectedIndex]) return;
  if (ply) viewer.load(ply, data.display);
  const slider = byId("iteration");
  const wasAtEnd = !shown || slider.value === slider.max;
  slider.max = object.nodes.length - 1;
  if (wasAtEnd) slider.value = slider.max;
  offerLayers(layerNames(object));
  shown = { ...object, layers, hasMesh: Boolean(ply) };
  draw();
}

/** Objects can have different layers. The chosen one stays if this object has it too. */
function offerLayers(names) {
  const menu = byId("layer");
  const chosen = menu.value;
  menu.replaceChildren(...names.map((name) => new Option(name, name)));
  menu.selectedIndex = Math.max(names.indexOf(chosen), 0);
  menu.hidden = ALL_LAYERS.size < 2;
}

/** A layer is a picture of each iteration by azimuth and elevation, one below the other. */
async function readPixels({ picture: address, most }) {
  const picture = Object.assign(new Image(), { src: address });
  await picture.decode();
  const sheet = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  sheet.drawImage(picture, 0, 0);
  const { data: pixels, width } = sheet.getImageData(0, 0, picture.width, picture.height);
  return { pixels, width, most };
}

function unzip(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).arrayBuffer();
}

/** The density at a point of the sphere, as a multiple of uniform. Pixels hold its square root. */
function densityAt([x, y, z], { pixels, width, most }, iteration) {
  const height = (width + 1) / 2;
  const across = (Math.atan2(x, z) / Math.PI + 1) * (height - 1.001);
  const up = (Math.atan2(y, Math.hypot(x, z)) / Math.PI + 0.5) * (height - 1.001);
  const corner = 4 * ((iteration * height + Math.floor(up)) * width + Math.floor(across));
  const along = (at) => pixels[at] + (across % 1) * (pixels[at + 4] - pixels[at]);
  return most * ((along(corner) * (1 - (up % 1)) + along(corner + 4 * width) * (up % 1)) / 255) ** 2;
}

function draw() {
  if (!shown) return;
  const { view } = controls;
  const back = [-view[0], -view[1], -view[2], view[3]]; // from the screen to the object's frame
  const [layer, iteration] = [shown.layers[byId("layer").selectedIndex], byId("iteration").valueAsNumber];
  byId("inside").hidden = !shown.hasMesh;
  if (shown.hasMesh) viewer.show(view);

  const image = veil.createImageData(VEIL_PIXELS, VEIL_PIXELS);
  for (let pixel = 0; pixel < VEIL_PIXELS ** 2; pixel++) {
    const x = (2 * (pixel % VEIL_PIXELS) + 1) / VEIL_PIXELS - 1;
    const y = 1 - (2 * Math.floor(pixel / VEIL_PIXELS) + 1) / VEIL_PIXELS;
    const point = rotate(back, [x, y, Math.sqrt(Math.max(0, 1 - x * x - y * y))]);
    image.data.set(VEIL_COLOR, 4 * pixel);
    image.data[4 * pixel + 3] = (MOST_OPAQUE * densityAt(point, layer, iteration)) / data.most;
  }
  veil.putImageData(image, 0, 0);
  drawOver(view);

  const name = iteration ? `Iteration ${iteration}` : "Seeds";
  byId("when").textContent = `${name} (n = ${shown.nodes[iteration]})`;
  const [x, y, z] = rotate(back, [0, 0, 1]);
  const degrees = (a, b) => Math.round((Math.atan2(a, b) * 180) / Math.PI);
  const density = densityAt([x, y, z], layer, iteration).toFixed(1);
  byId("here").textContent =
    `Azimuth ${degrees(x, z)}°, elevation ${degrees(y, Math.hypot(x, z))}°: ${density} times uniform`;
}

/** Put the veil over the object, with the names of the faces on its near side. */
function drawOver(view) {
  const pen = byId("veil").getContext("2d");
  const radius = pen.canvas.width / 2;
  pen.reset();
  pen.drawImage(veil.canvas, 0, 0, 2 * radius, 2 * radius);
  Object.assign(pen, { font: "26px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  Object.assign(pen, { fillStyle: "#1c2430", strokeStyle: "white", lineWidth: 5, lineJoin: "round" });
  const write = (words, x, y) => {
    pen.strokeText(words, radius * (1 + x), radius * (1 - y));
    pen.fillText(words, radius * (1 + x), radius * (1 - y));
  };
  for (const { name, position } of data.faces) {
    const [x, y, z] = rotate(view, position);
    if (z > -0.05) write(name, 0.87 * x, 0.87 * y - 0.1 * z ** 8);
  }
  write("+", 0, 0);
}

byId("object").append(...data.objects.map(({ name }) => new Option(name)));
byId("most").textContent =
  `From nothing to ${data.most.toFixed(1)} times the uniform density, on one scale throughout`;
for (const { name, view } of data.faces) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: name });
  byId("faces").appendChild(button).onclick = () => {
    controls.view = view;
    draw();
  };
}
byId("object").onchange = choose;
byId("layer").onchange = byId("iteration").oninput = draw;
choose();
