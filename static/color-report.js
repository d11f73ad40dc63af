/** The color report's slider through β, and its view of each language. It is put in the page whole. */

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("browser-data").textContent);

/** A system's caption, mode map, contours and row F. */
function portrait({ caption, mode_map, contours, row_f }) {
  const figure = byId("portrait").content.firstElementChild.cloneNode(true);
  figure.querySelector("figcaption").textContent = caption;
  figure.querySelector("img").src = mode_map;
  const [contourPanel, rowPanel] = figure.querySelectorAll("svg");
  for (const [panel, lines] of [[contourPanel, contours], [rowPanel, row_f]]) {
    for (const [color, dashed, d] of lines) {
      const path = panel.appendChild(document.createElementNS(panel.namespaceURI, "path"));
      path.setAttribute("d", d);
      Object.assign(path.style, { stroke: color, strokeDasharray: dashed ? "7 6" : "" });
    }
  }
  return figure;
}

function showBeta() {
  const frame = data.frames[byId("beta").valueAsNumber];
  byId("cursor").style.left = `${100 * frame.place}%`;
  byId("beta").setAttribute("aria-valuetext", frame.caption);
  byId("solution").replaceChildren(portrait(frame));
}

function showLanguage() {
  const { systems, words } = data.languages[byId("language").selectedIndex];
  byId("systems").replaceChildren(...systems.map(portrait));
  byId("key").replaceChildren(
    ...words.map(([word, color]) => {
      const entry = Object.assign(document.createElement("span"), { textContent: word });
      entry.style.setProperty("--color", color);
      return entry;
    }),
  );
}

function showAll() {
  showBeta();
  showLanguage();
}

byId("beta").oninput = showBeta;
byId("language").onchange = showLanguage;
// After Back, a browser may set the controls once this script has run, and with no input event.
addEventListener("pageshow", showAll);
showAll();
