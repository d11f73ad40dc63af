/** The page's screens and words. */

/** @param {string} id */
export const element = (id) => document.getElementById(id);

const DOUBLE_CLICK_MS = 500;
const ASK_AGAIN_MS = 10_000;
const WARN_AT_INTERRUPTIONS_LEFT = 5;

export const config = JSON.parse(element("config").textContent);

/**
 * One of the study's texts, with its {names} filled in.
 * @param {string} key
 * @param {Record<string, string | number>} values
 */
export function text(key, values = {}) {
  return config.text[key].replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
}

/**
 * @param {string} amount
 * @param {string} currency
 * @param {number} digits The most to show after the point.
 */
export function money(amount, currency, digits = 2) {
  const style = { style: "currency", currency, maximumFractionDigits: digits };
  return new Intl.NumberFormat(config.text.language, style).format(amount);
}

/** Show one screen, and hide the others. @param {string} id */
export function show(id) {
  if (!element(id).hidden) return;
  for (const screen of document.querySelectorAll("main")) screen.hidden = screen.id !== id;
  scrollTo(0, 0);
}

/** Show a message by itself. @param {string} message */
export function tell(message) {
  element("message-text").textContent = message;
  element("message-warning").hidden = true;
  element("message-next").hidden = true;
  show("message");
}

/**
 * Show a message, and wait until the participant goes on.
 * @param {string} message
 * @param {string} warning Stands out, below it.
 */
export async function pause(message, warning = "") {
  tell(message);
  Object.assign(element("message-warning"), { textContent: warning, hidden: !warning });
  element("message-next").hidden = false;
  await pressedAfresh(element("message-next"), { enter: true });
}

/**
 * Keep asking for as long as the study says to wait, and say why meanwhile.
 * @template Reply
 * @param {() => Promise<Reply>} ask
 * @returns {Promise<Reply>}
 */
export async function whenOpen(ask) {
  for (;;) {
    try {
      return await ask();
    } catch (error) {
      if (!["busy", "paused"].includes(error.reason)) throw error;
      tell(text(error.reason));
      await new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_MS));
    }
  }
}

/** Empty until the limit is near. @param {{interruptions_left: number | null}} progress */
export function interruptionWarning({ interruptions_left: count }) {
  return count && count <= WARN_AT_INTERRUPTIONS_LEFT ? text("interruptions_left", { count }) : "";
}

/**
 * Wait for a button to be pressed.
 * @param {HTMLButtonElement} button
 * @param {{enter?: boolean, signal?: AbortSignal}} options `enter`: that key presses it too.
 * @returns {Promise<number>} When it was pressed.
 */
export function pressed(button, { enter = false, signal } = {}) {
  const over = new AbortController();
  const options = { signal: over.signal };
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    signal?.addEventListener("abort", () => reject(signal.reason), options);
    button.addEventListener("click", (event) => resolve(event.timeStamp), options);
    const onKey = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      if (!event.repeat) button.click();
    };
    if (enter) addEventListener("keydown", onKey, options);
  }).finally(() => over.abort());
}

/**
 * Wait for a button that has just appeared, perhaps under the second half of a double click.
 * @param {HTMLButtonElement} button
 * @param {{enter?: boolean}} options As for `pressed`.
 */
export async function pressedAfresh(button, options) {
  button.disabled = true;
  await new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK_MS));
  button.disabled = false;
  return pressed(button, options);
}

/** The value of a response's `input`. @param {Set<string>} devices */
export function inputOf(devices) {
  return devices.size > 1 ? "mixed" : ([...devices][0] ?? "keyboard");
}
