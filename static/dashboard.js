/** Keeps the dashboard's figures fresh, by fetching the page again. */

const EVERY_MS = 5000;

async function refresh() {
  const reply = await fetch(location.href);
  if (reply.redirected) return location.reload(); // The login has ended.
  if (!reply.ok) throw new Error(reply.statusText);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  update(document.getElementById("live"), page.getElementById("live"));
}

/**
 * Make a node like a fresh one by changing only what differs, so that focus, a selection and a
 * scrolled table all stay as they are.
 * @param {Node} shown
 * @param {Node} fresh
 */
function update(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  // A button must not turn into another under someone's finger.
  const otherForm = shown.nodeName === "FORM" && shown.getAttribute("action") !== fresh.getAttribute?.("action");
  if (shown.nodeName !== fresh.nodeName || otherForm) return shown.replaceWith(fresh);
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    shown.data = fresh.data;
    return;
  }
  for (const name of shown.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  const shownChildren = [...shown.childNodes];
  const freshChildren = [...fresh.childNodes];
  for (const [index, child] of shownChildren.entries()) {
    if (index < freshChildren.length) update(child, freshChildren[index]);
    else child.remove();
  }
  shown.append(...freshChildren.slice(shownChildren.length));
}

while (document.getElementById("live")) {
  await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
  if (document.hidden) continue;
  document.getElementById("offline").hidden = await refresh().then(
    () => true,
    () => false,
  );
}
