/** Fits a report's tables and figures to a narrow screen. It is put in the page whole. */

/** Gives each cell the headings above it as a label, which is shown when its table is stacked. */
function labelCells(table) {
  const headings = []; // for each column, its heading cells from the top down
  const freeFrom = []; // for each column, the first row that no earlier cell reaches into
  let inHeader = true;
  for (const [rowNumber, row] of [...table.rows].entries()) {
    const cells = [...row.cells];
    const onlyHeadings = cells.every((cell) => cell.tagName === "TH" || !cell.textContent.trim());
    inHeader &&= onlyHeadings;
    row.classList.toggle("header", inHeader);
    let column = 0;
    for (const cell of cells) {
      while (freeFrom[column] > rowNumber) column += 1;
      if (!inHeader) cell.dataset.label = labelFrom(headings[column] ?? []);
      for (const end = column + cell.colSpan; column < end; column += 1) {
        freeFrom[column] = rowNumber + cell.rowSpan;
        if (inHeader) (headings[column] ??= []).push(cell);
      }
    }
  }
}

function labelFrom(headings) {
  const wordsOf = (cell) => [...cell.childNodes].map((node) => node.textContent).join(" ").trim();
  return headings.map(wordsOf).filter(Boolean).join(": ");
}

/** Browsers may break a line after the minus of 1e-05, as after any hyphen. */
function keepExponentsWhole(table) {
  const walker = document.createTreeWalker(table, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts) {
    const numbers = [...text.data.matchAll(/\d[\d.]*e[-−+]\d+/g)];
    for (const number of numbers.reverse()) {
      const range = new Range();
      range.setStart(text, number.index);
      range.setEnd(text, number.index + number[0].length);
      range.surroundContents(Object.assign(document.createElement("data"), { value: number[0] }));
    }
  }
}

function roomIn(element) {
  const { paddingLeft, paddingRight } = getComputedStyle(element);
  return element.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight);
}

function fitToScreen() {
  for (const table of document.querySelectorAll("table")) {
    table.classList.remove("stacked");
    table.classList.toggle("stacked", table.offsetWidth > roomIn(table.parentElement) + 1);
  }
  for (const panel of document.querySelectorAll(".panel")) {
    const box = panel.firstElementChild;
    panel.classList.toggle("scrolls", box.scrollWidth > box.clientWidth + 1);
  }
}

for (const table of document.querySelectorAll("table")) {
  labelCells(table);
  keepExponentsWhole(table);
}
fitToScreen();

let fittedWidth = innerWidth;
addEventListener("resize", () => {
  // A phone's height changes as its address bar slides away, and that needs no new layout.
  if (innerWidth !== fittedWidth) fitToScreen();
  fittedWidth = innerWidth;
});
addEventListener("toggle", fitToScreen, { capture: true }); // Hidden things cannot be measured.
