"""Whether a report can be read on a phone."""

from viewchain.simulations.reporting.style import DPI_IN_PAGE

PHONE = {"width": 390, "height": 844}

_FAULTS = r"""(dotsPerInch) => {
  const faults = [];
  const screen = document.documentElement.clientWidth;
  const shown = (selector) =>
    [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());

  if (document.documentElement.scrollWidth > screen) faults.push("the page scrolls sideways");

  for (const cell of shown("th, td")) {
    const text = cell.textContent.trim();
    const box = cell.getBoundingClientRect();
    const room = cell.closest("table").parentElement.getBoundingClientRect();
    const outside = box.left < room.left - 1 || box.right > Math.min(room.right, screen) + 1;
    if (outside || cell.scrollWidth > cell.clientWidth + 1) faults.push(`cell is cut: ${text}`);

    const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const numbers = /(?<![^\s(])[-−]?\d+([.,]\d+)*(e[-+]\d+)?(?![^\s,;)%°])/g;
      for (const number of walker.currentNode.data.matchAll(numbers)) {
        const range = new Range();
        range.setStart(walker.currentNode, number.index);
        range.setEnd(walker.currentNode, number.index + number[0].length);
        const lines = new Set([...range.getClientRects()].map((each) => each.top));
        if (lines.size > 1) faults.push(`number is broken: ${number[0]}`);
      }
    }
  }

  for (const image of shown('img[src^="data:image/webp"]')) {
    const inches = image.naturalWidth / dotsPerInch;
    const box = image.getBoundingClientRect();
    const pixels = (7 / 72) * (box.width / inches);
    if (pixels < 9) faults.push(`7 pt is ${pixels.toFixed(1)} px in figure: ${image.alt}`);
    if (box.width > screen && !image.closest(".scrolls")) {
      faults.push(`figure is cut, with no hint to scroll: ${image.alt}`);
    }
  }
  return faults;
}"""


def assert_readable_on_a_phone(page, *, may_scroll=None):
    """At 390 px nothing overflows, no cell is cut, and 7 pt in any figure is at least 9 px.

    The page is left at that width, with every <details> open. `may_scroll`, if given, is the
    most figures that may scroll sideways in their own boxes.
    """
    page.set_viewport_size(PHONE)
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    page.evaluate("Promise.all([...document.images].map((each) => each.decode().catch(() => {})))")
    page.evaluate("new Promise((end) => requestAnimationFrame(() => requestAnimationFrame(end)))")
    faults = page.evaluate(_FAULTS, DPI_IN_PAGE)
    assert not faults, faults
    if may_scroll is not None:
        scrolling = page.locator(".scrolls").count()
        assert scrolling <= may_scroll, f"{scrolling} figures scroll sideways"
